"""Which new rows a table has already, also after a spreadsheet has respelt their cells."""

import re

import pandas as pd

from sentiquant.data.rows import row_ids
from sentiquant.files import dates
from sentiquant.scales.labels import canonical
from sentiquant.spelling import one_spelling

_WEEKDAY = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W*")
_CLOCK = re.compile(r"(\d\d?):(\d\d)[\d:.]*\s*(?:([ap])\.?m\b)?", re.IGNORECASE)
_SHORTENED = r"\d(?:[.,]\d{1,5})?E\+\d\d"  # how Excel writes a long id in a CSV
_LONG_ID = r"\d{16,30}"
_DIGITS_SHOWN, _DIGITS_KEPT = 6, 15
_DIGITS_SAFE = 10  # so few digits are alike whether a long id was cut or rounded
_LONGEST_DATE = 40
_DATE_ORDERS = ("day-first", "month-first")


def already_in(stored: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """Whether each new row is stored. All columns count, so an id tells equal texts apart."""
    values = {name: _values(stored[name], new[name]) for name in new}

    def ids(table: pd.DataFrame, date_order: str) -> list[str]:
        columns = {name: table[name].map(values[name][date_order]) for name in new}
        return row_ids(pd.DataFrame(columns))

    def matches(date_order: str) -> pd.Series:
        return pd.Series(ids(new, date_order), new.index).isin(ids(stored, date_order))

    return max(map(matches, _DATE_ORDERS), key=sum)


def _values(stored: pd.Series, new: pd.Series) -> dict[str, dict[str, str]]:
    """What each of a column's cells stands for, under each order of day and month."""
    digits = _digits_left(stored) or _digits_left(new)
    cells = pd.concat([stored, new]).unique()
    numbers = {cell: number for cell in cells if (number := _number(cell, digits))}
    others = [cell for cell in cells if cell not in numbers]
    plain = numbers | {cell: one_spelling(cell) for cell in others}
    values = {order: plain.copy() for order in _DATE_ORDERS}
    for cell in filter(_could_be_date, others):
        day = _WEEKDAY.sub("", re.sub(dates.TIME_OF_DAY, "", cell)).strip()
        # Texts that only mention the same day are not the same text.
        is_bare = dates.without_words(day) == day.rstrip(".日")
        days = dates.readings(day, None) if is_bare else {}
        for order in days.keys() & values.keys():
            values[order][cell] = f"{days[order]} {_minute_of_day(cell)}"
    return values


def _digits_left(cells: pd.Series) -> int | None:
    """How many digits of a column's long ids can be trusted, if a spreadsheet has lost the rest."""
    if cells.str.fullmatch(_SHORTENED).any():
        return _DIGITS_SHOWN
    ids = [int(cell) for cell in cells[cells.str.fullmatch(_LONG_ID)]]
    were_floats = all(number % 10 == 0 or 2**53 < number == float(number) for number in ids)
    return _DIGITS_SAFE if ids and were_floats else None


def _number(cell: str, id_digits: int | None) -> str | None:
    if not id_digits and re.fullmatch(_LONG_ID, cell):
        return cell
    number = canonical(cell)
    return f"{number:.{id_digits or _DIGITS_KEPT}g}" if isinstance(number, float) else None


def _could_be_date(cell: str) -> bool:
    return len(cell) <= _LONGEST_DATE and len(re.findall(r"\d+", cell)) > 1


def _minute_of_day(cell: str) -> int:
    if not (clock := _CLOCK.search(cell)):
        return 0
    hour, minute, half = int(clock[1]), int(clock[2]), (clock[3] or "").lower()
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return 60 * hour + minute
