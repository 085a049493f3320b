"""A table's rows that have both a text and a true label, for `evaluate` and `promote`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sentiquant.analysis.audit.sheet import LABEL, sheet_in
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.passes import RawChunk
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scorers.base import Description, suggesting_a_scale
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import labelled_rows, pick_columns, unusable
from sentiquant.errors import InputError
from sentiquant.files.reading import find_column
from sentiquant.files.source import InMemory, Source, Table


@dataclass(frozen=True)
class LabelledColumns:
    """Columns by role. Those that are not needed may be missing from the table."""

    needed: dict[str, str]
    optional: dict[str, str]

    @classmethod
    def of(cls, usual: Mapping[str, str], *, uses_aspect: bool, **named: str | None) -> Self:
        """The usual columns, unless others are named."""
        given = {role: name for role, name in named.items() if name}
        needed = {"text", "label", *given}
        if uses_aspect:
            needed.add("aspect")
        known = {"text": "text", "aspect": "aspect", **usual, **given}
        return cls(
            needed={role: name for role, name in known.items() if role in needed},
            optional={role: name for role, name in known.items() if role not in needed},
        )

    def pick(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = dict(self.needed)
        for role, name in self.optional.items():
            with suppress(InputError):
                columns[role] = find_column(table.columns, name)
        return pick_columns(table, columns)


@dataclass(frozen=True)
class LabelledRows:
    table: Table
    columns: LabelledColumns
    placeholders: Placeholders
    where: Where
    scorer: Description

    @classmethod
    def of(cls, request: Request, table: Table, scorer: Description) -> Self:
        inputs, label = scorer.inputs, request.truth
        non_answers = inputs.non_answers if request.non_answers is None else request.non_answers
        placeholders = Placeholders(non_answers, request.missing)
        assert isinstance(table, InMemory | Source)
        source = table.frame if isinstance(table, InMemory) else table.place
        if sheet := sheet_in(source, request.encoding):
            label = label or LABEL
            placeholders = placeholders.with_missing(sheet.codes_on(scorer.scale))
        columns = LabelledColumns.of(
            inputs.columns,
            uses_aspect=inputs.uses_aspect,
            text=request.text,
            label=label,
            aspect=request.aspect,
            group=request.group,
        )
        return cls(table, columns, placeholders, Where.of(request.where), scorer)

    @property
    def needed_columns(self) -> list[str]:
        answers = self.scorer.inputs.answer_column
        own = answers.needed_columns if answers else []
        return [*self.columns.needed.values(), *self.where.columns, *own]

    def read(self, chunk: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
        """The rows to score, and how many were set aside for each reason."""
        chunk = chunk[self.where.keeps(chunk)]
        picked, scale = self.columns.pick(chunk), self.scorer.scale
        with suggesting_a_scale(self.scorer):
            rows, set_aside = labelled_rows(picked, scale, self.table.name, self.placeholders)
        if self.scorer.llm and "aspect" not in self.columns.needed:  # as in every other command
            rows = rows.assign(aspect="")
        if not (answers := self.scorer.inputs.answer_column):
            return rows, set_aside
        usable = ~pd.DataFrame(unusable(picked, self.placeholders)).any(axis="columns")
        rows = rows.join(answers.read(chunk[usable.to_numpy()]).reset_index(drop=True))
        no_answer = rows["answer"].isna()
        return rows[~no_answer], set_aside | {"no_answer": int(no_answer.sum())}

    def in_chunk(self, chunk: RawChunk) -> pd.DataFrame:
        return self.read(chunk.table)[0]
