"""A group's or a period's figures, ready for a row of the report."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.answers.spans import Span
from sentiquant.analysis.bases.counted import TRUE_LABELS, UNCORRECTED
from sentiquant.analysis.report.style import legend
from sentiquant.analysis.scan.grouping import group_names
from sentiquant.analysis.scan.period_names import period_name
from sentiquant.analysis.scan.views import View


@dataclass(frozen=True, slots=True)
class Figure:
    view: View
    value: float
    low: float = math.nan  # unless it has an interval
    high: float = math.nan
    mark: str = ""  # up or down, if it is clearly so
    is_thin: bool = False

    @classmethod
    def of(
        cls, result: Result, view: View, ends: Iterable[float], mark: str, is_thin: bool
    ) -> Self:
        """`ends` are the value and its interval, which is left out where it says nothing."""
        value, low, high = ends
        if not has_intervals(result):
            low = high = math.nan
        return cls(view, value, low, high, mark, is_thin)

    @classmethod
    def of_span(cls, result: Result, span: Span, mark: str = "") -> Self:
        ends = span.value, span.low, span.high
        return cls.of(result, result.views.measure, ends, mark, span.is_thin)

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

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
    position: int  # in its breakdown
    name: str  # of its period if it has one, and else of its group
    period: str  # that period's key
    rows: int
    measure: Figure
    segments: list[Segment]
    caveat: str  # its basis, if that is weaker than the report's


def has_intervals(result: Result) -> bool:
    is_exact = result.census and result.basis.name == TRUE_LABELS
    return not is_exact and result.basis.name != UNCORRECTED


def group_lines(result: Result, positions: np.ndarray, *, with_shares: bool) -> list[Line]:
    return _lines(result, positions, {}, by_group=True, by_period=False, with_shares=with_shares)


def overall_lines(result: Result) -> list[Line]:
    """The line of all rows, if any was answered."""
    every = np.arange(len(result.whole))
    return _lines(result, every, {}, by_group=False, by_period=False, with_shares=True)


def period_lines(
    result: Result,
    positions: np.ndarray,
    course: Course | None,
    *,
    by_group: bool,
    with_shares: bool = False,
) -> list[Line]:
    """The first period of each of the course's later stages is marked."""
    marks = {stage.lines[0]: mark for stage, mark in course.marked_stages} if course else {}
    return _lines(
        result, positions, marks, by_group=by_group, by_period=True, with_shares=with_shares
    )


def _lines(
    result: Result,
    positions: np.ndarray,
    marks: dict[int, str],
    *,
    by_group: bool,
    by_period: bool,
    with_shares: bool,
) -> list[Line]:
    measure, shares = (
        result.breakdown(view, by_group=by_group, by_period=by_period)
        for view in (result.views.measure, result.views.shares)
    )
    keys = measure.keys.iloc[positions]
    names, periods = group_names(keys), [""] * len(keys)
    if by_period and result.periods:
        periods = keys.iloc[:, -1].tolist()
        names = [period_name(result.periods, key) for key in periods]

    def line(at: int, name: str, period: str) -> Line:
        ends = (each[at] for each in measure.intervals)
        is_thin, basis = bool(measure.is_thin[at]), str(measure.bases[at])
        return Line(
            at,
            name,
            period,
            rows=int(measure.rows[at]),
            measure=Figure.of(result, measure.view, ends, marks.get(at, ""), is_thin),
            segments=_segments(result, shares, at) if with_shares and result.scale.ordered else [],
            caveat="" if basis == result.basis.name else basis,
        )

    return list(map(line, positions, names, periods))


def _segments(result: Result, breakdown: Breakdown, at: int) -> list[Segment]:
    view, estimate, is_thin = breakdown.view, breakdown.estimate, bool(breakdown.is_thin[at])
    assert view.leans is not None
    sizes = estimate.shares[at]
    below_middle = sizes @ (1 - np.sign(view.leans)) / 2
    starts = sizes.cumsum() - sizes - below_middle
    each = zip(sizes, estimate.low[at], estimate.high[at], breakdown.changes[at], strict=True)
    figures = [
        Figure.of(result, view, ends, "" if is_thin else mark, is_thin) for *ends, mark in each
    ]
    return [
        Segment(label, colour, start, share)
        for (label, colour), start, share in zip(legend(view), starts, figures, strict=True)
    ]
