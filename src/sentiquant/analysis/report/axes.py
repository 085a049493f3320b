"""Where figures and dates stand in the report's charts, as fractions of their sides."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sentiquant.analysis.report.lines import Figure
from sentiquant.analysis.scan.periods import FREQUENCIES, SIDES, Periods

_MOST_DATES = 5  # as many as fit on a phone
_NARROWEST = 0.2  # of a measure's range, so that chance doesn't fill the chart


class Tick(NamedTuple):
    place: float
    text: str


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[Tick]

    @classmethod
    def around(cls, figures: Sequence[Figure]) -> Self:
        """An axis for these figures and their intervals. Thin ones may run off it."""
        view, full = figures[0].view, [figure for figure in figures if not figure.is_thin]
        full = full or list(figures)
        shown = [figure.value for figure in full]
        shown += [
            end for figure in full if figure.has_interval for end in (figure.low, figure.high)
        ]
        lacking = max(_NARROWEST * np.ptp(view.ends) - np.ptp(shown), 0)
        wanted = np.clip([np.min(shown) - lacking / 2, np.max(shown) + lacking / 2], *view.ends)
        steps = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*wanted)
        low, high = np.clip([steps[0], steps[-1]], *view.ends)
        inside = [step for step in steps if low - 1e-9 <= step <= high + 1e-9]
        return cls(low, high, [Tick((s - low) / (high - low), view.text(s)) for s in inside])

    def place(self, value: float) -> float:
        return float(min(max((value - self.low) / (self.high - self.low), 0), 1))


class TimeAxis:
    """A period without rows leaves a gap."""

    def __init__(self, slots: dict[str, int], labels: dict[int, str]) -> None:
        """`slots` number the periods by their keys, and `labels` name some of them."""
        self._slots = slots
        self.count = max([*slots.values(), *labels]) + 1
        self.step = 1 / self.count
        self.ticks = [Tick((slot + 0.5) * self.step, text) for slot, text in labels.items()]

    @classmethod
    def of(cls, keys: Sequence[str], periods: Periods) -> Self:
        if periods.split_at:
            day = _date_text(periods.split_at.date(), "day", with_year=True)
            slots = {side: slot for slot, side in enumerate(SIDES)}
            return cls(slots, {0: f"Before {day}", 1: f"From {day}"})

        each = [pd.Period(day, FREQUENCIES[periods.name]) for day in keys]
        slots = {day: own.ordinal - each[0].ordinal for day, own in zip(keys, each, strict=True)}
        count = max(slots.values()) + 1
        apart = math.ceil(count / _MOST_DATES)
        labels, earlier_year = {}, None
        for slot in range((count - 1) % apart // 2, count, apart):
            start = (each[0] + slot).start_time.date()
            labels[slot] = _date_text(start, periods.name, with_year=start.year != earlier_year)
            earlier_year = start.year
        return cls(slots, labels)

    def place(self, first_day: str) -> float:
        """The position of the period's middle."""
        return (self._slots[first_day] + 0.5) * self.step

    def slot(self, first_day: str) -> int:
        """The period's number on the calendar, from 0."""
        return self._slots[first_day]


def _date_text(day: dt.date, every: str, *, with_year: bool) -> str:
    if every == "year":
        return str(day.year)
    within_year = {"month": f"{day:%b}", "quarter": f"Q{(day.month + 2) // 3}"}
    text = within_year.get(every, f"{day.day} {day:%b}")
    return f"{text}\n{day.year}" if with_year else text
