"""Each row's period, from a column of dates that arrives a chunk at a time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.errors import InputError
from sentiquant.files import dates
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column

# As pandas calls them. Its weeks start on Monday.
FREQUENCIES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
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
    unclear: int = 0  # how many could be day-first or month-first, if they may be skipped

    def __add__(self, later: "DatesSeen") -> "DatesSeen":
        new = {day: first for day, first in later.days.items() if day not in self.days}
        first_bad, unclear = self.first_bad or later.first_bad, self.unclear + later.unclear
        return DatesSeen(self.days | new, self.bad + later.bad, first_bad, unclear)


@dataclass(frozen=True)
class Periods:
    """A period is named by its first day, or is one of the `SIDES`."""

    column: str
    every: str | None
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
            day for day in days.unique() if day and not dates.readings(day, self.date_format)
        ]
        bad = days.isin(no_dates).to_numpy()
        days = days.mask(bad, "")
        first = (~days.duplicated() & (days != "")).to_numpy()
        cells = (Cell(*cell) for cell in written[first].items())
        first_bad = next((Cell(*cell) for cell in written[bad].items()), None)
        spellings = dict(zip(days[first], cells, strict=True))
        unclear = self._unclear(spellings)
        seen = DatesSeen(spellings, int(bad.sum()), first_bad, int(days.isin(unclear).sum()))
        if seen.bad >= _HOPELESS and not seen.days and not self.skips_bad_dates:
            self._refuse_bad(seen, "At least ")
        with suppress(InputError):  # `resolve` raises it again, unless other rows settle it
            starts = self._starts(seen).items()
            keys = {day: day if day in unclear else _SETTLED + start for day, start in starts}
            days = days.map({"": ""} | keys)
        return days.astype("str"), seen

    def doubt(self, seen: DatesSeen) -> str | None:
        """A warning if dates were skipped because the column mixes the orders of day and month."""
        if not (seen.unclear and self._days(seen).isna().any()):
            return None
        return (
            f"The column {self.column!r} has both day-first and month-first dates. So "
            f"{seen.unclear:,} that could be either count as undated, which leaves gaps in the "
            "first 12 days of each month. If only a few cells are in the wrong order, name the "
            "right one, as in --date-format '%d/%m/%Y'."
        )

    def _unclear(self, spellings: Iterable[str]) -> set[str]:
        """Those that will be skipped if any other chunk shows that the orders are mixed."""
        if self.date_format or not self.skips_bad_dates:
            return set()
        return {day for day in spellings if len(set(dates.readings(day, None).values())) > 1}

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
            self._require_both_sides(set(starts.values()) - {""})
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
            return dates.parse_dates(texts, self.date_format, skip_unclear=self.skips_bad_dates)
        except InputError as error:
            raise InputError(f"column {self.column!r}, {error}") from error

    def _starts(self, seen: DatesSeen) -> dict[str, str]:
        days = self._days(seen)
        if self.every:
            first_days = days.dt.to_period(FREQUENCIES[self.every]).dt.start_time
            starts = first_days.to_numpy().astype("datetime64[D]")
        else:
            starts = np.where(days < self.split_at, *SIDES)
        starts = np.where(days.isna(), "", starts.astype(str))
        return dict(zip(seen.days, starts.tolist(), strict=True))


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
