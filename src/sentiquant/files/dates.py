"""Calendar days from dates as people write them, never guessing the order of day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Literal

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


def parse_dates(texts: pd.Series, date_format: str | None = None) -> pd.Series:
    """The day that each text names, as written and whatever its time zone. A blank one is NaT.

    Pass a whole column, or its distinct values: one 31/01/2024 settles every 01/02/2024.
    """
    # Without their times, a million timestamps are a few thousand days to parse.
    stripped = texts.astype("str").fillna("").str.strip()
    timeless = stripped.str.replace(TIME_OF_DAY, "", regex=True)
    codes, distinct = pd.factorize(timeless.where(timeless != "", stripped))
    firsts = np.unique(codes, return_index=True)[1]
    places = {
        text: f"row {row}: {value[:80]!r}"
        for text, row, value in zip(distinct, texts.index[firsts], texts.iloc[firsts], strict=True)
        if text
    }
    days = _by_format(places, date_format) if date_format else _by_one_order(places)
    values = np.array([days.get(text) for text in distinct], dtype="datetime64[us]")
    return pd.Series(values[codes], index=texts.index, name=texts.name)


def period_start(days: pd.Series, every: Literal["day", "week", "month"]) -> pd.Series:
    """The first day of each day's period. Weeks start on Monday."""
    elapsed = {"day": 0, "week": days.dt.day_of_week, "month": days.dt.day - 1}[every]
    return days.dt.normalize() - pd.to_timedelta(elapsed, unit="D")


def _by_one_order(places: dict[str, str]) -> dict[str, date]:
    """Read the texts in the one order of day, month and year that fits them all."""
    orders, settled_by = list(ORDERS), ""
    readings = {}
    for text, place in places.items():
        readings[text] = _readings(text)
        if not readings[text]:
            raise InputError(
                f"{place} is not a date with a day, month and year. "
                "Correct it, or describe it, as in --date-format '%d/%m/%Y'."
            )
        fitting = [order for order in orders if order in readings[text]]
        if not fitting:
            raise InputError(
                f"{place} is {' or '.join(readings[text])}, unlike {settled_by}. "
                "Write all dates one way, and name it with --date-format if need be."
            )
        if fitting != orders:
            orders, settled_by = fitting, place
    for text, place in places.items():
        if len({readings[text][order] for order in orders}) > 1:
            options = (f"{order} (--date-format '{_format_for(text, order)}')" for order in orders)
            raise InputError(f"{place} could be {' or '.join(options)}. Say which.")
    return {text: readings[text][orders[0]] for text in places}


@lru_cache(maxsize=20_000)  # each chunk of a file has much the same days
def _readings(text: str) -> dict[str, date]:
    """The day that the text names, under each order in which it names one."""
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


def _by_format(places: dict[str, str], date_format: str) -> dict[str, date]:
    probe = datetime(2013, 11, 28, tzinfo=UTC)
    if _first_fit(probe.strftime(date_format), [date_format]) != probe.date():
        raise InputError(
            f"--date-format {date_format!r} must give a day, month and year, as '%d/%m/%Y' does."
        )
    # The texts have lost their times, so the format loses its own in the same way.
    timed = re.sub("%.", lambda match: SAMPLE_TIME.get(match[0], match[0]), date_format)
    formats = [re.sub(TIME_OF_DAY, "", timed.replace("%Z", "UTC")).strip(), date_format]
    if not date_format.startswith("%Y"):
        formats.append("%Y-%m-%d")  # A spreadsheet's true date cells, among those typed as text.
    days = {}
    for text, place in places.items():
        if (day := _first_fit(text, formats)) is None:
            raise InputError(f"{place} doesn't fit --date-format {date_format!r}. Correct either.")
        days[text] = day
    return days


def _first_fit(text: str, formats: Iterable[str]) -> date | None:
    for date_format in formats:
        with suppress(ValueError, re.error):
            return datetime.strptime(text, date_format).date()
    return None
