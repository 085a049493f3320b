"""A partly filled column as the audit, on the user's word that its rows were chosen at random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.labels import Candidates, Labels, LabelSource
from sentiquant.analysis.audit.randomness import ValueCounts, judge_randomness
from sentiquant.analysis.audit.sheet import parse_audit_labels
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.passes import RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.where import spellings
from sentiquant.analysis.scorers.answer_column import answer_cells, can_be_labels
from sentiquant.analysis.scorers.base import Description
from sentiquant.errors import InputError
from sentiquant.files.header import find_column
from sentiquant.scales import Label, Scale
from sentiquant.spelling import one_spelling


class FilledCells(NamedTuple):
    candidates: Candidates  # with their `label`, and their `rank` among the answered rows
    answered: int
    values: ValueCounts


@dataclass(frozen=True)
class AuditColumn(LabelSource[FilledCells]):
    name: str
    missing: Sequence[Label]  # codes for a row that wasn't chosen
    scale: Scale | None  # as far as it is known before the table is read
    table_name: str

    needs_every_column = True  # any of them may show that the sample is not random

    @classmethod
    def of(
        cls, request: Request, reader: Reader, scale: Scale | None, table_name: str
    ) -> "AuditColumn":
        name = str(request.audit_column)
        if reader.answers and one_spelling(reader.answers.name) == one_spelling(name):
            raise InputError("--audit-column must differ from --predicted.")
        if reader.names:
            raise InputError(
                "With --aspects a text may need several labels, and a column holds one. Draw a "
                "sheet with `sentiquant audit`."
            )
        return cls(name, request.missing, scale, table_name)

    @property
    def own_columns(self) -> Sequence[str]:
        return [self.name]

    def collect(self, chunk: RawChunk) -> FilledCells:
        whole, by = chunk.all_rows, chunk.grouping.by
        table = whole.table.iloc[whole.answered]
        cells = answer_cells(table, self.name)
        chosen = can_be_labels(cells, self.missing, self.scale)

        groups = pd.Series("", table.index, dtype="str")
        for number, name in enumerate(by):
            groups += " · " * bool(number) + spellings(table[find_column(table.columns, name)])
        candidates = Candidates.of(
            whole,
            whole.answered[chosen],
            label=cells.array[chosen],
            rank=np.flatnonzero(chosen),
            stratum=groups.array[chosen],
            in_part=chunk.reader.where.keeps(table[chosen]),
        )
        others = table.drop(columns=find_column(table.columns, self.name))
        return FilledCells(candidates, len(table), ValueCounts.of(others, groups, chosen, by))

    def add(self, earlier: FilledCells, later: FilledCells) -> FilledCells:
        rows = later.candidates.rows
        shifted = replace(later.candidates, rows=rows.assign(rank=rows["rank"] + earlier.answered))
        answered = earlier.answered + later.answered
        return FilledCells(earlier.candidates + shifted, answered, earlier.values + later.values)

    def size(self, total: FilledCells) -> int:
        return len(total.candidates.rows)

    def candidates(self, found: FilledCells) -> Candidates:
        return found.candidates

    def labels(self, found: FilledCells, scorer: Description, reader: Reader) -> Labels:
        source, rows = f"{self.table_name}, column {self.name!r}", found.candidates.rows
        cells = rows["label"].set_axis(rows["row_number"])
        rows = rows.assign(y=parse_audit_labels(cells, scorer.scale, source))
        if rows["y"].isna().all():
            raise InputError(f"{source}: no row has both a text and a label. Fill some in.")

        judged = judge_randomness(rows, found.values, found.candidates.written, found.answered)
        claim = (
            f"On your word, the {len(rows):,} rows with a label in {self.name!r} are taken to "
            "have been chosen at random."
        )
        doubt = f"The labelled rows in {self.name!r} don't look chosen at random: {judged.doubt}"
        return Labels(
            source,
            rows.assign(weight=judged.weights, has_copies=False),
            found.candidates.chunk_starts,
            [judged.population],
            notes=[claim],
            warning=doubt if judged.doubt else None,
        )
