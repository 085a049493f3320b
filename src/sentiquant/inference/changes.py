"""Steps and trends in series of periods. docs/reference/intervals.md describes the tests.

They are made on the model's mean probabilities. Those need no correction and no audit: if nothing
changed, they didn't either.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sentiquant.inference.estimate import Estimate, sampling_variance, variability
from sentiquant.inference.evidence import Evidence
from sentiquant.inference.repeats import Repeats

# How the chance of a false mark is shared out: among the kinds of test, and within each.
_FOR_LASTING, _FOR_BRIEF, _FOR_TRENDS = 0.5, 0.25, 0.25
_FOR_THE_MEAN_RANK = 2 / 3  # the labels get the rest
_WIDTH_FACTOR = 4  # brief changes are looked for over 1, 4, 16 and more periods
_LABEL_Z = 2  # once a change is found, the labels that moved this far are named
_POWER = 0.8
_TINY = 1e-12


class Changes(NamedTuple):
    """The marks of change, shaped (periods, labels): 1 for a rise, -1 for a fall, and else 0."""

    marks: np.ndarray  # in the first period after each change
    detectable: np.ndarray | None  # for each label, a lasting step that a typical series shows


def find_changes(
    evidence: Evidence, estimate: Estimate, series: np.ndarray, false_alarms: float
) -> Changes:
    """`series` numbers the runs of periods. Where nothing changed, `false_alarms` is the most that
    the chance of any mark can be (Bonferroni).

    Each series is cut at its clearest change, and the parts are searched in turn.
    """
    marks = np.zeros(estimate.shares.shape, dtype=int)
    if len(np.unique(series)) == len(series):
        return Changes(marks, None)
    finder = _ChangeFinder(evidence, estimate, series, false_alarms)
    starts = np.diff(series, prepend=-1) != 0
    searched = np.ones(len(series), dtype=bool)
    while searched.any():
        part = np.cumsum(starts) - 1
        found = finder.clearest(part, np.flatnonzero(searched & ~starts))
        marks[found.at] = found.directions
        starts[found.at] = True
        searched = np.isin(part, part[found.at])
    return Changes(marks, finder.detectable())


class _Cuts(NamedTuple):
    at: np.ndarray
    directions: np.ndarray


class _Contrast(NamedTuple):
    """A test's result at each place where a series could be cut."""

    z: np.ndarray  # of each column
    strength: np.ndarray  # the largest of those that pass their limits, or 0
    shares_moved: np.ndarray


class _ChangeFinder:
    def __init__(
        self, evidence: Evidence, estimate: Estimate, series: np.ndarray, false_alarms: float
    ) -> None:
        # A period counts by its effective rows, so one that is mostly copies sways no other.
        self._series, self._shares, self._rows = series, estimate.shares, evidence.effective_units
        self._weights = evidence.sums.rows[:, None]  # by which the shares are reported
        self._labels = estimate.shares.shape[1]
        self._false_alarms = false_alarms
        self._label_variance = estimate.label_spread * variability(estimate.shares)
        self._lengths = np.bincount(series)
        self._cuts = (self._lengths - 1).sum()
        powers = np.arange(math.ceil(math.log(self._lengths.max() / 2, _WIDTH_FACTOR)))
        self._widths = _WIDTH_FACTOR**powers

        rows, scale = self._rows[:, None], self._rows / evidence.sums.rows
        self._totals, series_rows = rows * evidence.means, _sums(rows, series)
        series_mean = (_sums(self._totals, series) / series_rows)[series]
        deviations = scale[:, None] ** 2 * evidence.deviations(series_mean)
        self._unit_variance = _sums(deviations, series) / series_rows
        among_rows = evidence.row_variance + (evidence.means - series_mean) ** 2
        self._row_variance = _sums(rows * among_rows, series) / series_rows
        self._repeats = Repeats(evidence, series, scale, series_mean)
        # Use a period's own spread if it is larger, so that odd rows don't pass for a change.
        variances = np.maximum(deviations, rows * self._unit_variance[series])
        self._variances = (variances - self._repeats.within_periods).clip(0)

        self._audited = estimate.rests_on_labels
        if self._audited:  # an audit may show what the model can't see
            chance = sampling_variance(estimate.shares, self._rows, estimate.label_spread)
            self._variances = np.hstack(
                [self._variances, rows**2 * (estimate.own_variance + chance)]
            )
            self._totals = np.hstack([self._totals, rows * estimate.shares])
            self._repeats.add_unseen(self._label_variance)

    def clearest(self, part: np.ndarray, cuts: np.ndarray) -> _Cuts:
        """The clearest change in each part, if it has one."""
        first = np.searchsorted(part, part[cuts])
        end = np.searchsorted(part, part[cuts], side="right")
        lasting = self._step(first, cuts, end, _FOR_LASTING)
        brief = [
            self._step(
                np.maximum(first, cuts - width),
                cuts,
                np.minimum(end, cuts + width),
                _FOR_BRIEF / len(self._widths),
            )
            for width in self._widths
        ]

        # A trend is marked where a step would fit it best.
        step_fit = np.abs(lasting.z).max(axis=1)
        is_best_step = np.isin(np.arange(len(cuts)), _largest_in_each(step_fit, part[cuts]))
        trend = self._trend(part, part[cuts])
        trend = trend._replace(strength=trend.strength * (is_best_step & (end - first > 2)))

        # Each field gets a first axis for the kinds of test.
        tests = _Contrast(*map(np.stack, zip(lasting, *brief, trend, strict=True)))
        strongest = tests.strength.max(axis=0)
        chosen = _largest_in_each(strongest, part[cuts])
        chosen = chosen[strongest[chosen] > 0]
        test = tests.strength[:, chosen].argmax(axis=0)
        return _Cuts(
            at=cuts[chosen],
            directions=self._directions(tests.z[test, chosen], tests.shares_moved[test, chosen]),
        )

    def detectable(self) -> np.ndarray:
        """The smallest step in one share that would be found halfway through the median series.

        A calibrated probability follows its share by the ratio of their variances.
        """
        rows = _sums(self._rows[:, None], self._series)
        label_variance = _sums(self._rows[:, None] * self._label_variance, self._series)
        row_variance = self._row_variance[:, : self._labels].clip(_TINY)
        of_the_answers = 2 * np.sqrt(self._unit_variance[:, : self._labels].clip(_TINY) / rows)
        standard_error = of_the_answers * label_variance / rows / row_variance
        limit = self._limits(_FOR_LASTING / self._cuts)[0]
        return (limit + ndtri(_POWER)) * np.median(standard_error[self._lengths > 1], axis=0)

    def _step(
        self, first: np.ndarray, cut: np.ndarray, end: np.ndarray, allowance: float
    ) -> _Contrast:
        """The periods from each cut to its end, against those from its first."""

        def both_sides(values: np.ndarray) -> np.ndarray:
            running = np.cumsum(np.vstack([np.zeros_like(values[:1]), values]), axis=0)
            return np.stack([running[cut] - running[first], running[end] - running[cut]])

        rows = both_sides(self._rows[:, None])
        before, after = both_sides(self._totals) / rows
        variance = (both_sides(self._variances) / rows**2).sum(axis=0)
        variance += self._repeats.variance(lambda each: np.subtract(*both_sides(each) / rows))
        weights = self._weights
        shares_before, shares_after = both_sides(weights * self._shares) / both_sides(weights)
        return self._contrast(
            after - before, variance, shares_after - shares_before, allowance / self._cuts
        )

    def _trend(self, part: np.ndarray, asked: np.ndarray) -> _Contrast:
        """The slope of a straight line through each of the parts that are asked for."""

        def from_the_middle(rows: np.ndarray) -> np.ndarray:
            time = np.arange(len(part))[:, None]
            return time - (_sums(rows * time, part) / _sums(rows, part))[part]

        time, weights = from_the_middle(self._rows[:, None]), self._weights
        slope = _sums(time * self._totals, part)[asked]
        variance = _sums(time**2 * self._variances, part)
        variance = (variance + self._repeats.variance(lambda each: _sums(time * each, part)))[asked]
        shares_moved = _sums(from_the_middle(weights) * weights * self._shares, part)[asked]
        return self._contrast(
            slope, variance, shares_moved, _FOR_TRENDS / (self._lengths > 1).sum()
        )

    def _contrast(
        self, moved: np.ndarray, variance: np.ndarray, shares_moved: np.ndarray, allowance: float
    ) -> _Contrast:
        z = moved / np.sqrt(variance.clip(_TINY))
        passing = np.abs(z) * (np.abs(z) > self._limits(allowance))
        return _Contrast(z, passing.max(axis=1), shares_moved)

    def _limits(self, allowance: float) -> np.ndarray:
        """The z that each column must pass, given a test's share of the false alarms."""
        chances = np.full(self._totals.shape[1], allowance * self._false_alarms)
        if self._labels > 2:  # two shares move as one with the mean rank
            is_mean_rank = np.arange(len(chances)) == self._labels
            for_a_label = (1 - _FOR_THE_MEAN_RANK) / self._labels
            chances *= np.where(is_mean_rank, _FOR_THE_MEAN_RANK, for_a_label)
        return -ndtri(chances / 2)

    def _directions(self, z: np.ndarray, shares_moved: np.ndarray) -> np.ndarray:
        """The direction of each label whose estimated share moved the same way as its evidence."""
        direction = np.sign(shares_moved)
        support = direction * z[:, : self._labels]
        if self._audited:
            support = np.maximum(support, direction * z[:, -self._labels :])
        return (direction * (support > _LABEL_Z)).astype(int)


def _sums(values: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The sums within each run of equal numbers."""
    return np.add.reduceat(values, np.flatnonzero(np.diff(runs, prepend=-1)), axis=0)


def _largest_in_each(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return pd.Series(values).groupby(groups).idxmax().to_numpy(int)
