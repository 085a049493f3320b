"""The changes over time that were marked, each with the periods and figures on either side."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentiquant.analysis.result import Breakdown, Result

_NEARLY = 2 / 3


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
    def weight(self) -> float:
        """Its size beside the chance in its rows."""
        rows = self.breakdown.rows
        inverse_rows = 1 / rows[self.before].sum() + 1 / rows[self.after].sum()
        return abs(self.end - self.start) / np.sqrt(inverse_rows)


def find_shifts(breakdown: Breakdown) -> Iterator[Shift]:
    """A step is told by the means between it and the marks around it. A trend is told once."""
    scale, rows = breakdown.view.scale, breakdown.rows
    figures = scale.figures(breakdown.estimate.shares)
    marks = breakdown.changes[:, scale.reported_shares]
    trends = breakdown.trends[:, scale.reported_shares]

    for series in np.unique(breakdown.series[(marks != "").any(axis=1)]):
        periods = np.arange(*np.searchsorted(breakdown.series, [series, series + 1]))
        for figure, values in enumerate(figures.T):
            if trend := trends[periods[0], figure]:
                early, late = np.array_split(periods, 2)
                start, end = values[periods[0]], values[periods[-1]]
                yield Shift(breakdown, figure, trend, True, early, late, start, end)
            spells = np.split(periods, np.flatnonzero(marks[periods, figure] != ""))
            for before, after in pairwise(spells):
                if (direction := marks[after[0], figure]) != trend:
                    start, end = (np.average(values[s], weights=rows[s]) for s in (before, after))
                    yield Shift(breakdown, figure, direction, False, before, after, start, end)


def clearest_shift(result: Result) -> Shift | None:
    """In the measure, for all rows or in one group. A dip is told by its start, not by its end."""
    if not result.period_column:
        return None
    shifts = [
        shift
        for by_group in (False, True)
        for shift in find_shifts(result.breakdown(result.views.measure, by_group=by_group))
        if (shift.end > shift.start) == (shift.direction == "up")
    ]
    if not shifts:
        return None
    clearest = max(shifts, key=lambda shift: shift.weight)
    series = clearest.breakdown.series
    return next(
        shift
        for shift in shifts
        if shift.breakdown is clearest.breakdown
        and series[shift.after[0]] == series[clearest.after[0]]
        and shift.weight >= _NEARLY * clearest.weight
    )
