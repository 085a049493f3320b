"""Conformal intervals, from a quantifier's errors on groups that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.estimates import Estimate, bounds, sampling_variance, variability

_SMALL, _LARGE, _SAMPLES = 20, 100, 300


@dataclass(eq=False, kw_only=True)
class HeldOutErrors:
    """An error's variance is `variability(share) * (the group's part + row_error / rows)`.

    The group's part is the model's error on a group as a whole, which more rows don't reduce. How
    many standard deviations an interval spans is read from the held-out errors themselves.
    """

    unit: str  # groups, or drawn samples
    independent: int  # how many independent groups they are worth
    estimates: np.ndarray  # shaped (groups, labels)
    truths: np.ndarray
    sizes: np.ndarray
    row_error: np.ndarray | float = 1.0
    # In the same units, how estimates and true shares vary from one sample of rows to another.
    estimate_spread: np.ndarray | float = 1.0
    label_spread: float = 1.0

    def fit(
        self, votes: np.ndarray, truth: np.ndarray, adjust: Callable[[np.ndarray], np.ndarray]
    ) -> Self:
        """Measure what single rows add, on random samples of the held-out rows' votes."""

        def sampled(size: int, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            rng, sample = np.random.default_rng(0), np.arange(size * _SAMPLES) // size
            rows = rng.choice(len(votes), len(sample), p=weights / weights.sum())
            return adjust(group_means(votes[rows], sample)), group_means(truth[rows], sample)

        def spread(shares: np.ndarray) -> np.ndarray:
            return _LARGE * shares.var(axis=0) / variability(shares.mean(axis=0)) + 1 / len(votes)

        estimated, true = sampled(_SMALL, even := np.ones(len(votes)))
        errors = (true - estimated) / np.sqrt(variability(estimated))
        self.row_error = _SMALL * errors.var(axis=0) + 1 / len(votes)
        # A label's estimates spread more where it is common, so each is made so in turn.
        mixes = [even, *(1 + truth / truth.mean(axis=0).clip(1e-9)).T]
        estimates, truths = zip(*(sampled(_LARGE, weights) for weights in mixes), strict=True)
        self.estimate_spread = np.max([*map(spread, estimates)], axis=0)
        self.label_spread = float(spread(truths[0]).max())
        return self

    def supports(self, level: float) -> bool:
        return self.independent > 2 and level <= self.independent / (self.independent + 1)

    def estimate(self, shares: np.ndarray, rows: np.ndarray, level: float) -> Estimate:
        """A group's periods have its part in common, so only sampling tells them apart."""
        errors = (self.truths - self.estimates) / np.sqrt(variability(self.estimates))
        part, without_each = self._groups_part(errors)
        scores = np.abs(errors) / np.sqrt(without_each + self.row_error / self.sizes[:, None])
        reach = np.quantile(scores, min(level * (1 + 1 / self.independent), 1), method="higher")
        margin = reach * np.sqrt(variability(shares) * (part + self.row_error / rows[:, None]))
        low, high = bounds(shares, margin, rows)
        sampling = sampling_variance(shares, rows, self.estimate_spread)
        return Estimate(shares, low, high, sampling, np.zeros((*shares.shape, 0)))

    def _groups_part(self, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From all groups, and from all but each. It is never below its own uncertainty."""
        sizes = self.sizes[:, None]
        excess, weights = errors**2 - self.row_error / sizes, (sizes / (sizes + _SMALL)) ** 2
        total = (weights * excess).sum(axis=0)
        mean = total / weights.sum()
        floor = np.linalg.norm(weights * (excess - mean), axis=0) / weights.sum()
        without_each = (total - weights * excess) / (weights.sum() - weights)
        return np.maximum(mean, floor), np.maximum(without_each, floor)


def no_intervals(shares: np.ndarray) -> Estimate:
    """The whole scale, for want of anything to calibrate on."""
    unknown = np.full_like(shares, np.inf)
    return Estimate(shares, 0 * shares, 0 * shares + 1, unknown, np.zeros((*shares.shape, 0)))
