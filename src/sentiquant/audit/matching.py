"""Putting a sheet's labels back on the rows that they were drawn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import Reader
from sentiquant.analysis.spread import Workers
from sentiquant.audit.sheet import Census, row_marks, text_marks
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.files.surveys import QUESTION_ROWS

# The same cells find a row in a re-sorted file, and the same place in a re-saved one.
_WAYS_TO_MATCH = (["text_mark", "cells_mark"], ["text_mark", "position"])


class Matches(NamedTuple):
    """Positions count a file's rows that have a text."""

    rows: pd.DataFrame  # as a reader has them, with `position`, `weight` and `y`, in order
    chunk_starts: dict[str, int]  # by the number of each chunk's first row


class _Searched(NamedTuple):
    """One chunk, whose positions count from its own start."""

    first_row: str
    census: Census
    candidates: pd.DataFrame
    questions: dict[str, list[object]] | None  # a survey's extra header rows, by column


@dataclass(frozen=True)
class _Searching:
    """The job that workers are sent."""

    reader: Reader
    wanted: np.ndarray  # the marks of the labelled texts

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> list[_Searched]:
        return [self._search(table) for table in tables]

    def _search(self, table: pd.DataFrame) -> _Searched:
        chunk, census = self.reader.read(table), Census()
        counted = census.add(chunk.written_texts)
        same_text = np.isin(text_marks(counted), self.wanted)
        found = chunk.written[same_text]
        candidates = row_marks(chunk.table.iloc[found], counted[same_text]).assign(
            **{name: cells.array[found] for name, cells in chunk.rows.items()},
            answered=np.isin(found, chunk.answered),
        )
        questions = table.attrs.get(QUESTION_ROWS)
        return _Searched(chunk.first_row, census, candidates, questions)


def find_rows(
    labels: pd.DataFrame,
    table: Table,
    columns: Sequence[str],
    reader: Reader,
    workers: Workers,
    sheet_name: str,
) -> Matches:
    """`labels` is what `read_labels` gives. Those of rows that hold no opinion are left out."""
    wanted = np.array([int(mark, 16) for mark in labels["text_mark"]], dtype=np.uint64)
    census, questions = Census(), Census()
    candidates: list[pd.DataFrame] = []
    chunk_starts, is_question = {}, np.zeros(len(labels), dtype=bool)
    for done in workers.run(_Searching(reader, wanted), table, columns):
        for chunk in done.result:
            chunk_starts[chunk.first_row] = census.rows
            if len(chunk.candidates) or not candidates:
                positions = census.rows + chunk.candidates["position"]
                candidates.append(chunk.candidates.assign(position=positions))
            census = Census(census.rows + chunk.census.rows, census.total + chunk.census.total)
            if chunk.questions:
                texts = (
                    replace(reader, answers=None).read(pd.DataFrame(chunk.questions)).written_texts
                )
                is_question |= np.isin(wanted, text_marks(questions.add(texts)))

    # A sheet of format 1 counted a survey's extra header rows as texts.
    with_questions = Census(total=census.total + questions.total)
    foreign = labels.index[~labels["file_mark"].isin([census.file_mark, with_questions.file_mark])]
    if len(foreign):
        raise InputError(
            f"{sheet_name}, row {foreign[0]}: it was drawn from another file, or "
            "the file's texts have changed since. Use the file, --text and --aspects that `audit` "
            "was given, or draw a new sheet."
        )
    rows = _pair_up(labels[~is_question], pd.concat(candidates), sheet_name)
    if not rows["answered"].any():
        raise InputError(f"{sheet_name}: all its labelled rows are non-answers. Label others.")
    return Matches(rows[rows["answered"]].drop(columns="answered"), chunk_starts)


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
    return rows.drop(columns=["text_mark", "cells_mark", "copy", "label_number"])
