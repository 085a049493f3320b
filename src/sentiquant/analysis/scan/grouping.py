"""Which rows are reported together, and what their groups are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.periods import DatesSeen, Periods
from sentiquant.analysis.scan.reader import Chunk, Reader, free_name
from sentiquant.data.rows import one_spelling_each

_RESULT_COLUMNS = ("label", "share", "mean", "low", "high", "rows", "blank", "change", "basis")
_GROUP_COLUMN = "{} (group)"


@dataclass(frozen=True)
class Grouping:
    by: Sequence[str]
    periods: Periods | None

    @classmethod
    def of(cls, request: Request, table_name: str) -> Self:
        return cls(request.by, Periods.of(request, table_name) if request.date else None)

    def needed_columns(self, reader: Reader) -> list[str]:
        columns = reader.needed_columns(self.by)
        return [*columns, self.periods.column] if self.periods else columns

    def keys(self, reader: Reader, chunk: Chunk) -> tuple[pd.DataFrame, DatesSeen]:
        """Each row's group columns and then its period, as the file spells them."""
        keys = {}
        taken = (*_RESULT_COLUMNS, "no_label") if reader.answers else _RESULT_COLUMNS
        for name, values in reader.group_keys(chunk, self.by).items():
            keys[_GROUP_COLUMN.format(name) if name in taken else name] = values.array
        dates = DatesSeen()
        if self.periods:
            days, dates = self.periods.keys(chunk.table)
            keys[free_name(self.periods.name, keys)] = days.array
        return pd.DataFrame(keys, index=range(len(chunk.rows))), dates

    def final_keys(self, keys: pd.DataFrame, rows: np.ndarray, dates: DatesSeen) -> "FinalKeys":
        """Settle the groups' names and the periods, given all keys and their numbers of rows."""
        groups = keys.iloc[:, :-1] if self.periods else keys
        by_column = {name: _usual_spelling(values, rows) for name, values in groups.items()}
        if self.periods:
            days = keys.iloc[:, -1].drop_duplicates()
            by_column[days.name] = self.periods.resolve(days, dates).set_axis(days)
        return FinalKeys(by_column)


@dataclass(frozen=True)
class FinalKeys:
    """For each key as the file has it, its group's usual spelling or its period's first day."""

    by_column: dict[str, pd.Series]

    def __call__(self, keys: pd.DataFrame) -> pd.DataFrame:
        keys = keys.copy()
        for name, final in self.by_column.items():
            keys[name] = keys[name].map(final).astype(final.dtype)
        return keys


def _usual_spelling(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """`Phone` and `phone ` are one group, under the spelling that most rows have."""
    uses = pd.Series(rows).groupby(values).sum()
    spellings = uses.sort_values(ascending=False, kind="stable").index.to_series()
    return spellings.groupby(one_spelling_each(spellings)).transform("first").astype("str")


def beside_keys(keys: pd.DataFrame, figures: dict[str, object]) -> pd.DataFrame:
    """A table of keys and figures. A group column is renamed if a figure has its name."""
    names = {name: _GROUP_COLUMN.format(name) for name in keys if name in figures}
    keys = keys.astype("str").rename(columns=names).reset_index(drop=True)
    return pd.concat([keys, pd.DataFrame(figures)], axis="columns")


def group_names(keys: pd.DataFrame) -> list[str]:
    return [" · ".join(key or "(none)" for key in own) or "All rows" for own in keys.to_numpy()]


def series_name(keys: pd.DataFrame) -> str | None:
    """The name of the group whose periods these are, or None if they are those of all rows."""
    group = keys.iloc[:1, :-1]
    return None if group.columns.empty else group_names(group)[0]


def name_of_keys(keys: pd.DataFrame) -> str:
    """The name of one group, or of a run of its periods."""
    first = group_names(keys.iloc[:1])[0]
    return first if len(keys) == 1 else f"{first} to {keys.iloc[-1, -1]}"
