"""Spans: runs of a series' periods, each with one figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.margins import of_the_answers
from sentiquant.analysis.answers.result import Breakdown, Result, is_thin
from sentiquant.analysis.scan.totals import Totals
from sentiquant.inference.estimate import Estimate, Interval, z_score
from sentiquant.inference.evidence import Evidence

LEAST_MOVE = 0.01  # of a figure's range; a smaller one isn't worth telling, however sure it is
_SPAN = " span"  # no group column can have this name, as those are stripped


class Span(NamedTuple):
    lines: np.ndarray  # its periods' positions in their breakdown
    first: str  # the keys of its first and its last period
    last: str
    value: float
    low: float
    high: float
    rows: int
    weight: float
    is_thin: bool


@dataclass(frozen=True)
class Spans:
    """Spans of one breakdown that share no period. They are known by their positions in `lines`.

    A span's figure is the mean of its periods' figures, by their weights. An audit would give the
    pooled rows another figure, which the periods in a chart or a table would then contradict.
    """

    result: Result
    breakdown: Breakdown
    lines: list[np.ndarray]

    def __getitem__(self, number: int) -> Span:
        lines, sizes = self.lines[number], self._evidence.sizes
        value, low, high = (float(each[number]) for each in self._intervals)
        return Span(
            lines,
            first=self._periods[lines[0]],
            last=self._periods[lines[-1]],
            value=value,
            low=low,
            high=high,
            rows=round(sizes.rows[number]),
            weight=sizes.weight[number],
            is_thin=bool(self._is_thin[number]),
        )

    @cached_property
    def values(self) -> np.ndarray:
        values, weights = self.breakdown.intervals.value, self.breakdown.weights
        means = [
            values[own[0]] if len(own) == 1 else values[own] @ weights[own] / weights[own].sum()
            for own in self.lines
        ]
        return np.array(means)

    def strength(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """How far the answers moved between each two spans, in standard errors."""
        return np.abs(self._answers.shares[later, -1] - self._answers.shares[earlier, -1]) / (
            self._standard_error(earlier, later)
        )

    def differ(self, earlier: np.ndarray, later: np.ndarray, comparisons: int) -> np.ndarray:
        """Whether a change between each two spans is worth telling.

        The answers, or an audit, must show it. So must the figures that a reader will see, which an
        audit may have drawn together.
        """
        view = self.breakdown.view
        moved = (self.values[later] - self.values[earlier]) / np.ptp(view.ends)
        by_chance = z_score(self.result.level) * self._standard_error(earlier, later)
        could_be_told = np.abs(moved) >= np.maximum(by_chance, LEAST_MOVE)
        could_be_told &= ~self._is_thin[earlier] & ~self._is_thin[later]

        def shown_by(estimate: Estimate) -> np.ndarray:
            apart = estimate.difference(view.ends, later, earlier, comparisons)
            return could_be_told & apart.excludes_zero & (apart.value * moved > 0)

        is_shown = shown_by(self._answers)
        if self.breakdown.estimate.rests_on_labels and (could_be_told & ~is_shown).any():
            is_shown |= shown_by(self._estimate)
        return is_shown

    def _standard_error(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.sqrt(self._variance[first] + self._variance[second])

    @cached_property
    def _variance(self) -> np.ndarray:
        assert self._answers.chance
        return self._answers.chance.variance[:, -1].clip(np.finfo(float).eps)

    @cached_property
    def _totals(self) -> Totals:
        """A line for each span, and then for the rest of each series, as an audit needs it all."""
        breakdown = self.breakdown
        numbers = len(self.lines) + breakdown.series
        for number, own in enumerate(self.lines):
            numbers[own] = number
        totals = breakdown.totals[breakdown.estimated]
        return totals.with_key(_SPAN, numbers).merged([_SPAN], sort=True)

    @cached_property
    def _evidence(self) -> Evidence:
        return self.result.evidence(self.breakdown.view, self._totals)

    @cached_property
    def _answers(self) -> Estimate:
        return of_the_answers(self._evidence, self.result.level)

    @cached_property
    def _estimate(self) -> Estimate:
        found = self.result.estimate(self._totals)
        return self.result.in_view(self.breakdown.view, found, self._evidence)

    @cached_property
    def _intervals(self) -> Interval:
        """The interval is that of the pooled rows. A lone period keeps its own."""
        view, own = self.breakdown.view, self.breakdown.intervals
        first = np.array([lines[0] for lines in self.lines])
        is_alone = np.array([len(lines) == 1 for lines in self.lines])
        low, high = (
            np.where(is_alone, of_periods[first], view.values(pooled)[: len(first)])
            for of_periods, pooled in [
                (own.low, self._estimate.low),
                (own.high, self._estimate.high),
            ]
        )
        return Interval(self.values, np.minimum(low, self.values), np.maximum(high, self.values))

    @cached_property
    def _is_thin(self) -> np.ndarray:
        return is_thin(self._evidence.units_in_the_file)

    @cached_property
    def _periods(self) -> pd.api.extensions.ExtensionArray:
        return self.breakdown.keys.iloc[:, -1].array
