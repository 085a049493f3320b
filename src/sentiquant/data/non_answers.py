"""What people and programs write in place of a text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentiquant.spelling import one_spelling

NON_ANSWERS = (
    *("N/A", "NA", "N.A.", "#N/A", "Not applicable", "No comment", "No comments"),
    *("None", "Nil", "Null", "NaN", "[deleted]", "[removed]", "-", "--", ".", "...", "?"),
)
_SPARE_CHARACTERS = 8  # spaces and a full stop


def is_non_answer(texts: pd.Series, listed: Sequence[str] | None) -> np.ndarray:
    """Whole texts, in any letter case and with or without a full stop. `None` is the usual list."""
    spellings = {_spelling(each) for each in (NON_ANSWERS if listed is None else listed)} - {""}
    longest = max(map(len, spellings), default=0)
    short = (texts.str.len() <= longest + _SPARE_CHARACTERS).to_numpy(bool)
    found = np.zeros(len(texts), dtype=bool)
    found[short] = [_spelling(text) in spellings for text in texts[short].tolist()]
    return found


def _spelling(text: str) -> str:
    spelling = one_spelling(text).replace("–", "-").replace("—", "-")
    return spelling.rstrip(". ") or spelling
