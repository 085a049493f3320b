"""Each row's period, from a column of dates that arrives a chunk at a time."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import dates
from sentiquant.files.cells import as_text
from sentiquant.files.reading import find_column

_SETTLED = "="  # before a period's first day; no date is written so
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
    column: str
    every: dates.Period
    date_format: str | None
    skips_bad_dates: bool
    table_name: str

    def keys(self, table: pd.DataFrame) -> tuple[pd.Series, DatesSeen]:
        """Each row's period or, if only the whole column can tell what it means, its day."""
        written = as_text(table[find_column(table.columns, self.column)])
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
        """The first day of each key's period, given all the column's spellings."""
        starts = self.check(seen)
        settled = {_SETTLED + start: start for start in starts.values()}
        return keys.map({"": ""} | starts | settled).astype("str")

    def check(self, seen: DatesSeen) -> dict[str, str]:
        """Refuse bad or ambiguous dates. Return the first day of each spelling's period."""
        try:
            self._refuse_bad(seen)
            return self._starts(seen)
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

    def _starts(self, seen: DatesSeen) -> dict[str, str]:
        rows = [cell.row for cell in seen.days.values()]
        texts = pd.Series([cell.text for cell in seen.days.values()], rows, dtype="str")
        try:
            days = dates.parse_dates(texts, self.date_format)
        except InputError as error:
            raise InputError(f"column {self.column!r}, {error}") from error
        starts = dates.period_start(days, self.every).to_numpy().astype("datetime64[D]")
        return dict(zip(seen.days, map(str, starts), strict=True))
