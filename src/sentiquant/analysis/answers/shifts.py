"""The changes over time that were marked, each with the periods and figures on either side."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.scan.grouping import group_names

_NEARLY = 0.5
_THIN = 0.25  # of the median period's rows


class Shift(NamedTuple):
    breakdown: Breakdown
    figure: int  # among those that the view reports
    direction: str  # up or down
    gradual: bool
    # Positions among the breakdown's estimates. A trend has each half of its periods.
    before: np.ndarray
    after: np.ndarray
    start: float
    end: float

    @property
    def series(self) -> int:
        return self.breakdown.series[self.after[0]]

    @property
    def group_name(self) -> str | None:
        """The group that changed, or None for all rows."""
        keys = self._first_keys.iloc[:, :-1]
        return None if keys.columns.empty else group_names(keys)[0]

    @property
    def when(self) -> str | None:
        """The first day of the period that a step came in."""
        return None if self.gradual else self._first_keys.iloc[0, -1]

    @property
    def _first_keys(self) -> pd.DataFrame:
        return self.breakdown.keys.iloc[self.after[:1]]

    @property
    def strength(self) -> float:
        """Its size relative to the sampling error of its rows."""
        rows = self.breakdown.evidence.units_in_the_file
        inverse_rows = 1 / rows[self.before].sum() + 1 / rows[self.after].sum()
        return abs(self.end - self.start) / np.sqrt(inverse_rows)


def find_shifts(breakdown: Breakdown) -> list[Shift]:
    """The marked changes, but for those whose means on either side go against their marks."""
    return [
        each for each in _marked(breakdown) if (each.end > each.start) == (each.direction == "up")
    ]


def _marked(breakdown: Breakdown) -> Iterator[Shift]:
    """A step has the means between it and the marks around it.

    A trend has the ends of a straight line through its rows, which no thin period can tilt.
    """
    scale, weights = breakdown.view.scale, breakdown.weights
    rows = breakdown.evidence.units_in_the_file
    figures = scale.figures(breakdown.estimate.shares)
    marks = breakdown.changes[:, scale.reported_shares]
    trends = breakdown.trends[:, scale.reported_shares]

    for series in np.unique(breakdown.series[(marks != "").any(axis=1)]):
        periods = np.arange(*np.searchsorted(breakdown.series, [series, series + 1]))
        for figure, values in enumerate(figures.T):
            if trend := trends[periods[0], figure]:
                span = _without_thin_ends(periods, rows[periods])
                line = Polynomial.fit(span, values[span], deg=1, w=np.sqrt(rows[span]))
                start, end = line(span[[0, -1]]).clip(*breakdown.view.ends)
                early, late = np.array_split(span, 2)
                yield Shift(breakdown, figure, trend, True, early, late, start, end)
            spells = np.split(periods, np.flatnonzero(marks[periods, figure] != ""))
            for before, after in pairwise(spells):
                if (direction := marks[after[0], figure]) != trend:
                    start, end = (
                        np.average(values[s], weights=weights[s]) for s in (before, after)
                    )
                    yield Shift(breakdown, figure, direction, False, before, after, start, end)


def _without_thin_ends(periods: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Drop thin periods at either end, as when a file is exported early in a month."""
    full = np.flatnonzero(rows >= _THIN * np.median(rows))
    return periods[full[0] : full[-1] + 1]


def clearest_shift(result: Result) -> Shift | None:
    """The clearest change in the measure of all rows or, failing that, of one group."""
    if not result.period_column:
        return None
    return overall_shift(result) or _clearest(_in_the_measure(result, by_group=True))


def overall_shift(result: Result) -> Shift | None:
    return _clearest(_in_the_measure(result, by_group=False)) if result.period_column else None


def clearest_group_in(result: Result, overall: Shift) -> Shift | None:
    """The clearest of the groups that changed at the same time as all rows, and the same way."""
    return _clearest(
        [
            shift
            for shift in _in_the_measure(result, by_group=True)
            if shift.group_name
            and (shift.when, shift.direction) == (overall.when, overall.direction)
        ]
    )


def _in_the_measure(result: Result, *, by_group: bool) -> list[Shift]:
    return find_shifts(result.breakdown(result.views.measure, by_group=by_group))


def _clearest(shifts: list[Shift]) -> Shift | None:
    """The strongest change. For a temporary change, report when it began."""
    if not shifts:
        return None
    clearest = max(shifts, key=lambda shift: shift.strength)
    undone = (
        shift
        for shift in shifts
        if np.array_equal(shift.after, clearest.before)
        and shift.direction != clearest.direction
        and shift.strength >= _NEARLY * clearest.strength
    )
    return next(undone, clearest)
