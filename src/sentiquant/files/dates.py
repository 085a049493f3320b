"""Parsing dates as people write them, without ever guessing the order of day and month."""

import re
from calendar import month_abbr, month_name
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.errors import InputError

_CLOCK = r"(?:(?:^|T|,?\s+(?:at\s+)?)\d\d?:\d\d(?::\d\d)?|T\d{6})(?:[.,]\d+)?(?:\s*[ap]\.?m\b\.?)?"
# A zone's name and offset come in either order. Programs add more in brackets, and Go adds `m=`.
_ZONE = r"(?:Z|UTC|GMT|[A-Z]{1,3}T)\b|[-+−]\d\d?(?::?\d\d)?\b|[(\[][^)\]]*[)\]]|m=[-+][\d.]+"
TIME_OF_DAY = rf"(?i){_CLOCK}(?:\s*(?:{_ZONE}))*"
_MONTH = rf"\b(?:{'|'.join([*month_name[1:], *month_abbr[1:]])}|sept)\W*"
_AMONG_WORDS = re.compile(rf"(?is)\D*?(?<![a-z])((?:{_MONTH})?\d(?:.*\d)?)(\D*)")
_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|(?<=sep)t\b")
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


def not_a_date(place: str, text: str, date_format: str | None) -> str:
    """The message for a cell that is not a date, naming a --date-format if one would fit."""
    problem = "is not a date with a day, month and year"
    advice = "Correct it, or describe it, as in --date-format '%d/%m/%Y'"
    if date_format:
        problem = f"doesn't fit --date-format {date_format!r}"
        advice = "Correct the cell or the format"
    for name, numeric in NUMERIC_FORMATS.items():
        if _days_from_numbers(pd.Series([text.strip()], dtype="str"), numeric).notna().all():
            advice = f"If these are {numeric.meaning}, pass --date-format {name}"
    return f"{place} {problem}. {advice}."


def cell_place(row: object, text: str) -> str:
    return f"row {row}: {text[:80]!r}"


def parse_dates(
    texts: pd.Series, date_format: str | None = None, *, skip_unclear: bool = False
) -> pd.Series:
    """The day that each text names, as written and whatever its time zone. A blank one is NaT.

    Pass a column's distinct values, as one 31/01/2024 settles every 01/02/2024. If the column
    mixes the orders, that is an error, or with `skip_unclear` 01/02/2024 is NaT.
    """
    timeless, orders, settled_by = without_times(texts, date_format), list(ORDERS), ""
    cells = zip(map(cell_place, texts.index, texts), timeless, strict=True)
    found = [(place, text, readings(text, date_format)) for place, text in cells if text]
    for place, text, own in found:
        if not own:
            raise InputError(not_a_date(place, text, date_format))
        fitting = [order for order in orders if order in own]
        if not (fitting or skip_unclear):
            raise InputError(
                f"{place} is {' or '.join(own)}, unlike {settled_by}. Write all dates one way, or "
                "pass --bad-dates skip to leave undated any date that can be read in two ways."
            )
        if fitting != orders:
            orders, settled_by = fitting, place
    days = {}
    for place, text, own in found:
        if len(possible := {own[order] for order in orders or own}) == 1:
            days[text] = possible.pop()
        elif orders:
            options = (f"{order} (--date-format '{_format_for(text, order)}')" for order in orders)
            raise InputError(f"{place} could be {' or '.join(options)}. Pass the right one.")
    return pd.Series(list(map(days.get, timeless)), texts.index, dtype="datetime64[us]")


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


@lru_cache(maxsize=20_000)  # each chunk has much the same days
def readings(text: str, date_format: str | None) -> dict[str, date]:
    """The date of a text from `without_times` under each order, such as day-first, that fits it."""
    if date_format:
        formats = _formats(date_format)
        day = _first_fit(text, formats) or _first_fit(without_words(text), formats)
        return dict.fromkeys(ORDERS, day) if day else {}
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", without_words(text))
    parts = " ".join(re.findall(r"\d+|[a-z]+|[^-/.,\s年月日]", _FILLER.sub(" ", text.lower())))
    if day := _first_fit(parts, CLEAR_FORMATS):
        found = dict.fromkeys(ORDERS, day)
    else:
        found = {order: day for order in ORDERS if (day := _first_fit(parts, ORDERS[order]))}
        if not re.fullmatch(r"\d\d-\d\d-\d\d", text):  # Only shortened ISO leads with the year.
            found.pop("year-first", None)
    if not re.search(r"\d{4}", text):  # 24/01/31 is far likelier year-first than a day in 2031.
        found = {order: day for order, day in found.items() if day.year <= date.today().year + 1}
    return found


def without_words(text: str) -> str:
    """The date in a text such as `Reviewed on March 3, 2024`. Every number must be part of it."""
    if not (found := _AMONG_WORDS.fullmatch(text)):
        return text
    day, after = found.groups()
    # In `March 3, 12 replies`, the last number is no year.
    may_count = " " in day and re.search(r"\w", after) and not re.search(r"\d{4}", day)
    return text if may_count else day


def _format_for(text: str, order: str) -> str:
    """The --date-format that reads this text in this order, with the text's own punctuation."""
    fields = iter(ORDERS[order][0 if re.search(r"\d{4}", text) else -1].split())
    return re.sub(r"\d+", lambda _: next(fields), without_words(text))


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
