"""One pass over a table, for the rows that have the texts of some sheets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import Census, as_numbers, row_marks, text_marks
from sentiquant.analysis.audit.sheet import Sample
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scan.workers import Workers
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.files.surveys import QUESTION_ROWS


class Search(NamedTuple):
    """Positions count a file's rows that have a text."""

    name: str  # the table's
    census: Census
    chunk_starts: dict[str, int]  # by the number of each chunk's first row
    candidates: pd.DataFrame  # as a reader has them, with their marks and whether `answered`
    kept_by: dict[Where, np.ndarray]  # the positions of the candidates that each keeps
    questions: pd.Series  # the texts in a survey's extra header rows


def search(
    samples: Sequence[Sample], table: Table, reader: Reader, by: Sequence[str], workers: Workers
) -> Search:
    if "text" not in reader.columns:
        raise InputError("An audit finds its rows by their texts. Name their column: --text.")
    wanted = as_numbers(pd.concat([sample.rows["text_mark"] for sample in samples]))
    wheres = {reader.where, *(sample.design.where for sample in samples)}
    job = _Searching(reader.of_all_rows, wanted, wheres)
    columns = reader.needed_columns([*by, *(name for where in wheres for name in where.columns)])

    census, chunk_starts, questions = Census(), {}, pd.Series(dtype="str")
    candidates: list[pd.DataFrame] = []
    kept_by: dict[Where, list[np.ndarray]] = {where: [] for where in wheres}
    for done in workers.run(job, table, columns):
        for chunk in done.result:
            chunk_starts[chunk.first_row] = census.rows
            if len(chunk.candidates) or not candidates:
                positions = census.rows + chunk.candidates["position"].to_numpy()
                candidates.append(chunk.candidates.assign(position=positions))
                for where, kept in chunk.kept_by.items():
                    kept_by[where].append(positions[kept])
            census = Census(census.rows + chunk.census.rows, census.total + chunk.census.total)
            if chunk.questions:
                extra_rows = replace(job.reader, answers=None).read(pd.DataFrame(chunk.questions))
                questions = pd.concat([questions, extra_rows.written_texts])
    return Search(
        table.name,
        census,
        chunk_starts,
        candidates=pd.concat(candidates, ignore_index=True),
        kept_by={where: np.concatenate(parts) for where, parts in kept_by.items()},
        questions=questions,
    )


class _Searched(NamedTuple):
    """One chunk, whose positions count from its own start."""

    first_row: str
    census: Census
    candidates: pd.DataFrame
    kept_by: dict[Where, np.ndarray]  # for each candidate
    questions: dict[str, list[object]] | None  # by column


@dataclass(frozen=True)
class _Searching:
    """The job that workers are sent."""

    reader: Reader
    wanted: np.ndarray  # the marks of the sheets' texts
    wheres: set[Where]

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> list[_Searched]:
        return [self._search(table) for table in tables]

    def _search(self, table: pd.DataFrame) -> _Searched:
        chunk, census = self.reader.read(table), Census()
        counted = census.add(chunk.written_texts)
        same_text = np.isin(text_marks(counted), self.wanted)
        found = chunk.written[same_text]
        cells = chunk.table.iloc[found]
        candidates = row_marks(cells, counted[same_text]).assign(
            **{name: column.array[found] for name, column in chunk.rows.items()},
            answered=np.isin(found, chunk.answered),
        )
        kept_by = {where: where.keeps(cells) for where in self.wheres}
        questions = table.attrs.get(QUESTION_ROWS)
        return _Searched(chunk.first_row, census, candidates, kept_by, questions)
