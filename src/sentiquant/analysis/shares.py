"""Shares of opinion by group and period, from sums that grow a chunk at a time."""

from collections import Counter

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Basis
from sentiquant.analysis.periods import Spellings
from sentiquant.analysis.reader import Reader, free_name, summarise
from sentiquant.analysis.tally import Grouping, Tallier, Tally, sum_by_index
from sentiquant.data.rows import fold_case
from sentiquant.quantify.estimates import changes
from sentiquant.scales import OrderedScale

_RESERVED = ("label", "share", "mean", "low", "high", "rows", "blank", "change", "basis")


class ShareCounter:
    """`add` its `tallier`'s result for each chunk, in order, and then ask for `shares`."""

    def __init__(
        self,
        reader: Reader,
        grouping: Grouping,
        basis: Basis,
        examples: int = 0,
    ) -> None:
        self.tallier = Tallier(reader, grouping, basis, examples)
        self.predictor, self.grouping, self.basis = reader.predictor, grouping, basis
        self.groups: list[str] = []  # the output's group columns, known from the first tally
        self.examples = pd.DataFrame()
        self._parts: list[pd.DataFrame] = []
        self._spellings: Spellings = {}
        self._statuses = Counter[str]()

    @property
    def period(self) -> str | None:
        return self.grouping.every and free_name(self.grouping.every, self.groups)

    def add(self, tally: Tally) -> None:
        self.groups = [f"{name} (group)" if name in _RESERVED else name for name in tally.groups]
        self._statuses += tally.statuses
        for day, first in tally.spellings.items():
            self._spellings.setdefault(day, first)
        self._parts.append(tally.sums)
        if sum(map(len, self._parts)) > 2 * len(self._parts[0]):  # which keeps merging linear
            self._parts = [sum_by_index(pd.concat(self._parts))]
        if self.tallier.examples:
            self.examples = self.tallier.clearest(pd.concat([self.examples, tally.examples]))

    def shares(self, *, by_group: bool = True, by_period: bool = True) -> pd.DataFrame:
        """The group columns, `label` and `share` or else `mean`, `low`, `high`, and the rest."""
        table, sums = self._sums(by_group=by_group, by_period=by_period)
        scale, filled = self.predictor.scale, sums[:, 0] > 0
        width = len(scale) if isinstance(scale, OrderedScale) else 2
        values, moves = np.full((3, len(sums), width), np.nan), np.zeros((len(sums), width), int)
        by_period = by_period and bool(self.period)
        if filled.any():
            estimate = self.basis.estimate(sums[filled, 2:], sums[filled, 0])
            values[:, filled] = estimate.shares, estimate.low, estimate.high
            if by_period:
                before, after = _consecutive(table[filled])
                found = changes(estimate, before, after, self.basis.level)
                moves[np.flatnonzero(filled)[after]] = found

        if isinstance(scale, OrderedScale):
            names, each = ["share", "low", "high"], np.repeat(np.arange(len(table)), width)
            labels = scale.display(np.tile(np.arange(width), len(table)))
            table = table.iloc[each].reset_index(drop=True).assign(label=labels)
        else:
            names, each = ["mean", "low", "high"], np.arange(len(table))
            values, moves = scale.low + values[..., 1] * (scale.high - scale.low), moves[:, 1]
        columns = {name: each_value.ravel() for name, each_value in zip(names, values, strict=True)}
        columns |= {"rows": sums[each, 0].astype(int), "blank": sums[each, 1].astype(int)}
        if by_period:
            columns["change"] = np.array(["down", "", "up"])[moves.ravel() + 1]
        return table.assign(**columns, basis=self.basis.name)

    def notes(self) -> list[str]:
        """What the intervals rest on."""
        sums = self._sums(by_group=True, by_period=True)[1]
        sums = sums[sums[:, 0] > 0]
        return self.basis.notes(sums[:, 2:], sums[:, 0])

    def warning(self) -> str | None:
        sums = self._sums(by_group=False, by_period=False)[1]
        return self.basis.warning(sums[:, 2:], sums[:, 0])

    def summary(self) -> str:
        notes = [summarise(self._statuses)]
        sums = pd.concat(self._parts)
        rows = sums[0] + sums[1]
        for level, name in enumerate([*self.groups, *([self.period] if self.period else [])]):
            values = sums.index.get_level_values(level).to_series()
            if empty := int(rows[values.to_numpy() == ""].sum()):
                notes.append(f"{empty:,} with no {name}, grouped apart")
            if name != self.period and (merged := values.nunique() - fold_case(values).nunique()):
                notes.append(f"{merged:,} spellings of {name} joined to another")
        return "; ".join(notes)

    def _sums(self, *, by_group: bool, by_period: bool) -> tuple[pd.DataFrame, np.ndarray]:
        """The groups in order, and for each its rows, its blank texts and its tallies."""
        sums, keys = pd.concat(self._parts), {}
        if by_group:
            for level, name in enumerate(self.groups):
                values = sums.index.get_level_values(level).to_series(index=range(len(sums)))
                keys[name] = _usual_spelling(values, sums[[0, 1]].sum(axis=1).to_numpy())
        if by_period and self.period and (periods := self.grouping.periods):
            keys[self.period] = periods.resolve(sums.index.get_level_values(-1), self._spellings)
        sums = sums.groupby([np.asarray(key) for key in keys.values()] or np.zeros(len(sums))).sum()
        table = sums.index.to_frame(index=False).iloc[:, : len(keys)].set_axis(list(keys), axis=1)
        return table, sums.to_numpy()


def _consecutive(groups: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each dated period and of its group's next. The period is the last column."""
    keys = groups.to_numpy()
    before = np.flatnonzero((keys[1:, :-1] == keys[:-1, :-1]).all(axis=1) & (keys[:-1, -1] != ""))
    return before, before + 1


def _usual_spelling(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """`Phone` and `phone ` are one group, under the spelling that most rows have."""
    by_use = pd.Series(rows).groupby(values).sum().sort_values(ascending=False, kind="stable")
    spellings = by_use.index.to_series()
    return values.map(spellings.groupby(fold_case(spellings)).transform("first"))
