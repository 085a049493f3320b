"""A group's or a period's figures, ready for a row of the report."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentiquant.analysis.answers.ranking import FEW_ROWS
from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.report.style import legend
from sentiquant.analysis.scan.grouping import group_names
from sentiquant.analysis.scan.views import View


@dataclass(frozen=True)
class Figure:
    view: View
    rows: int
    value: float
    low: float
    high: float
    change: str = ""

    @property
    def text(self) -> str:
        return self.view.text(self.value)

    @property
    def interval(self) -> str:
        if self.view.unit == "%":
            return f"{100 * self.low:z.0f}–{100 * self.high:z.0f}"
        return f"{self.view.text(self.low)} to {self.view.text(self.high)}"


class Segment(NamedTuple):
    """One label's share. Segments lie on an axis from -1 to 1, with the scale's middle at 0."""

    label: str
    colour: str
    start: float
    share: Figure


@dataclass(frozen=True)
class Line:
    keys: tuple[str, ...]
    name: str
    rows: int
    measure: Figure
    segments: list[Segment]  # none on a range
    caveat: str  # its basis, if that is weaker than the report's

    @property
    def few(self) -> bool:
        return self.rows < FEW_ROWS


def lines_of(
    result: Result, *, by_group: bool, by_period: bool, only: np.ndarray | None = None
) -> list[Line]:
    """A line for each of a breakdown's estimates, or for those at some positions."""
    measure, shares = (
        result.breakdown(view, by_group=by_group, by_period=by_period)
        for view in (result.views.measure, result.views.shares)
    )
    positions = list(range(len(measure.estimated)) if only is None else only)
    keys, rows = measure.keys.iloc[positions], measure.rows
    return [
        Line(
            keys=tuple(own_keys),
            name=name,
            rows=int(rows[at]),
            measure=_figures(measure, at)[0],
            segments=_segments(shares, at) if result.scale.ordered else [],
            caveat="" if measure.bases[at] == result.basis.name else str(measure.bases[at]),
        )
        for at, own_keys, name in zip(positions, keys.to_numpy(), group_names(keys), strict=True)
    ]


def _figures(breakdown: Breakdown, at: int) -> list[Figure]:
    view, estimate = breakdown.view, breakdown.estimate
    ends = view.scale.figures(np.array([estimate.shares[at], estimate.low[at], estimate.high[at]]))
    rows = int(breakdown.rows[at])
    changes = breakdown.changes[at, view.scale.reported_shares]
    return [
        Figure(view, rows, value, low, high, change)
        for (value, low, high), change in zip(ends.T, changes, strict=True)
    ]


def _segments(breakdown: Breakdown, at: int) -> list[Segment]:
    view, sizes = breakdown.view, breakdown.estimate.shares[at]
    assert view.leans is not None
    below_middle = sizes @ (1 - np.sign(view.leans)) / 2
    starts = sizes.cumsum() - sizes - below_middle
    each = zip(legend(view.scale, view.leans), starts, _figures(breakdown, at), strict=True)
    return [Segment(label, colour, start, share) for (label, colour), start, share in each]
