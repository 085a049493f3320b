"""The course of a series: where it started, its main turn, and where it is now."""

from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import FEW_ROWS, Breakdown, Result
from sentiquant.analysis.answers.spans import Span, Spans
from sentiquant.analysis.answers.stages import (
    find_stages,
    periods_from,
    possible_cuts,
    trimmed,
)
from sentiquant.analysis.scan.grouping import series_name
from sentiquant.inference.shapes import Series

_LEAST_TURN = 0.25  # of the series' range, by which a turn goes beyond both its ends
_NEARLY = 0.5


class Step(NamedTuple):
    """When a step came, by the periods' keys: after one, and by another."""

    after: str
    by: str
    is_alone: bool  # or else it is the largest of several


class Leg(NamedTuple):
    """A clear rise or fall from one stage to a later one."""

    before: Span
    after: Span
    is_gradual: bool
    step: Step | None  # unless a line fits as well

    @property
    def change(self) -> float:
        return self.after.value - self.before.value

    @property
    def direction(self) -> str:
        return "up" if self.change > 0 else "down"


@dataclass(frozen=True)
class Course:
    breakdown: Breakdown
    stages: list[Span]  # a gradual course has only its two ends
    whole: Leg | None  # from the start to now, if those differ
    turn: tuple[Leg, Leg] | None  # to a high or a low, and back from it
    latest: Leg  # into the last stage
    strength: float  # of its clearest step or trend, in standard errors

    @property
    def start(self) -> Span:
        return self.stages[0]

    @property
    def now(self) -> Span:
        return self.stages[-1]

    @property
    def main(self) -> Leg:
        """The change to explain. Of a dip that is the fall, unless the rise is far larger."""
        if not self.turn:
            return self.whole or self.latest
        there, back = self.turn
        return there if abs(there.change) >= _NEARLY * abs(back.change) else back

    @property
    def late_turn(self) -> Leg | None:
        """The latest step, if it goes against the way that the course is told to end."""
        last = self.turn[1] if self.turn else self.main
        return self.latest if self.latest.direction != last.direction else None

    @property
    def marked_stages(self) -> list[tuple[Span, str]]:
        """Each stage, and whether it is `up` or `down` from the one before."""
        marks = ["up" if b.value > a.value else "down" for a, b in pairwise(self.stages)]
        return list(zip(self.stages, ["", *marks], strict=True))

    @property
    def is_at_a_record(self) -> bool:
        """Whether no earlier period that isn't thin went as far as the last stage has."""
        breakdown, way = self.breakdown, np.sign(self.latest.change)
        earlier = np.arange(self.start.lines[0], self.now.lines[0])
        values = [*breakdown.intervals.value[earlier[~breakdown.is_thin[earlier]]]]
        values += [stage.value for stage in self.stages[:-1]]
        return len(self.stages) > 2 and all(way * (self.now.value - each) > 0 for each in values)

    @property
    def group(self) -> pd.DataFrame:
        """The group's keys, in one line. All rows have no columns."""
        return self.breakdown.keys.iloc[self.start.lines[:1], :-1]

    @property
    def group_name(self) -> str | None:
        return series_name(self.breakdown.keys.iloc[self.start.lines[:1]])


def overall_course(result: Result) -> Course | None:
    return next(iter(_courses(result, by_group=False)), None)


def group_courses(result: Result) -> list[Course]:
    """The courses of the groups that changed, the clearest first."""
    found = _courses(result, by_group=True) if result.group_columns else []
    return sorted(found, key=lambda course: -course.strength)


def _courses(result: Result, *, by_group: bool) -> list[Course]:
    if not result.period_column:
        return []
    breakdown = result.breakdown(result.views.measure, by_group=by_group)
    if not (stages := find_stages(result, breakdown)):
        return []
    ends = [_ends_if_gradual(breakdown, own) for own in stages]
    told = [own_ends or own for own_ends, own in zip(ends, stages, strict=True)]
    spans = Spans(result, breakdown, [lines for own in told for lines in own])
    series = [range(*each) for each in pairwise(np.cumsum([0, *map(len, told)]))]

    # All series are tested at once, as each test costs as much as the whole breakdown.
    pairs = [pair for own in series for pair in pairwise(_there_and_back(spans, own))]
    pairs += [(own[0], own[-1]) for own in series]
    earlier, later = np.transpose(pairs)
    clear = set(compress(pairs, spans.differ(earlier, later, possible_cuts(breakdown))))
    courses = (_course(spans, own, clear, bool(x)) for own, x in zip(series, ends, strict=True))
    return list(filter(None, courses))


def _course(
    spans: Spans, stages: range, clear: set[tuple[int, int]], is_gradual: bool
) -> Course | None:
    """`clear` has those pairs of its first stage, its turn and its last stage that differ."""
    first, last = stages[0], stages[-1]
    whole = _leg(spans, first, last, is_gradual) if (first, last) in clear else None
    if is_gradual and not whole:
        return None
    legs, turn = list(pairwise(_there_and_back(spans, stages))), None
    if legs and set(legs) <= clear:
        turn = _leg(spans, *legs[0]), _leg(spans, *legs[1])

    # A brief change shows best between two stages, and a slow one between two halves.
    periods = periods_from(spans.lines[first], spans.lines[last])
    steps = spans.strength(np.array(stages[:-1]), np.array(stages[1:]))
    strength = max(*steps, Series.of(spans.breakdown.evidence, periods).strength())
    latest = _leg(spans, last - 1, last, is_gradual)
    return Course(spans.breakdown, [spans[n] for n in stages], whole, turn, latest, strength)


def _ends_if_gradual(breakdown: Breakdown, stages: list[np.ndarray]) -> list[np.ndarray]:
    series = Series.of(breakdown.evidence, np.concatenate(stages))
    if not series.is_gradual([own[0] for own in stages[1:]]):
        return []
    periods = periods_from(stages[0], stages[-1])
    units = breakdown.evidence.units_in_the_file[periods]
    until_full = (1 + int(np.searchsorted(x.cumsum(), FEW_ROWS)) for x in (units, units[::-1]))
    first, last = (max(series.end_width(), count) for count in until_full)
    if first + last > len(periods):
        return []
    return [trimmed(breakdown, end) for end in (periods[:first], periods[-last:])]


def _there_and_back(spans: Spans, stages: range) -> list[int]:
    """The first stage, the one that goes furthest beyond both ends, and the last; or none."""
    values = spans.values[stages]
    ends = values[[0, -1]]
    beyond = np.maximum(values - ends.max(), ends.min() - values)
    is_far = beyond.max() > _LEAST_TURN * np.ptp(values)
    return [stages[0], stages[beyond.argmax()], stages[-1]] if is_far else []


def _leg(spans: Spans, first: int, last: int, is_gradual: bool = False) -> Leg:
    step = None if is_gradual else _largest_step(spans, first, last)
    return Leg(spans[first], spans[last], is_gradual, step)


def _largest_step(spans: Spans, first: int, last: int) -> Step | None:
    """Its dates take in the largest step, and every cut that could be the best for a single one."""
    evidence, stages = spans.breakdown.evidence, spans.lines[first : last + 1]
    if not Series.of(evidence, np.concatenate(stages)).has_steps([own[0] for own in stages[1:]]):
        return None
    steps = np.diff(spans.values[first : last + 1])
    largest = int(np.argmax(steps * steps.sum()))
    cuts = Series.of(evidence, periods_from(stages[0], stages[-1])).plausible_cuts()
    earliest = min(cuts[0], stages[largest + 1][0])
    latest = max(cuts[-1], stages[largest][-1] + 1)
    keys = spans.breakdown.keys.iloc[:, -1]
    return Step(keys.iloc[earliest - 1], keys.iloc[latest], is_alone=len(steps) == 1)
