"""Hashes of texts, which let a model recognise its training rows without storing them."""

import hashlib

import numpy as np
import pandas as pd

from sentiquant.data.rows import one_spelling_each
from sentiquant.data.teaching import by_teacher

TRAINED_ON = "trained_on"  # the folder that holds the keys of a borrowed or saved model


def hashed(texts: pd.Series) -> np.ndarray:
    digests = [hashlib.sha256(text.encode()).digest()[:8] for text in texts.tolist()]
    return np.frombuffer(b"".join(digests), dtype="<u8")


def text_keys(rows: pd.DataFrame) -> np.ndarray:
    return hashed(one_spelling_each(rows["text"]) + "\x1f" + one_spelling_each(rows["aspect"]))


def known_keys(rows: pd.DataFrame) -> np.ndarray:
    """The keys of the rows that people labelled. A person's label for another text is news."""
    return _both_keys(rows[~by_teacher(rows)])


def taught_keys(rows: pd.DataFrame) -> np.ndarray:
    """The keys of the rows that a teacher labelled."""
    return _both_keys(rows[by_teacher(rows)])


def _both_keys(rows: pd.DataFrame) -> np.ndarray:
    """With and without their aspects, as a later file may have no aspects."""
    return np.union1d(text_keys(rows), text_keys(rows.assign(aspect="")))
