"""Hashes by which a model knows the rows that it trained on, without holding their texts."""

import hashlib

import numpy as np
import pandas as pd

from sentiquant.data.rows import fold_case

TRAINED_ON = "trained_on"  # the folder in which a borrowed or saved model brings its keys


def hashed(texts: pd.Series) -> np.ndarray:
    digests = [hashlib.sha256(text.encode()).digest()[:8] for text in texts.tolist()]
    return np.frombuffer(b"".join(digests), dtype="<u8")


def text_keys(rows: pd.DataFrame) -> np.ndarray:
    return hashed(fold_case(rows["text"]) + "\x1f" + fold_case(rows["aspect"]))


def known_keys(rows: pd.DataFrame) -> np.ndarray:
    """The keys that these rows could come back under: with their aspects, or in a file without."""
    return np.union1d(text_keys(rows), text_keys(rows.assign(aspect="")))
