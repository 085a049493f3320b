"""Each row's period, from a column of dates that arrives a chunk at a time."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.dates import TIME_OF_DAY, parse_dates, period_start
from sentiquant.files.reading import find_column

Period = Literal["day", "week", "month"]
Spellings = dict[str, tuple[object, str]]  # for each day, the first row that has it, as written

_SETTLED = "="  # before a period's first day; no date is written so


@dataclass(frozen=True)
class Periods:
    column: str
    every: Period
    date_format: str | None

    def keys(self, table: pd.DataFrame) -> tuple[pd.Series, Spellings]:
        """Each row's period or, if only the whole column can tell what it means, its day."""
        written = as_text(table[find_column(table.columns, self.column)])
        days = written.str.replace(TIME_OF_DAY, " ", regex=True)
        days = days.where(written.str.strip() != "", "")
        first = ~days.duplicated().to_numpy()
        spellings = dict(zip(days[first], written[first].items(), strict=True))
        with suppress(InputError):  # `resolve` raises it again, unless other rows settle it
            starts = self._starts(spellings).items()
            days = days.map({day: _SETTLED + start if start else "" for day, start in starts})
        return days.astype("str"), spellings

    def resolve(self, keys: pd.Series, spellings: Spellings) -> pd.Series:
        """The first day of each key's period, given all the column's spellings."""
        starts = self._starts(spellings)
        settled = {_SETTLED + start: start for start in starts.values()}
        return keys.map(starts | settled).astype("str")

    def _starts(self, spellings: Spellings) -> dict[str, str]:
        rows = [row for row, _ in spellings.values()]
        texts = [text for _, text in spellings.values()]
        try:
            days = parse_dates(pd.Series(texts, index=rows, dtype="str"), self.date_format)
        except InputError as error:
            raise InputError(f"column {self.column!r}, {error}") from error
        starts = period_start(days, self.every).dt.strftime("%Y-%m-%d").fillna("")
        return dict(zip(spellings, starts, strict=True))
