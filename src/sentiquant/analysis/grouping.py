"""Which rows are reported together, and their sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
import pandas as pd

from sentiquant.analysis.periods import BadDates, Periods
from sentiquant.analysis.reader import Reader
from sentiquant.errors import InputError
from sentiquant.files.dates import Period
from sentiquant.quantify.changes import ProbabilitySums
from sentiquant.quantify.sums import Sums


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


@dataclass(frozen=True)
class Groups:
    """A line for each group. Until they are merged, several lines may have the same keys."""

    keys: pd.DataFrame  # the group columns and then the period, as text; empty where there is none
    blank: np.ndarray  # how many texts were blank
    sums: Sums  # of the answered rows
    probability_sums: ProbabilitySums  # of those too

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            keys=pd.concat([part.keys for part in parts], ignore_index=True),
            blank=np.concatenate([part.blank for part in parts]),
            sums=parts[0].sums.concatenate([part.sums for part in parts]),
            probability_sums=ProbabilitySums.concatenate([part.probability_sums for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, lines: np.ndarray) -> Self:
        return type(self)(
            self.keys.iloc[lines], self.blank[lines], self.sums[lines], self.probability_sums[lines]
        )

    @property
    def sizes(self) -> np.ndarray:
        """With the blank texts."""
        return self.sums.rows + self.blank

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
            blank=np.bincount(group, self.blank),
            sums=self.sums.by_group(group),
            probability_sums=self.probability_sums.by_group(group),
        )
