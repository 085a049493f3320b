"""Series drawn over time. A thin period is a pale dot, which no line leads to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.spans import Span
from sentiquant.analysis.report.axes import Axis, TimeAxis
from sentiquant.analysis.report.lines import Figure, Line

SIDE = 1000  # of the square in which paths are drawn, before it is stretched


class Point(NamedTuple):
    line: Line
    figure: Figure
    x: float  # as fractions of the chart's sides, from its top left corner
    y: float


class StageLabel(NamedTuple):
    text: str
    x: float
    y: float


@dataclass(frozen=True)
class Chart:
    """The properties that are strings are SVG paths."""

    time: TimeAxis
    axis: Axis
    points: list[Point]
    course: Course | None

    @classmethod
    def of(
        cls,
        time: TimeAxis,
        axis: Axis,
        lines: Sequence[Line],
        course: Course | None = None,
        label: int | None = None,
    ) -> "Chart":
        """A chart of the lines' measure, or of the share of one `label`."""
        figures = [x.measure if label is None else x.segments[label].share for x in lines]
        points = [
            Point(line, figure, time.place(line.period), 1 - axis.place(figure.value))
            for line, figure in zip(lines, figures, strict=True)
        ]
        return cls(time, axis, points, course)

    @property
    def is_all_thin(self) -> bool:
        return not (self._full or self.course)

    @property
    def trend(self) -> str:
        return line_through({self.time.slot(p.line.period): _at(p.x, p.y) for p in self._full})

    @property
    def dots(self) -> str:
        return _dots(self._full)

    @property
    def thin_dots(self) -> str:
        return _dots([point for point in self.points if point.figure.is_thin])

    @property
    def bands(self) -> str:
        half, place = self.time.step / 2, self.axis.place
        return "".join(
            f"M{_at(x - half, 1 - place(figure.high))}H{SIDE * (x + half):.1f}"
            f"V{SIDE * (1 - place(figure.low)):.0f}H{SIDE * (x - half):.1f}z"
            for _, figure, x, _ in self._full
            if figure.has_interval
        )

    @property
    def stages(self) -> str:
        each = map(self._bar, self.course.stages if self.course else [])
        return "".join(f"M{_at(start, y)}H{SIDE * end:.1f}" for start, end, y in each)

    @property
    def stage_labels(self) -> list[StageLabel]:
        """The figures of the stages that the course is told by."""
        if not (course := self.course):
            return []
        told = [course.start, *([course.turn[0].after] if course.turn else []), course.now]
        return [
            StageLabel(course.breakdown.view.text(stage.value), (start + end) / 2, y)
            for stage, (start, end, y) in zip(told, map(self._bar, told), strict=True)
        ]

    @property
    def _full(self) -> list[Point]:
        return [point for point in self.points if not point.figure.is_thin]

    def _bar(self, stage: Span) -> tuple[float, float, float]:
        time, half = self.time, self.time.step / 2
        y = 1 - self.axis.place(stage.value)
        return time.place(stage.first) - half, time.place(stage.last) + half, y


def axis_for(lines: Sequence[Line], courses: Sequence[Course | None]) -> Axis:
    """An axis for the stages and the full periods. Thin ones count only if they hold most rows."""
    view, figures = lines[0].measure.view, [line.measure for line in lines]
    if np.average([figure.is_thin for figure in figures], weights=[x.rows for x in lines]) > 0.5:
        figures = [Figure(view, figure.value) for figure in figures]
    stages = [Figure(view, stage.value) for course in courses if course for stage in course.stages]
    return Axis.around([*figures, *stages])


def line_through(places: dict[int, str]) -> str:
    """An SVG path through numbered places, which breaks wherever a number is missing."""
    return "".join(f"{'L' if n - 1 in places else 'M'}{place}" for n, place in places.items())


def _dots(points: list[Point]) -> str:
    return "".join(f"M{_at(point.x, point.y)}h.01" for point in points)


def _at(x: float, y: float) -> str:
    return f"{SIDE * x:.1f} {SIDE * y:.0f}"
