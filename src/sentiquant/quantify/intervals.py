"""Conformal intervals, from a quantifier's errors on groups that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.estimates import Estimate, bounds, sampling_variance, variability

_SMALL, _LARGE, _SAMPLES = 20, 200, 300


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
    row_spread: float = 1.0  # likewise, how an estimate varies from sample to sample

    def fit(
        self, votes: np.ndarray, truth: np.ndarray, adjust: Callable[[np.ndarray], np.ndarray]
    ) -> Self:
        """Measure what single rows add, on random samples of the held-out rows' votes."""

        def sampled(size: int) -> tuple[np.ndarray, np.ndarray]:
            rows = np.random.default_rng(0).integers(len(votes), size=size * _SAMPLES)
            sample = np.arange(len(rows)) // size
            return adjust(group_means(votes[rows], sample)), group_means(truth[rows], sample)

        estimated, true = sampled(_SMALL)
        errors = (true - estimated) / np.sqrt(variability(estimated))
        self.row_error = _SMALL * errors.var(axis=0) + 1 / len(votes)
        # The larger of the two, since a quantifier's own spread grows as a rare label gets common.
        spreads = [each.var(axis=0) / variability(each.mean(axis=0)) for each in sampled(_LARGE)]
        self.row_spread = _LARGE * np.max(spreads)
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
        sampling = self.row_spread * sampling_variance(shares, rows)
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
