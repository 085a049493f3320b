"""The rows that have both a text and a true label: from a labelled table, or from an audit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.filled_sheets import FilledSheets
from sentiquant.analysis.audit.sheet import LABEL, Sheet
from sentiquant.analysis.evaluation.columns import LabelledColumns
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.passes import Collected, Collector, RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scorers.base import Description, suggesting_a_scale
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import parse_rows, pick_columns, usable
from sentiquant.files.source import Table


class Labelled(NamedTuple):
    rows: pd.DataFrame  # each one's `text`, `aspect`, `group`, `y` and `weight`
    cells: pd.DataFrame  # the same rows as the table has them
    set_aside: dict[str, int]  # how many others there were, by the reason

    def without(self, unwanted: np.ndarray) -> "Labelled":
        rows = self.rows[~unwanted].reset_index(drop=True)
        return self._replace(rows=rows, cells=self.cells[~unwanted])


@dataclass(frozen=True)
class LabelledTable:
    table: Table
    columns: LabelledColumns
    placeholders: Placeholders
    where: Where
    scorer: Description

    @classmethod
    def of(cls, request: Request, table: Table, sheet: Sheet | None, scorer: Description) -> Self:
        """`sheet` is the table itself, if that is an audit sheet."""
        inputs, label = scorer.inputs, request.truth
        non_answers = inputs.non_answers if request.non_answers is None else request.non_answers
        placeholders = Placeholders(non_answers, request.missing)
        if sheet:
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
        return [*self.columns.needed.values(), *self.where.columns]

    def chunks(self, further_columns: Sequence[str]) -> Iterator[Labelled]:
        return map(self.read, self.table.chunks([*self.needed_columns, *further_columns]))

    def read(self, chunk: pd.DataFrame) -> Labelled:
        chunk = chunk[self.where.keeps(chunk)]
        picked, scale = self.columns.pick(chunk), self.scorer.scale
        is_usable, set_aside = usable(picked, self.placeholders)
        with suggesting_a_scale(self.scorer):
            rows = parse_rows(picked[is_usable], scale, self.table.name)
        return Labelled(rows.assign(weight=1.0), chunk[is_usable], set_aside)


@dataclass(frozen=True)
class AuditedRows(Collector[pd.DataFrame]):
    """Collects all the cells of the rows that may be on the sheets, with those that they hid."""

    sheets: FilledSheets
    columns: Sequence[str]  # those that the table must have

    needs_every_column = True

    @property
    def own_columns(self) -> Sequence[str]:
        return self.columns

    def collect(self, chunk: RawChunk) -> pd.DataFrame:
        found = chunk.all_rows.written[self.sheets.places(chunk).astype(int)]
        return chunk.all_rows.table.iloc[found]

    def add(self, earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
        # An empty frame would change the columns' types.
        return pd.concat([each for each in (earlier, later) if len(each)] or [earlier])

    def size(self, total: pd.DataFrame) -> int:
        return len(total)

    def labelled(
        self, collected: Collected, scorer: Description, reader: Reader, group: str | None
    ) -> tuple[Labelled, list[Note]]:
        """Each row weighs as much as the table's rows that it stands for, its copies too."""
        found = collected[self.sheets]
        with suggesting_a_scale(scorer):
            labels = self.sheets.labels(found, scorer, reader)
        asked = labels.rows[labels.rows["in_part"]]
        decided = asked.dropna(subset="y")
        positions = pd.Index(found.candidates.rows["position"])
        cells = collected[self].iloc[positions.get_indexer(decided["position"])]
        rows = pd.DataFrame(
            {
                "text": decided["text"].array,
                "aspect": decided["aspect"].array,
                "group": pick_columns(cells, {"group": group})["group"].array if group else "",
                "y": decided["y"].to_numpy(int if scorer.scale.ordered else float),
                "weight": (decided["weight"] + decided["other_copies"]).to_numpy(float),
            }
        )
        notes = list(labels.notes)
        if are_uneven(rows["weight"]):
            notes.append(
                "The audit drew some rows more readily than others, so each counts for the rows "
                "of the file that it stands for."
            )
        set_aside = {"blank_text": 0, "no_label": len(asked) - len(decided)}
        return Labelled(rows, cells, set_aside), Kind.READING.notes(*notes)


def are_uneven(weights: pd.Series) -> bool:
    """Whether weights differ by more than the rounding of a draw's numbers would make them."""
    return bool(weights.max() > 1.2 * weights.min())
