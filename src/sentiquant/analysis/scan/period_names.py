"""Periods in words, such as "March 2025" and "17 to 20 February 2015"."""

import datetime as dt

import pandas as pd

from sentiquant.analysis.scan.periods import FREQUENCIES, SIDES, Periods


def day_name(day: dt.date) -> str:
    return f"{day.day} {day:%B %Y}"


def period_name(periods: Periods, key: str) -> str:
    if not key:
        return "no date"
    if periods.split_at:
        day = day_name(periods.split_at)
        return f"before {day}" if key == SIDES[0] else f"from {day} on"
    return f"the week of {_date(periods, key)}" if periods.every == "week" else _date(periods, key)


def periods_name(periods: Periods, first: str, last: str) -> str:
    """The name of a run of periods. A month or a year that its ends share is written once."""
    if first == last:
        return period_name(periods, first)
    if periods.split_at:
        return f"both sides of {day_name(periods.split_at)}"
    start, end = (_date(periods, key).split() for key in (first, last))
    own = max(n for n, word in enumerate(start) if word != end[n])
    both = " ".join([*start[: own + 1], "to", *end])
    return f"the weeks of {both}" if periods.every == "week" else both


def next_period(periods: Periods, key: str) -> str:
    """The key of the period that follows on the calendar, whether or not it has rows."""
    return (pd.Period(key, FREQUENCIES[periods.name]) + 1).start_time.date().isoformat()


def _date(periods: Periods, key: str) -> str:
    day = dt.date.fromisoformat(key)
    return {
        "month": f"{day:%B %Y}",
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": str(day.year),
    }.get(periods.name, day_name(day))
