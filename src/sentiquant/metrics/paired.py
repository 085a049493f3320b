"""Intervals for several scorers on the same weighted rows, from the same redrawn texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy

from sentiquant.metrics.base import Metric
from sentiquant.metrics.bootstrap import DRAWS, LEVEL, redrawn_totals
from sentiquant.metrics.rows import tally_rows
from sentiquant.scales import Scale

FEWEST_TEXTS = 10  # fewer can't be redrawn
_MOST_UNITS = 1000  # more texts are pooled at random, which keeps the variance of every total
_SEED = 0


class Bounded(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def within(self, least: float, most: float) -> "Bounded":
        return Bounded(self.value, self.low.clip(least, most), self.high.clip(least, most))


def pooled_units(keys: np.ndarray) -> np.ndarray:
    """Number the units to redraw. `keys` are hashes, which are equal for rows that go together."""
    units, distinct = pd.factorize(keys)
    return units if len(distinct) <= _MOST_UNITS else pd.factorize(keys % _MOST_UNITS)[0]


@dataclass(frozen=True)
class Redrawn:
    """Totals of tallies, whose first axis is the scorers."""

    observed: np.ndarray
    draws: np.ndarray  # the same, after an axis for the draws
    doubted: np.ndarray  # the draws, with an allowance for errors that no row happened to show
    effective_units: float  # Kish's

    @classmethod
    def of(cls, by_unit: np.ndarray, sizes: np.ndarray, unseen: np.ndarray | float = 0) -> Self:
        """`by_unit` is shaped (units, scorers, ...), and `sizes` are the units' weights."""
        draws = redrawn_totals(by_unit, _SEED)
        if len(by_unit) < FEWEST_TEXTS:
            draws = np.broadcast_to(by_unit.sum(axis=0), draws.shape)
        effective = sizes.sum() ** 2 / (sizes**2).sum() if len(sizes) >= FEWEST_TEXTS else np.nan
        return cls(by_unit.sum(axis=0), draws, draws + unseen, effective)

    @classmethod
    def of_answers(cls, scale: Scale, rows: pd.DataFrame, answers: Sequence[np.ndarray]) -> Self:
        """`rows` have `y`, `weight`, and the hashes `text` and `unit`. NaN skips an answer."""
        y, weights = rows["y"].to_numpy(), rows["weight"].to_numpy()
        units = pooled_units(rows["unit"].to_numpy())
        by_unit = []
        for each in answers:
            given = ~np.isnan(each)
            labels = np.where(given, each, y).astype(y.dtype)
            tallies = tally_rows(scale, y, labels, rows["text"], units, weights * given)
            by_unit.append(tallies.by_unit)
        unseen = _random_answers(scale, y, weights, len(answers))
        return cls.of(np.stack(by_unit, axis=1), np.bincount(units, weights), unseen)

    def interval(self, figure: Callable[[np.ndarray], np.ndarray], claims: int = 1) -> Bounded:
        """Percentile intervals, so many `claims` of which hold all at once (Bonferroni)."""
        tail = (1 - LEVEL) / 2 / claims
        value = figure(self.observed)
        draws = np.stack([figure(self.draws), figure(self.doubted)])
        # The draws are too few to show a far tail, so its distance is scaled as a normal one's.
        low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=1)
        stretch = self._t(tail) / scipy.stats.norm.isf((1 - LEVEL) / 2)
        below, above = (value - low.min(axis=0)).clip(0), (high.max(axis=0) - value).clip(0)
        return Bounded(value, value - stretch * below, value + stretch * above)

    def gaps(self, metric: Metric) -> Bounded:
        """How far each scorer is behind the first.

        The intervals hold for all pairs at once, as in Tukey's test, so also for the pairs of
        whichever scorer came first.
        """
        merit, draws = (metric.sign * metric.of(each) for each in (self.observed, self.doubted))
        first = merit.argmax()
        differences = draws[:, :, None] - draws[:, None, :]
        errors = differences.std(axis=0)
        strays = np.abs(differences - differences.mean(axis=0)) / errors.clip(1e-12)
        z = np.quantile(strays.max(axis=(1, 2)), LEVEL)
        margin = errors[first] * self._t(scipy.stats.norm.sf(z))
        gap = merit[first] - merit
        return Bounded(gap, gap - margin, gap + margin)

    def _t(self, tail: float) -> float:
        """Student's quantile, as a variance from few units is itself uncertain."""
        return scipy.stats.t.isf(tail, np.maximum(self.effective_units - 1, 1))


def _random_answers(scale: Scale, y: np.ndarray, weights: np.ndarray, scorers: int) -> np.ndarray:
    """For each draw, the tallies of one more row, which each scorer answers at random.

    A bootstrap alone would be sure of a scorer that made no mistake in thirty rows.
    """
    rng = np.random.default_rng(_SEED)
    rows = rng.choice(len(y), DRAWS, p=weights / weights.sum())
    times = weights[rows] * rng.exponential(size=DRAWS)
    shape = (scorers, DRAWS)
    guesses: np.ndarray
    if scale.ordered:
        guesses = rng.integers(len(scale), size=shape)
    else:
        guesses = rng.uniform(scale.low, scale.high, shape)
    draws = np.arange(DRAWS)
    tallies = [tally_rows(scale, y[rows], each, None, draws, times).by_unit for each in guesses]
    return np.stack(tallies, axis=1)
