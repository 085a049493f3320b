"""The table of labelled rows, with ids and folds that don't change when data is added.

Its columns: `source_id` (the file's own id, if any), `text`, `aspect` and `group`, all strings
and empty where absent; `y`, the label as the scale codes it; then `id` and `fold`.
"""

import hashlib
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

CONTENT = ["source_id", "text", "aspect", "group"]


def make_rows(y: np.ndarray, **columns: Iterable[str]) -> pd.DataFrame:
    content = {name: list(columns.get(name, [""] * len(y))) for name in CONTENT}
    return pd.DataFrame(content, dtype="str").assign(y=y)


def is_blank(texts: pd.Series) -> pd.Series:
    return texts.str.strip().str.strip("\u200b\u200c\u200d\ufeff ") == ""


def one_spelling_each(texts: pd.Series) -> pd.Series:
    return texts.map({text: one_spelling(text) for text in texts.unique()})


def distinct_texts(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """A row with no aspect for each different text, and each original row's position among them."""
    positions, texts = pd.factorize(rows["text"])
    return pd.DataFrame({"text": texts, "aspect": ""}, dtype="str"), positions


def count_groups(rows: pd.DataFrame) -> int:
    """The number of named groups, ignoring letter case and spacing."""
    return one_spelling_each(rows.loc[rows["group"] != "", "group"]).nunique()


def row_ids(rows: pd.DataFrame) -> list[str]:
    """A hash of each row's content, without its label. Identical rows are numbered apart."""
    copy = rows.groupby(list(rows.columns), sort=False).cumcount().astype(str)
    cells = zip(*(rows[column].tolist() for column in rows), copy, strict=True)
    return [_hash("\x1f".join(row)).hex() for row in cells]


def merge_duplicates(rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """Esuli's rule: keep one of each set of copies, and none where their labels disagree."""
    identity = rows["source_id"].where(rows["source_id"] != "", rows["text"])
    copies = rows.groupby([identity, "aspect", "group"], sort=False)["y"]
    conflicting = copies.transform("nunique") > 1
    repeated = (copies.cumcount() > 0) & ~conflicting
    counts = {
        "duplicates_merged": int(repeated.sum()),
        "conflicting_dropped": int(conflicting.sum()),
    }
    return rows[~conflicting & ~repeated], counts


def split_keys(rows: pd.DataFrame, by: Literal["group", "text"]) -> pd.Series:
    """Keys whose rows must stay on one side of a split. A row with no group uses its text."""
    texts = one_spelling_each(rows["text"])
    return (
        texts
        if by == "text"
        else one_spelling_each(rows["group"]).where(rows["group"] != "", texts)
    )


def assign_folds(keys: pd.Series, count: int) -> np.ndarray:
    """Assign each key a fold by its hash alone, so that adding or reordering rows moves none."""
    folds = keys.map({key: int.from_bytes(_hash(key)) % count for key in keys.unique()})
    if folds.nunique() < 2:
        raise InputError(
            f"All {len(keys)} rows fall into one fold, so nothing can be held out. With few "
            "groups, set `folds.by: text`; with few different texts, label more."
        )
    return folds.to_numpy(dtype=int)


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:8]
