"""How many distinct texts a group's rows are worth. A model errs alike on every copy of one.

Each text gets random signs, which add up over rows like any other sum. The mean square of a
group's totals estimates the sum of its texts' squared counts (Alon, Matias and Szegedy, 1996).
"""

import numpy as np
import pandas as pd


def copy_signs(texts: np.ndarray) -> np.ndarray:
    """32 random signs for each text, which are the same for its copies."""
    hashes = pd.util.hash_array(texts, categorize=False).astype("<u4")
    return 2.0 * np.unpackbits(hashes[:, None].view(np.uint8), axis=1) - 1


def distinct_texts(signs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each group's effective number of texts, from the totals of its signs."""
    # With no copies the mean square is about `rows`, and hardly ever twice that.
    squared_counts = np.maximum((signs**2).mean(axis=1) - rows, rows)
    return rows**2 / squared_counts
