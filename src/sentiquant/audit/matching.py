"""Putting a sheet's labels back on the rows that they were drawn from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import Reader
from sentiquant.audit.sheet import Census, row_marks, text_marks
from sentiquant.errors import InputError

# The same cells find a row in a re-sorted file, and the same place in a re-saved one.
_WAYS_TO_MATCH = (["text_mark", "cells_mark"], ["text_mark", "position"])


class Matches(NamedTuple):
    """Positions count a file's answered rows."""

    rows: pd.DataFrame  # `position`, `text`, `aspect`, `weight` and `y`, in the file's order
    chunk_starts: list[int]


def find_rows(
    labels: pd.DataFrame, tables: Iterable[pd.DataFrame], reader: Reader, sheet_name: str
) -> Matches:
    """`labels` is what `read_labels` gives."""
    census = Census()
    wanted = np.array([int(mark, 16) for mark in labels["text_mark"]], dtype=np.uint64)
    candidates, chunk_starts = [], []
    for table in tables:
        chunk = reader.read(table)
        chunk_starts.append(census.rows)
        counted = census.add(chunk.answered_rows["text"])
        same_text = np.isin(text_marks(counted), wanted)
        marks = row_marks(chunk.table.iloc[chunk.answered[same_text]], counted[same_text])
        rows = chunk.answered_rows[same_text]
        candidates.append(marks.assign(text=rows["text"].array, aspect=rows["aspect"].array))

    foreign = labels.index[labels["file_mark"] != census.file_mark]
    if len(foreign):
        raise InputError(
            f"{sheet_name}, row {foreign[0]}: it was drawn from another file, or "
            "the file's texts have changed since. Use the file, --text and --aspects that `audit` "
            "was given, or draw a new sheet."
        )
    return Matches(_pair_up(labels, pd.concat(candidates), sheet_name), chunk_starts)


def _pair_up(labels: pd.DataFrame, candidates: pd.DataFrame, sheet_name: str) -> pd.DataFrame:
    unmatched = labels.assign(label_number=range(len(labels))).sort_values("position")
    found = []
    for keys in _WAYS_TO_MATCH:
        # Identical rows pair up in order.
        left = unmatched.assign(copy=unmatched.groupby(keys).cumcount().to_numpy())
        right = candidates.assign(copy=candidates.groupby(keys).cumcount().to_numpy())
        pairs = left[[*keys, "copy", "label_number", "weight", "y"]].merge(
            right, on=[*keys, "copy"]
        )
        found.append(pairs)
        unmatched = unmatched[~unmatched["label_number"].isin(pairs["label_number"])]
        candidates = candidates[~candidates["position"].isin(pairs["position"])]
    if len(unmatched):
        raise InputError(
            f"{sheet_name}, row {unmatched.index[0]}: this row can't be found, because the file "
            "was both edited and re-sorted after `audit`. Use the file as it was then."
        )
    rows = pd.concat(found, ignore_index=True).sort_values("position")
    return rows[["position", "text", "aspect", "weight", "y"]]
