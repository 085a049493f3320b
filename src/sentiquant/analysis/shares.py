"""Shares of opinion by group and period, from sums that grow a chunk at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sentiquant.analysis.audited import AuditBasis
from sentiquant.analysis.reader import BLANK, NO_NAME, Answered, Reader, free_name
from sentiquant.analysis.validated import ValidationBasis
from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.dates import TIME_OF_DAY, parse_dates, period_start
from sentiquant.files.reading import find_column
from sentiquant.quantify.estimates import changes
from sentiquant.scales import OrderedScale

Period = Literal["day", "week", "month"]

_RESERVED = ("label", "share", "mean", "low", "high", "rows", "blank", "change", "basis")
_PARTS_BEFORE_MERGING = 50


@dataclass(frozen=True)
class Grouping:
    by: Sequence[str] = ()
    date: str | None = None
    every: Period | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        if bool(self.date) != bool(self.every) or self.every not in (None, "day", "week", "month"):
            raise InputError("--date COLUMN and --every day, week or month go together.")

    def columns(self, reader: Reader) -> list[str]:
        """The columns that a table must have."""
        date = [self.date] if self.date else []
        return [*reader.columns.values(), *reader.group_columns(self.by), *date]


class ShareCounter:
    """Feed it tables with `add`, then ask for `shares`.

    The sums are indexed by each group column's value and by the date without its time of day.
    Dates are parsed at the end, when the whole column can tell day-first from month-first.
    """

    def __init__(
        self,
        reader: Reader,
        grouping: Grouping,
        basis: ValidationBasis | AuditBasis,
        examples: int = 0,
    ) -> None:
        self.reader, self.grouping, self.basis = reader, grouping, basis
        self.predictor = reader.predictor
        self.groups: list[str] = []  # the output's group columns, known from the first table
        self.examples = pd.DataFrame()
        self._examples_a_label = examples
        self._parts: list[pd.DataFrame] = []
        self._dates: dict[str, tuple[object, str]] = {}  # the first row that has each, as written

    @property
    def period(self) -> str | None:
        return self.grouping.every and free_name(self.grouping.every, self.groups)

    def add(self, table: pd.DataFrame) -> None:
        result = self.reader.answer(table)
        named = self.reader.group_keys(result, self.grouping.by)
        self.groups = [f"{name} (group)" if name in _RESERVED else name for name in named]
        keys = list(named.values())

        status, votes = result.rows["status"].to_numpy(), self.basis.tally(result)
        sums = np.zeros((len(status), votes.shape[1] + 2))
        sums[result.answered, 0], sums[:, 1], sums[result.answered, 2:] = 1, status == BLANK, votes
        index = pd.MultiIndex.from_arrays([*keys, self._days(result)], names=range(len(keys) + 1))
        counted = (status != NO_NAME) & ~(bool(self.reader.names) & (status == BLANK))
        self._parts.append(_sum_by_index(pd.DataFrame(sums, index)[counted]))
        if len(self._parts) > _PARTS_BEFORE_MERGING:
            self._parts = [_sum_by_index(pd.concat(self._parts))]
        if self._examples_a_label:
            self._keep_clearest(result)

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

    def summary(self) -> str:
        notes = [self.reader.summary()]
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
        if by_period and self.period:
            keys[self.period] = sums.index.get_level_values(-1).map(self._periods())
        sums = sums.groupby([np.asarray(key) for key in keys.values()] or np.zeros(len(sums))).sum()
        table = sums.index.to_frame(index=False).iloc[:, : len(keys)].set_axis(list(keys), axis=1)
        return table, sums.to_numpy()

    def _days(self, result: Answered) -> pd.Series:
        if not self.grouping.date:
            return pd.Series("", index=result.table.index, dtype="str")
        written = as_text(result.table[find_column(result.table.columns, self.grouping.date)])
        days = written.str.replace(TIME_OF_DAY, " ", regex=True).where(
            written.str.strip() != "", ""
        )
        first = ~days.duplicated().to_numpy()
        for day, (row, text) in zip(days[first], written[first].items(), strict=True):
            self._dates.setdefault(day, (row, text))
        return days

    def _periods(self) -> dict[str, str]:
        assert self.grouping.every
        rows, texts = zip(*self._dates.values(), strict=True) if self._dates else ((), ())
        try:
            days = parse_dates(pd.Series(texts, list(rows), "str"), self.grouping.date_format)
        except InputError as error:
            raise InputError(f"column {self.grouping.date!r}, {error}") from error
        starts = period_start(days, self.grouping.every).dt.strftime("%Y-%m-%d").fillna("")
        return dict(zip(self._dates, starts, strict=True))

    def _keep_clearest(self, result: Answered) -> None:
        scale, outputs = self.predictor.scale, result.outputs
        if isinstance(scale, OrderedScale):
            rank = outputs.labels
            value = clarity = outputs.probabilities[np.arange(len(rank)), rank]
        else:
            value, centred = outputs.labels, scale.targets(outputs.labels)
            rank, clarity = (centred > 0).astype(int), np.abs(centred)
        new = result.rows.iloc[result.answered].assign(rank=rank, clarity=clarity, value=value)
        ranked = pd.concat([self.examples, new]).sort_values(
            "clarity", ascending=False, kind="stable"
        )
        self.examples = ranked.drop_duplicates("text").groupby("rank").head(self._examples_a_label)


def _consecutive(groups: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each dated period and of its group's next. The period is the last column."""
    keys = groups.to_numpy()
    before = np.flatnonzero((keys[1:, :-1] == keys[:-1, :-1]).all(axis=1) & (keys[:-1, -1] != ""))
    return before, before + 1


def _sum_by_index(sums: pd.DataFrame) -> pd.DataFrame:
    summed = sums.groupby(level=list(range(sums.index.nlevels)), sort=False).sum()
    return summed.set_axis(pd.MultiIndex.from_frame(summed.index.to_frame()))


def _usual_spelling(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """`Phone` and `phone ` are one group, under the spelling that most rows have."""
    by_use = pd.Series(rows).groupby(values).sum().sort_values(ascending=False, kind="stable")
    spellings = by_use.index.to_series()
    return values.map(spellings.groupby(fold_case(spellings)).transform("first"))
