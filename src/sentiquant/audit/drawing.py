"""A seeded random sample of a file's rows, for a person to label."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import Chunk, Reader, free_name
from sentiquant.analysis.scorer import Scorer
from sentiquant.audit.sheet import ID, LABEL, Census, row_marks, write_ids
from sentiquant.data.keys import text_keys
from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.files.reading import find_column
from sentiquant.files.source import Table
from sentiquant.spelling import one_spelling


class Drawn(NamedTuple):
    sheet: pd.DataFrame
    summary: str


def draw_sheet(
    table: Table,
    scorer: Scorer | None,
    reader: Reader,
    by: Sequence[str],
    *,
    per_group: int | None,
    total: int | None,
    seed: int,
    predicted: str | None = None,
) -> Drawn:
    """Of the rows that any scorer didn't train on. It scores none, and hides `predicted`."""
    sizes = [size for size in (per_group, total) if size is not None]
    if len(sizes) != 1 or sizes[0] < 1 or seed < 0:
        raise InputError("Give --per-group N or --total N, from 1 up, and no negative seed.")
    lottery = _Lottery(per_group, total, seed)
    for part in table.chunks([*reader.needed_columns(by), *filter(None, [predicted])]):
        chunk = reader.read(part)
        trained_on = np.zeros(len(chunk.answered), dtype=bool)
        if scorer:
            trained_on = scorer.has_trained_on(text_keys(chunk.answered_rows))
        lottery.add(chunk, _groups(chunk, reader, by), trained_on)
    return Drawn(lottery.sheet(predicted), lottery.summary())


def _groups(chunk: Chunk, reader: Reader, by: Sequence[str]) -> np.ndarray:
    """For each answered row, its values in the group columns as one text."""
    groups = np.full(len(chunk.answered), "", dtype=object)
    for values in reader.group_keys(chunk, by).values():
        groups += "\x1f" + fold_case(values).to_numpy(object)[chunk.answered]
    return groups


class _Lottery:
    """Every row draws a lot. The sheet has each group's lowest, then each one's second, and so on.

    Filled in from the top it stays a fair sample, and a larger sheet begins with a smaller one.
    """

    def __init__(self, per_group: int | None, total: int | None, seed: int) -> None:
        self._per_group, self._total = per_group, total
        self._rng = np.random.default_rng(seed)
        self._census = Census()
        self._group_sizes = Counter[str]()
        self._trained_on = 0
        # The rows that lead so far, indexed by their positions.
        self._lots = pd.DataFrame()
        self._cells = pd.DataFrame()

    def add(self, chunk: Chunk, groups: np.ndarray, trained_on: np.ndarray) -> None:
        lots = self._census.add(chunk.written_texts)
        lots = lots.assign(lot=self._rng.random(len(lots)))
        lots = lots[np.isin(chunk.written, chunk.answered)].assign(group=groups)
        lots.index = pd.Index(lots["position"].to_numpy())
        self._trained_on += int(trained_on.sum())
        self._group_sizes.update(groups[~trained_on])

        self._lots = self._leading(pd.concat([self._lots, lots[~trained_on]]))
        # As objects, so that joining chunks can't turn an id such as 7 into 7.0.
        cells = chunk.table.iloc[chunk.answered].set_axis(lots.index).astype(object)
        self._cells = pd.concat([self._cells, cells]).loc[self._lots.index]

    def sheet(self, predicted: str | None) -> pd.DataFrame:
        if self._lots.empty:
            raise InputError(
                f"No row can be audited: {self._answered:,} have a text, and the model trained "
                f"on {self._trained_on:,} of them. Use a file of new texts."
            )
        groups = self._lots["group"]
        marks = row_marks(self._cells, self._lots).assign(
            drawn=groups.map(groups.value_counts()).to_numpy(),
            among=groups.map(self._group_sizes).to_numpy(),
            group=pd.factorize(groups)[0],
        )
        sheet = _fit_to_show(self._cells.reset_index(drop=True).infer_objects(), predicted)
        sheet.insert(0, ID, write_ids(self._census, marks))
        return sheet.assign(**{LABEL: None})

    def summary(self) -> str:
        summary = f"Drew {len(self._lots):,} of {self._answered:,} rows"
        if len(self._group_sizes) > 1:
            groups = self._lots["group"].nunique()
            summary += f", from {groups:,} of {len(self._group_sizes):,} groups"
        if self._trained_on:
            summary += f"; skipped {self._trained_on:,} that the model trained on"
        return summary

    @property
    def _answered(self) -> int:
        return self._group_sizes.total() + self._trained_on

    def _leading(self, lots: pd.DataFrame) -> pd.DataFrame:
        ranked = lots.sort_values("lot")
        ranked["turn"] = ranked.groupby("group").cumcount()
        if self._per_group:
            ranked = ranked[ranked["turn"] < self._per_group]
        return ranked.sort_values(["turn", "lot"]).iloc[: self._total].drop(columns="turn")


def _fit_to_show(rows: pd.DataFrame, predicted: str | None) -> pd.DataFrame:
    """Without a model's guess, which would sway the labels, and with the sheet's own names free."""
    written_by_predict = {"prediction", "status"} <= set(rows)
    if predicted:
        rows = rows.drop(columns=find_column(rows.columns, predicted))
    if predicted or written_by_predict:
        guesses = rows.filter(regex=r"(?i)^\s*(prediction|explanation|p_.+)$")
        rows = rows.drop(columns=guesses.columns)
    clashing = [name for name in rows if one_spelling(str(name)) in (ID, LABEL)]
    return rows.rename(columns={name: free_name(f"{name} (file)", rows) for name in clashing})
