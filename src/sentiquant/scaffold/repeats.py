"""Which new rows a table has already, also after a spreadsheet has respelt their cells."""

import re

import pandas as pd

from sentiquant.data.rows import row_ids
from sentiquant.files import dates
from sentiquant.scales import canonical
from sentiquant.spelling import one_spelling

_CLOCK = re.compile(r"(\d\d?):(\d\d)[\d:.]*\s*(?:([ap])\.?m\b)?", re.IGNORECASE)
_SHORTENED = r"\d(?:[.,]\d{1,5})?E\+\d\d"  # how Excel writes a long id in a CSV
_LONG_ID = r"\d{16,30}"
_DIGITS_SHOWN, _DIGITS_KEPT = 6, 15
_DIGITS_SAFE = 10  # some programs cut a long id and some round it, which these rarely notice
_LONGEST_DATE = 40


def already_in(stored: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """Rows are equal when all their columns are, so a date or an id tells two `Great!` apart."""

    def matches(date_order: str) -> pd.Series:
        old_values, new_values = {}, {}
        for name in new:
            cells = pd.concat([stored[name], new[name]])
            digits = _digits_left(stored[name]) or _digits_left(new[name])
            values = {cell: _value(cell, date_order, digits) for cell in cells.unique()}
            old_values[name], new_values[name] = stored[name].map(values), new[name].map(values)
        new_ids = pd.Series(row_ids(pd.DataFrame(new_values)), new.index)
        return new_ids.isin(row_ids(pd.DataFrame(old_values)))

    return max(matches("day-first"), matches("month-first"), key=sum)


def _digits_left(cells: pd.Series) -> int | None:
    """How many digits of a column's long ids can be trusted, if a spreadsheet has lost the rest."""
    if cells.str.fullmatch(_SHORTENED).any():
        return _DIGITS_SHOWN
    ids = [int(cell) for cell in cells[cells.str.fullmatch(_LONG_ID)]]
    were_floats = all(number % 10 == 0 or 2**53 < number == float(number) for number in ids)
    return _DIGITS_SAFE if ids and were_floats else None


def _value(cell: str, date_order: str, id_digits: int | None) -> str:
    if not id_digits and re.fullmatch(_LONG_ID, cell):
        return cell
    if isinstance(number := canonical(cell), float):
        return f"{number:.{id_digits or _DIGITS_KEPT}g}"
    could_be_date = len(cell) <= _LONGEST_DATE and len(re.findall(r"\d+", cell)) > 1
    if could_be_date and (
        day := dates.readings(re.sub(dates.TIME_OF_DAY, "", cell)).get(date_order)
    ):
        return f"{day} {_minute_of_day(cell)}"
    return one_spelling(cell)


def _minute_of_day(cell: str) -> int:
    if not (clock := _CLOCK.search(cell)):
        return 0
    hour, minute, half = int(clock[1]), int(clock[2]), (clock[3] or "").lower()
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return 60 * hour + minute
