"""Periods in a sentence."""

import datetime as dt

from sentiquant.analysis.scan.periods import Periods


def period_name(periods: Periods, key: str) -> str:
    """The name of the period with this key. Either side of `--split-at` goes by that day."""
    day = periods.split_at.date() if periods.split_at else dt.date.fromisoformat(key)
    return {
        "week": f"the week of {day.day} {day:%B %Y}",
        "month": f"{day:%B %Y}",
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": str(day.year),
    }.get(periods.name, f"{day.day} {day:%B %Y}")


def when(periods: Periods, key: str) -> str:
    """When a change came, such as "in March 2025"."""
    if periods.split_at:
        return over_time(periods)
    return f"{'on' if periods.every == 'day' else 'in'} {period_name(periods, key)}"


def over_time(periods: Periods) -> str:
    if periods.split_at:
        return f"between the rows before {period_name(periods, '')} and those from then on"
    return f"from {periods.name} to {periods.name}"
