"""A partly filled column as the audit, on the user's word that its rows were chosen at random."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.labels import Labels
from sentiquant.analysis.audit.randomness import ValueCounts, judge
from sentiquant.analysis.audit.sheet import parse_audit_labels
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.where import spellings
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.answer_column import answer_cells, can_be_labels
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.errors import InputError
from sentiquant.files.reading import find_column
from sentiquant.files.source import Table
from sentiquant.scales import Label, Scale
from sentiquant.spelling import one_spelling


@dataclass(frozen=True)
class AuditColumn:
    name: str
    missing: Sequence[Label] = ()  # codes for a row that wasn't chosen

    def find(
        self, table: Table, scorer: Scorer, reader: Reader, by: Sequence[str], workers: Workers
    ) -> Labels:
        if reader.answers and one_spelling(reader.answers.name) == one_spelling(self.name):
            raise InputError("A column can't audit itself. Give --audit-column another.")
        if reader.names:
            raise InputError(
                "With --aspects a text may need several labels, and a column holds one. Draw a "
                "sheet with `sentiquant audit`."
            )
        source = f"{table.name}, column {self.name!r}"
        job = _Reading(self, scorer.scale, reader, by, source)
        chunk_starts, labelled, values = {}, [], ValueCounts()
        written = answered = 0
        for done in workers.run(job, table, reader.needed_columns([*by, self.name])):
            for chunk in done.result:
                chunk_starts[chunk.first_row] = written
                position, rank = chunk.rows["position"] + written, chunk.rows["rank"] + answered
                labelled.append(chunk.rows.assign(position=position, rank=rank))
                values.add(chunk.values)
                written, answered = written + chunk.written, answered + chunk.answered
        rows = pd.concat(labelled, ignore_index=True)
        if rows["y"].isna().all():
            raise InputError(f"{source}: no row has both a text and a label. Fill some in.")

        verdict = judge(rows, values, written, answered)
        claim = (
            f"On your word, the {len(rows):,} rows with a label in {self.name!r} are taken to "
            "have been chosen at random."
        )
        doubt = f"The labelled rows in {self.name!r} don't look chosen at random: {verdict.doubt}"
        return Labels(
            source,
            rows.assign(weight=verdict.weights),
            chunk_starts,
            [verdict.population],
            notes=[claim],
            warning=doubt if verdict.doubt else None,
        )


class _Read(NamedTuple):
    """One chunk. A `position` counts its written rows, and a `rank` its answered ones."""

    first_row: str
    written: int
    answered: int
    rows: pd.DataFrame  # the labelled ones
    values: ValueCounts


@dataclass(frozen=True)
class _Reading:
    """The job that workers are sent."""

    column: AuditColumn
    scale: Scale
    reader: Reader
    by: Sequence[str]
    source: str  # what an error calls the column

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> list[_Read]:
        return [self._read(table) for table in tables]

    def _read(self, table: pd.DataFrame) -> _Read:
        chunk = self.reader.of_all_rows.read(table)
        table = chunk.table.iloc[chunk.answered]
        cells = answer_cells(table, self.column.name)
        chosen = can_be_labels(cells, self.column.missing, self.scale)

        groups = pd.Series("", table.index, dtype="str")
        for number, name in enumerate(self.by):
            groups += " · " * bool(number) + spellings(table[find_column(table.columns, name)])
        rows = chunk.answered_rows[chosen].assign(
            y=parse_audit_labels(cells[chosen], self.scale, self.source),
            position=np.searchsorted(chunk.written, chunk.answered[chosen]),
            rank=np.flatnonzero(chosen),
            stratum=groups.array[chosen],
            in_part=self.reader.where.keeps(table[chosen]),
        )
        others = table.drop(columns=find_column(table.columns, self.column.name))
        values = ValueCounts.of(others, groups, chosen, self.by)
        return _Read(chunk.first_row, len(chunk.written), len(table), rows, values)
