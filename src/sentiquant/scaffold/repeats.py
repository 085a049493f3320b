"""Which new rows a table has already, also after a spreadsheet has respelt their cells."""

import re

import pandas as pd

from sentiquant.data.rows import row_ids
from sentiquant.files import dates
from sentiquant.scales import canonical
from sentiquant.spelling import one_spelling

_CLOCK = re.compile(r"(\d\d?):(\d\d)[\d:.]*\s*(?:([ap])\.?m\b)?", re.IGNORECASE)
_SHORTENED = r"\d(?:[.,]\d{1,5})?E\+\d\d"  # how Excel writes a long id in a CSV
_DIGITS_KEPT, _DIGITS_SHOWN = 15, 6
_LONGEST_DATE = 40


def already_in(stored: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """Rows are equal when all their columns are, so a date or an id tells two `Great!` apart."""

    def matches(date_order: str) -> pd.Series:
        old_values, new_values = {}, {}
        for name in new:
            cells = pd.concat([stored[name], new[name]])
            digits = _DIGITS_SHOWN if cells.str.fullmatch(_SHORTENED).any() else _DIGITS_KEPT
            values = {cell: _value(cell, date_order, digits) for cell in cells.unique()}
            old_values[name], new_values[name] = stored[name].map(values), new[name].map(values)
        new_ids = pd.Series(row_ids(pd.DataFrame(new_values)), new.index)
        return new_ids.isin(row_ids(pd.DataFrame(old_values)))

    return max(matches("day-first"), matches("month-first"), key=sum)


def _value(cell: str, date_order: str, digits: int) -> str:
    if isinstance(number := canonical(cell), float):
        # Excel cuts the digits that it can't keep, and rounds those that it doesn't show.
        is_long_id = cell.isdigit() and len(cell) > digits == _DIGITS_KEPT
        return f"{float(cell[:digits].ljust(len(cell), '0')) if is_long_id else number:.{digits}g}"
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
