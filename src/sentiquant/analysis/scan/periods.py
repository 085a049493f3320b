"""Each row's period, from a column of dates that arrives a chunk at a time."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.errors import InputError
from sentiquant.files import dates
from sentiquant.files.cells import as_text
from sentiquant.files.reading import find_column

SIDES = ("before", "after")  # the two periods of `--split-at`
_SETTLED = "="  # before a period's name; no date is written so
_HOPELESS = 10_000  # cells of a chunk, none of them a date; there is no point in reading on


class Cell(NamedTuple):
    row: object
    text: str


@dataclass(frozen=True)
class DatesSeen:
    days: dict[str, Cell] = field(default_factory=dict)  # the first cell with each spelling
    bad: int = 0  # how many cells are neither blank nor a date
    first_bad: Cell | None = None

    def __add__(self, later: "DatesSeen") -> "DatesSeen":
        new = {day: first for day, first in later.days.items() if day not in self.days}
        return DatesSeen(self.days | new, self.bad + later.bad, self.first_bad or later.first_bad)


@dataclass(frozen=True)
class Periods:
    """A period is named by its first day, or is one of the `SIDES`."""

    column: str
    every: dates.Period | None
    split_at: pd.Timestamp | None
    date_format: str | None
    skips_bad_dates: bool
    table_name: str

    @classmethod
    def of(cls, request: Request, table_name: str) -> Self:
        split_at = _day(str(request.split_at), request.date_format) if request.split_at else None
        skips = request.bad_dates == "skip"
        return cls(
            str(request.date), request.every, split_at, request.date_format, skips, table_name
        )

    @property
    def name(self) -> str:
        """What one is called, which is also the name of their column."""
        return self.every or "period"

    def cells(self, table: pd.DataFrame) -> pd.Series:
        return as_text(table[find_column(table.columns, self.column)])

    def days(self, cells: pd.Series, seen: DatesSeen) -> pd.Series:
        """The day of each of some cells, given all the column's spellings; NaT if it has none."""
        each_spelling = self._days(seen).set_axis(list(seen.days))
        return each_spelling.reindex(dates.without_times(cells, self.date_format))

    def keys(self, table: pd.DataFrame) -> tuple[pd.Series, DatesSeen]:
        """Each row's period or, if only the whole column can tell what it means, its day."""
        written = self.cells(table)
        days = dates.without_times(written, self.date_format)
        no_dates = [
            day for day in days.unique() if day and not dates.is_date(day, self.date_format)
        ]
        bad = days.isin(no_dates).to_numpy()
        days = days.mask(bad, "")
        first = (~days.duplicated() & (days != "")).to_numpy()
        cells = (Cell(*cell) for cell in written[first].items())
        first_bad = next((Cell(*cell) for cell in written[bad].items()), None)
        seen = DatesSeen(dict(zip(days[first], cells, strict=True)), int(bad.sum()), first_bad)
        if seen.bad >= _HOPELESS and not seen.days and not self.skips_bad_dates:
            self._refuse_bad(seen, "At least ")
        with suppress(InputError):  # `resolve` raises it again, unless other rows settle it
            starts = self._starts(seen).items()
            days = days.map({"": ""} | {day: _SETTLED + start for day, start in starts})
        return days.astype("str"), seen

    def resolve(self, keys: pd.Series, seen: DatesSeen) -> pd.Series:
        """Each key's period, given all the column's spellings. They sort in the order of time."""
        starts = self.check(seen)
        settled = {_SETTLED + start: start for start in starts.values()}
        periods = keys.map({"": ""} | starts | settled).astype("str")
        return periods.astype(pd.CategoricalDtype(["", *SIDES])) if self.split_at else periods

    def check(self, seen: DatesSeen) -> dict[str, str]:
        """Refuse bad or ambiguous dates. Return each spelling's period."""
        try:
            self._refuse_bad(seen)
            starts = self._starts(seen)
            self._require_both_sides(set(starts.values()))
            return starts
        except InputError as error:
            raise InputError(f"{self.table_name}: {error}") from error

    def _refuse_bad(self, seen: DatesSeen, bound: str = "") -> None:
        if not seen.first_bad or (self.skips_bad_dates and seen.days):
            return
        row, text = seen.first_bad
        problem = dates.not_a_date(dates.cell_place(row, text), text, self.date_format)
        count = (
            f"{bound}{seen.bad:,} {'cells are not dates' if seen.bad > 1 else 'cell is not a date'}"
        )
        way_past = ": --bad-dates skip counts their rows as undated" if seen.days else ""
        raise InputError(f"column {self.column!r}, {problem} {count}{way_past}.")

    def _require_both_sides(self, periods: set[str]) -> None:
        if self.split_at and len(periods) == 1:
            lacking = "on or after" if SIDES[0] in periods else "before"
            raise InputError(
                f"no date in the column {self.column!r} is {lacking} {self.split_at:%Y-%m-%d}. "
                "Give --split-at a day that has rows on both sides."
            )

    def _days(self, seen: DatesSeen) -> pd.Series:
        rows = [cell.row for cell in seen.days.values()]
        texts = pd.Series([cell.text for cell in seen.days.values()], rows, dtype="str")
        try:
            return dates.parse_dates(texts, self.date_format)
        except InputError as error:
            raise InputError(f"column {self.column!r}, {error}") from error

    def _starts(self, seen: DatesSeen) -> dict[str, str]:
        days = self._days(seen)
        if self.every:
            starts = dates.period_start(days, self.every).to_numpy().astype("datetime64[D]")
        else:
            starts = np.where(days < self.split_at, *SIDES)
        return dict(zip(seen.days, map(str, starts), strict=True))


def _day(written: str, date_format: str | None) -> pd.Timestamp:
    """The day of `--split-at`, as the file writes its dates or in any clear way."""
    time = re.search(dates.TIME_OF_DAY, written)
    if time and re.search("[1-9]", re.split("[-+]", time[0])[0]):
        raise InputError(f"--split-at takes a day with no time, as in 2025-03-31, not {written!r}.")
    for each in (date_format, None):
        with suppress(InputError):
            if pd.notna(day := dates.parse_dates(pd.Series([written]), each).iloc[0]):
                return day
    raise InputError(f"--split-at: {written!r} is not clearly one day. Write it as in 2025-03-31.")
