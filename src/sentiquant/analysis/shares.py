"""Shares of opinion by group and period, from sums that grow a chunk at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import BLANK, NO_NAME, Answered, Reader, free_name
from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.dates import TIME_OF_DAY, parse_dates, period_start
from sentiquant.files.reading import find_column
from sentiquant.scales import OrderedScale
from sentiquant.spelling import one_spelling

Period = Literal["day", "week", "month"]

_RESERVED = ("label", "share", "mean", "rows", "blank")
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


class ShareCounter:
    """Feed it tables with `add`, then ask for `shares`.

    The sums are indexed by each group column's value and by the date without its time of day.
    Dates are parsed at the end, when the whole column can tell day-first from month-first.
    """

    def __init__(self, reader: Reader, grouping: Grouping, examples: int = 0) -> None:
        self.reader, self.grouping, self.predictor = reader, grouping, reader.predictor
        # With a list of names, shares are always given for each name.
        aliases = {"aspect", one_spelling(reader.aspect)} if reader.names else set()
        asked = {one_spelling(name): name for name in grouping.by}
        self._by = [name for key, name in asked.items() if key not in aliases]
        self.groups: list[str] = []  # the output's group columns, known from the first table
        self.examples = pd.DataFrame()
        self._examples_a_label = examples
        self._parts: list[pd.DataFrame] = []
        self._dates: dict[str, tuple[object, str]] = {}  # the first row that has each, as written

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have."""
        date = [self.grouping.date] if self.grouping.date else []
        return [*self.reader.columns.values(), *self._by, *date]

    @property
    def period(self) -> str | None:
        return self.grouping.every and free_name(self.grouping.every, self.groups)

    def add(self, table: pd.DataFrame) -> None:
        result = self.reader.answer(table)
        names = [find_column(table.columns, name) for name in self._by]
        keys = [as_text(result.table[name]).str.strip() for name in names]
        if self.reader.names:
            names, keys = [self.reader.aspect, *names], [result.rows["aspect"], *keys]
        names = [str(name).strip() for name in names]
        self.groups = [f"{name} (group)" if name in _RESERVED else name for name in names]

        status, votes = result.rows["status"].to_numpy(), self._votes(result)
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
        """The group columns, then `label`, `share`, `rows` and `blank`; on a range, `mean`."""
        sums = pd.concat(self._parts)
        keys = {}
        if by_group:
            for level, name in enumerate(self.groups):
                values = sums.index.get_level_values(level).to_series(index=range(len(sums)))
                keys[name] = _usual_spelling(values, sums[[0, 1]].sum(axis=1).to_numpy())
        if by_period and self.period:
            keys[self.period] = sums.index.get_level_values(-1).map(self._periods())
        sums = sums.groupby([np.asarray(key) for key in keys.values()] or np.zeros(len(sums))).sum()
        table = sums.index.to_frame(index=False).iloc[:, : len(keys)].set_axis(list(keys), axis=1)
        counts = {"rows": sums[0].to_numpy(int), "blank": sums[1].to_numpy(int)}
        filled = counts["rows"] > 0
        values = np.full((len(sums), sums.shape[1] - 2), np.nan)
        values[filled] = sums.to_numpy()[filled, 2:] / counts["rows"][filled, None]

        scale, quantifier = self.predictor.scale, self.predictor.quantifier
        if not isinstance(scale, OrderedScale):
            return table.assign(mean=values[:, 0], **counts)
        if quantifier and filled.any():
            values[filled] = quantifier.adjust(values[filled])
        each = np.repeat(np.arange(len(table)), len(scale))
        return (
            table.iloc[each]
            .reset_index(drop=True)
            .assign(label=scale.display(np.tile(np.arange(len(scale)), len(table))))
            .assign(share=values.ravel(), **{name: count[each] for name, count in counts.items()})
        )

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

    def _votes(self, result: Answered) -> np.ndarray:
        if not isinstance(self.predictor.scale, OrderedScale):
            return result.outputs.labels[:, None]
        quantifier = self.predictor.quantifier
        return quantifier.votes(result.outputs) if quantifier else result.outputs.probabilities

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


def _sum_by_index(sums: pd.DataFrame) -> pd.DataFrame:
    summed = sums.groupby(level=list(range(sums.index.nlevels)), sort=False).sum()
    return summed.set_axis(pd.MultiIndex.from_frame(summed.index.to_frame()))


def _usual_spelling(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """`Phone` and `phone ` are one group, under the spelling that most rows have."""
    by_use = pd.Series(rows).groupby(values).sum().sort_values(ascending=False, kind="stable")
    spellings = by_use.index.to_series()
    return values.map(spellings.groupby(fold_case(spellings)).transform("first"))
