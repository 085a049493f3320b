"""The rows that a sheet is drawn from. They are read twice: for their lots, and for the winners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import TextCount
from sentiquant.analysis.audit.labels import within
from sentiquant.analysis.audit.lottery import Lottery
from sentiquant.analysis.audit.strata import BETWEEN_KEYS
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scorers.base import Description
from sentiquant.data.copies import question_keys
from sentiquant.data.rows import one_spelling_each
from sentiquant.files.source import Table


class Lots(NamedTuple):
    all_texts: TextCount
    groups: pd.DataFrame  # each one's `rows` and `weight`
    contenders: pd.DataFrame  # indexed by their positions
    trained_on: int  # rows that were passed over, as the model trained on them


@dataclass(frozen=True)
class Pool:
    request: Request
    table: Table
    reader: Reader
    model: Description | None
    skipped: Sequence[range]  # the positions of the rows that earlier sheets have seen

    def draw_lots(self, lottery: Lottery) -> Lots:
        rng, all_texts, trained_on = np.random.default_rng(lottery.stream), TextCount(), 0
        groups, leading = [], []
        for chunk, rows in self._chunks():
            hashes = all_texts.add(chunk.written_texts).set_index("position", drop=False)
            lots = hashes.assign(lot=-np.log1p(-rng.random(len(hashes))))
            fresh = self._fresh(chunk, rows)
            trained_on += len(rows) - len(fresh)
            groups.append(fresh.groupby("group")[["rows", "weight"]].sum())
            fresh = fresh.drop(columns=["rows", "place"]).join(lots)
            leading.append(lottery.contenders(fresh.assign(lot=fresh["lot"] / fresh["weight"])))
            # Thinning them only once they have doubled keeps the time linear.
            if sum(map(len, leading)) > 2 * len(leading[0]):
                leading = [lottery.contenders(pd.concat(leading))]
                groups = [_added(groups)]
        return Lots(all_texts, _added(groups), lottery.contenders(pd.concat(leading)), trained_on)

    def fetch(self, winners: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The winners' cells, and the `rows` and `weight` of their `question`s in each `group`."""
        questions = winners["question"][winners["question"] != 0]
        cells, copies = [], []
        for chunk, rows in self._chunks():
            won = rows[rows.index.isin(winners.index)]
            # As objects, so that joining chunks can't turn an id such as 7 into 7.0.
            cells.append(chunk.table.iloc[won["place"]].set_axis(won.index).astype(object))
            same = self._fresh(chunk, rows[rows["question"].isin(questions)])
            copies.append(same.groupby(["question", "group"])[["rows", "weight"]].sum())
        return pd.concat(cells).loc[winners.index], _added(copies).reset_index()

    def _chunks(self) -> Iterator[tuple[Chunk, pd.DataFrame]]:
        """Each chunk, and the rows of it that are asked for, by their positions in the table."""
        request, reader, start = self.request, self.reader, 0
        columns = [*reader.needed_columns(request.by), *filter(None, [request.column])]
        for part in self.table.chunks(columns):
            chunk = reader.of_all_rows.read(part)
            cells, positions = chunk.table.iloc[chunk.answered], start + chunk.answered_places
            start += len(chunk.written)
            wanted = reader.where.keeps(cells) & ~within(self.skipped, positions)
            reader.survey.require_weights(cells, chunk.survey_weights, wanted)
            about = {
                "place": chunk.answered,
                "group": pd.array(self._groups(chunk), "str"),
                "question": question_keys(chunk.answered_rows),
                "weight": chunk.survey_weights,
                "rows": 1,
            }
            yield chunk, pd.DataFrame(about, positions)[wanted & (chunk.survey_weights > 0)]

    def _fresh(self, chunk: Chunk, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.model:
            return rows
        return rows[~self.model.has_trained_on(chunk.rows.iloc[rows["place"]])]

    def _groups(self, chunk: Chunk) -> np.ndarray:
        """For each answered row, its values in the group columns as one text."""
        groups = np.full(len(chunk.answered), "", dtype=object)
        for values in self.reader.group_keys(chunk, self.request.by).values():
            groups += BETWEEN_KEYS + one_spelling_each(values).to_numpy(object)[chunk.answered]
        return groups


def _added(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts).groupby(level=parts[0].index.names).sum()
