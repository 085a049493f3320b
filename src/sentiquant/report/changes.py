"""The changes over time that were found, in words."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentiquant.analysis.result import Breakdown
from sentiquant.report.style import figure_text
from sentiquant.scales import Scale

_VERBS = {"up": "rose", "down": "fell"}


class Change(NamedTuple):
    where: str
    direction: str  # up or down
    what: str


def describe_changes(breakdown: Breakdown, scale: Scale) -> Iterator[Change]:
    """A step is told by the means between it and the marks around it. A trend is told once."""
    groups = breakdown.groups[breakdown.estimated]
    keys, rows = groups.keys.replace("", "(none)").to_numpy(), groups.sums.rows
    figures = scale.figures(breakdown.estimate.shares)
    marks = breakdown.changes[:, scale.reported_shares]
    trends = breakdown.trends[:, scale.reported_shares]
    names = [f"“{label}”" for label in scale.labels] or ["the mean"]

    def mean(periods: np.ndarray, column: int) -> str:
        return figure_text(np.average(figures[periods, column], weights=rows[periods]), scale)

    for series in np.unique(breakdown.series[(marks != "").any(axis=1)]):
        periods = np.arange(*np.searchsorted(breakdown.series, [series, series + 1]))
        first, last = periods[0], periods[-1]
        for column, name in enumerate(names):
            if trend := trends[first, column]:
                start, end = mean(periods[:1], column), mean(periods[-1:], column)
                what = f"{name} {_VERBS[trend]} gradually, from {start} to {end}"
                yield Change(f"{' · '.join(keys[first])} to {keys[last][-1]}", trend, what)
            spells = np.split(periods, np.flatnonzero(marks[periods, column] != ""))
            for before, after in pairwise(spells):
                if (direction := marks[after[0], column]) == trend:
                    continue
                what = f"{name} {_VERBS[direction]} to {mean(after, column)}"
                what += f", from {mean(before, column)}"
                yield Change(" · ".join(keys[after[0]]), direction, what)
