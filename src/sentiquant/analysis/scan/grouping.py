"""Which rows are reported together, and their sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.periods import BadDates, DatesSeen, Periods
from sentiquant.analysis.scan.reader import Chunk, Reader, free_name
from sentiquant.errors import InputError
from sentiquant.files.dates import Period
from sentiquant.inference.changes import ProbabilitySums
from sentiquant.inference.sums import Sums

_RESULT_COLUMNS = ("label", "share", "mean", "low", "high", "rows", "blank", "change", "basis")
_GROUP_COLUMN = "{} (group)"


@dataclass(frozen=True)
class Grouping:
    by: Sequence[str] = ()
    date: str | None = None
    every: Period | None = None
    date_format: str | None = None
    bad_dates: BadDates = "stop"

    def __post_init__(self) -> None:
        both_or_neither = bool(self.date) == bool(self.every)
        if not both_or_neither or self.every not in (None, *get_args(Period)):
            raise InputError(
                "--date COLUMN and --every day, week, month, quarter or year go together."
            )
        if self.bad_dates not in get_args(BadDates):
            raise InputError(f"--bad-dates is stop or skip, not {self.bad_dates!r}.")

    @property
    def periods(self) -> Periods | None:
        if not (self.date and self.every):
            return None
        return Periods(self.date, self.every, self.date_format, self.bad_dates)

    def needed_columns(self, reader: Reader) -> list[str]:
        columns = reader.needed_columns(self.by)
        return [*columns, self.date] if self.date else columns

    def keys(self, reader: Reader, chunk: Chunk) -> tuple[pd.DataFrame, DatesSeen]:
        """Each row's group columns and then its period, as the file spells them."""
        keys = {}
        taken = (*_RESULT_COLUMNS, "no_label") if reader.answers else _RESULT_COLUMNS
        for name, values in reader.group_keys(chunk, self.by).items():
            keys[_GROUP_COLUMN.format(name) if name in taken else name] = values.array
        dates = DatesSeen()
        if periods := self.periods:
            days, dates = periods.keys(chunk.table)
            keys[free_name(periods.every, keys)] = days.array
        return pd.DataFrame(keys, index=range(len(chunk.rows))), dates


@dataclass(frozen=True)
class RowCounts(Sums):
    """`rows` are those that the shares are among, whether they were scored or not."""

    read: np.ndarray
    blank: np.ndarray
    no_label: np.ndarray
    unreadable: np.ndarray
    scored: np.ndarray
    squared_weights: np.ndarray  # of the scored rows

    @property
    def effective_rows(self) -> np.ndarray:
        """The size of a simple random sample that is worth as much as the scored rows (Kish)."""
        return self.rows**2 / self.squared_weights.clip(1)

    @property
    def worth(self) -> np.ndarray:
        """The same, as a share of `rows`."""
        return self.effective_rows / self.rows.clip(1)


@dataclass(frozen=True)
class Groups:
    """A line for each group. Until they are merged, several lines may have the same keys."""

    keys: pd.DataFrame  # the group columns and then the period, as text; empty where there is none
    counts: RowCounts
    sums: Sums  # of the scored rows, each weighted by the rows that it stands for
    # Of those too, for the two `Views`:
    share_sums: ProbabilitySums
    measure_sums: ProbabilitySums

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            keys=pd.concat([part.keys for part in parts], ignore_index=True),
            counts=RowCounts.concatenate([part.counts for part in parts]),
            sums=parts[0].sums.concatenate([part.sums for part in parts]),
            share_sums=ProbabilitySums.concatenate([part.share_sums for part in parts]),
            measure_sums=ProbabilitySums.concatenate([part.measure_sums for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, lines: np.ndarray) -> Self:
        return type(self)(
            self.keys.iloc[lines],
            self.counts[lines],
            self.sums[lines],
            self.share_sums[lines],
            self.measure_sums[lines],
        )

    def merged(self, columns: Sequence[str] | None = None, *, sort: bool = False) -> Self:
        """One line for each combination of values in these columns; by default, in all."""
        keys = self.keys if columns is None else self.keys[list(columns)]
        if keys.columns.empty:
            group = np.zeros(len(keys), dtype=int)
        else:
            group = keys.groupby(list(keys.columns), sort=sort).ngroup().to_numpy()
        _, first_lines = np.unique(group, return_index=True)
        return type(self)(
            keys=keys.iloc[first_lines].reset_index(drop=True),
            counts=self.counts.by_group(group),
            sums=self.sums.by_group(group),
            share_sums=self.share_sums.by_group(group),
            measure_sums=self.measure_sums.by_group(group),
        )


def beside_keys(keys: pd.DataFrame, figures: dict[str, object]) -> pd.DataFrame:
    """A group column gives way to a figure of the same name."""
    names = {name: _GROUP_COLUMN.format(name) for name in keys if name in figures}
    return pd.concat(
        [keys.rename(columns=names).reset_index(drop=True), pd.DataFrame(figures)], axis="columns"
    )


def group_names(keys: pd.DataFrame) -> list[str]:
    return [" · ".join(key or "(none)" for key in own) or "All rows" for own in keys.to_numpy()]


def span_name(keys: pd.DataFrame) -> str:
    """Of one group, or of a run of its periods."""
    first = group_names(keys.iloc[:1])[0]
    return first if len(keys) == 1 else f"{first} to {keys.iloc[-1, -1]}"
