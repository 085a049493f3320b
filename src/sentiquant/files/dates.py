"""Parsing dates as people write them, without ever guessing the order of day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sentiquant.errors import InputError

TIME_OF_DAY = (
    r"(?i)(?:(?:T|,?\s+(?:at\s+)?)\d\d?:\d\d(?::\d\d)?|T\d{6})(?:[.,]\d+)?(?:\s*[ap]\.?m\b\.?)?"
    r"(?:\s*(?:Z|UTC|GMT|[A-Z]{1,3}T)\b)?(?:\s*[-+]\d\d(?::?\d\d)?)?"
)
FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b|(?<=sep)t\b"
)
CLEAR_FORMATS = [
    "%Y %m %d",
    *(f"%Y {month} %d" for month in ("%b", "%B")),
    *(f"%d {month} {year}" for month in ("%b", "%B") for year in ("%Y", "%y")),
    *(f"{month} %d {year}" for month in ("%b", "%B") for year in ("%Y", "%y")),
]
ORDERS = {
    "day-first": ["%d %m %Y", "%d %m %y"],
    "month-first": ["%m %d %Y", "%m %d %y"],
    "year-first": ["%y %m %d"],
}
SAMPLE_TIME = {"%H": "01", "%I": "01", "%M": "00", "%S": "00", "%f": "0", "%p": "AM", "%z": "Z"}


class _NumericFormat(NamedTuple):
    """A way to write a date as the time since an epoch, in UTC."""

    meaning: str
    per_day: int  # units in a day
    epoch: str
    years: tuple[int, int]  # outside them, a number is likelier to be something else


NUMERIC_FORMATS = {
    "unix": _NumericFormat("Unix seconds", 86_400, "1970-01-01", (1973, 2200)),
    "unix-ms": _NumericFormat("Unix milliseconds", 86_400_000, "1970-01-01", (1973, 2200)),
    "excel": _NumericFormat("Excel's serial numbers", 1, "1899-12-30", (1930, 2200)),
}
Period = Literal["day", "week", "month", "quarter", "year"]
FREQUENCIES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}  # in pandas
_ISO = "%Y-%m-%d"
_NUMBER = r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?"


def without_times(texts: pd.Series, date_format: str | None) -> pd.Series:
    """Strip the time of day, which leaves far fewer distinct texts to parse."""
    stripped = texts.astype("str").fillna("").str.strip()
    timeless = stripped.str.replace(TIME_OF_DAY, "", regex=True)
    timeless = timeless.where(timeless != "", stripped)
    if numeric := _numeric_format(date_format):
        return _days_from_numbers(timeless, numeric).fillna(timeless)
    return timeless


@lru_cache(maxsize=20_000)  # each chunk has much the same days
def is_date(text: str, date_format: str | None) -> bool:
    """Whether a text from `without_times` is a date, under any order of day and month."""
    if date_format:
        return _first_fit(text, _formats(date_format)) is not None
    is_other_number = text.isdigit() and len(text) != len("YYYYMMDD")
    return not is_other_number and bool(readings(text))


def not_a_date(place: str, text: str, date_format: str | None) -> str:
    """The message for a cell that is not a date, naming a --date-format if one would fit."""
    problem = "is not a date with a day, month and year"
    if date_format:
        problem = f"doesn't fit --date-format {date_format!r}"
    for name, numeric in NUMERIC_FORMATS.items():
        if _days_from_numbers(pd.Series([text.strip()], dtype="str"), numeric).notna().all():
            return f"{place} {problem}. If these are {numeric.meaning}, pass --date-format {name}."
    if date_format:
        return f"{place} {problem}. Correct the cell or the format."
    return f"{place} {problem}. Correct it, or describe it, as in --date-format '%d/%m/%Y'."


def cell_place(row: object, text: str) -> str:
    return f"row {row}: {text[:80]!r}"


def parse_dates(texts: pd.Series, date_format: str | None = None) -> pd.Series:
    """The day that each text names, as written and whatever its time zone. A blank one is NaT.

    Pass a whole column, or its distinct values: one 31/01/2024 settles every 01/02/2024.
    """
    codes, distinct = pd.factorize(without_times(texts, date_format))
    firsts = np.unique(codes, return_index=True)[1]
    places = {
        text: cell_place(row, value)
        for text, row, value in zip(distinct, texts.index[firsts], texts.iloc[firsts], strict=True)
        if text
    }
    for text, place in places.items():
        if not is_date(text, date_format):
            raise InputError(not_a_date(place, text, date_format))
    if date_format:
        days = {text: _first_fit(text, _formats(date_format)) for text in places}
    else:
        days = {**_by_one_order(places)}
    values = np.array([days.get(text) for text in distinct], dtype="datetime64[us]")
    return pd.Series(values[codes], index=texts.index, name=texts.name)


def period_start(days: pd.Series, every: Period) -> pd.Series:
    """The first day of each day's period. Weeks start on Monday."""
    return days.dt.to_period(FREQUENCIES[every]).dt.start_time


def _numeric_format(date_format: str | None) -> _NumericFormat | None:
    return NUMERIC_FORMATS.get("unix" if date_format == "%s" else (date_format or "").lower())


def _days_from_numbers(texts: pd.Series, numeric: _NumericFormat) -> pd.Series:
    """The numbers as ISO dates. A text that is not a plausible number gives a missing value."""
    numbers = texts.where(texts.str.fullmatch(_NUMBER)).str.replace(",", ".").astype(float)
    epoch = np.datetime64(numeric.epoch)
    first, last = ((np.datetime64(f"{year}-01-01") - epoch).astype(int) for year in numeric.years)
    days = numbers // numeric.per_day
    days = days.where(days.between(first, last))
    return days.map({day: str(epoch + int(day)) for day in days.dropna().unique()}).astype("str")


def _by_one_order(places: dict[str, str]) -> dict[str, date]:
    """Read the texts in the one order of day, month and year that fits them all."""
    orders, settled_by = list(ORDERS), ""
    for text, place in places.items():
        fitting = [order for order in orders if order in readings(text)]
        if not fitting:
            raise InputError(
                f"{place} is {' or '.join(readings(text))}, unlike {settled_by}. "
                "Write all dates one way, and name it with --date-format if need be."
            )
        if fitting != orders:
            orders, settled_by = fitting, place
    for text, place in places.items():
        if len({readings(text)[order] for order in orders}) > 1:
            options = (f"{order} (--date-format '{_format_for(text, order)}')" for order in orders)
            raise InputError(f"{place} could be {' or '.join(options)}. Pass the right one.")
    return {text: readings(text)[orders[0]] for text in places}


@lru_cache(maxsize=20_000)
def readings(text: str) -> dict[str, date]:
    """The text's date under each order (day-first and so on) that makes it a valid one."""
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", text)
    parts = " ".join(re.findall(r"\d+|[a-z]+|[^-/.,\s年月日]", FILLER.sub(" ", text.lower())))
    if day := _first_fit(parts, CLEAR_FORMATS):
        found = dict.fromkeys(ORDERS, day)
    else:
        found = {order: day for order in ORDERS if (day := _first_fit(parts, ORDERS[order]))}
        if not re.fullmatch(r"\d\d-\d\d-\d\d", text):  # Only shortened ISO leads with the year.
            found.pop("year-first", None)
    if not re.search(r"\d{4}", text):  # 24/01/31 is far likelier year-first than a day in 2031.
        found = {order: day for order, day in found.items() if day.year <= date.today().year + 1}
    return found


def _format_for(text: str, order: str) -> str:
    """The --date-format that reads this text in this order, with the text's own punctuation."""
    fields = iter(ORDERS[order][0 if re.search(r"\d{4}", text) else -1].split())
    return re.sub(r"\d+", lambda _: next(fields), text)


@lru_cache
def _formats(date_format: str) -> list[str]:
    """The `strptime` formats to try for this --date-format, on texts whose time is stripped."""
    if _numeric_format(date_format):
        return [_ISO]
    probe = datetime(2013, 11, 28, tzinfo=UTC)
    if _first_fit(probe.strftime(date_format), [date_format]) != probe.date():
        raise InputError(
            f"--date-format {date_format!r} must give a day, month and year, as '%d/%m/%Y' does, "
            f"or be one of: {', '.join(NUMERIC_FORMATS)}."
        )
    timed = re.sub("%.", lambda match: SAMPLE_TIME.get(match[0], match[0]), date_format)
    formats = [re.sub(TIME_OF_DAY, "", timed.replace("%Z", "UTC")).strip(), date_format]
    if not date_format.startswith("%Y"):
        formats.append(_ISO)  # A spreadsheet's true date cells, among those typed as text.
    return formats


def _first_fit(text: str, formats: Iterable[str]) -> date | None:
    for date_format in formats:
        with suppress(ValueError, re.error):
            return datetime.strptime(text, date_format).date()
    return None
