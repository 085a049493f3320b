"""Conformal intervals, from a quantifier's errors on groups that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.estimates import (
    Estimate,
    correlation_of,
    sampling_variance,
    share_interval,
    variability,
    z_score,
)

_SAMPLES = 300
_SMALL_SAMPLE, _LARGE_SAMPLE = 20, 100  # rows
_FEWEST_GROUPS = 3
_UNKNOWN_VARIANCE = 1e12  # finite, so that a weight of 0 still takes it away


class _Sampled(NamedTuple):
    estimates: np.ndarray
    truths: np.ndarray


class _GroupError(NamedTuple):
    from_all: np.ndarray
    from_the_others: np.ndarray  # for each held-out group


@dataclass(eq=False, kw_only=True)
class HeldOutErrors:
    """An error's variance is `variability(share) * (group_error + row_error / rows)`.

    `group_error` is the model's error on a group as a whole, which more rows don't reduce. How
    many standard deviations an interval spans is read from the held-out errors themselves.
    """

    unit: str  # groups, or drawn samples
    independent: int  # how many independent groups they are worth
    estimates: np.ndarray  # shaped (groups, labels)
    truths: np.ndarray
    sizes: np.ndarray
    row_error: np.ndarray | float = 1.0
    # Scaled like it: how estimates and true shares vary from one sample of rows to another.
    estimate_spread: np.ndarray | float = 1.0
    label_spread: float = 1.0

    def fit(
        self, votes: np.ndarray, truth: np.ndarray, adjust: Callable[[np.ndarray], np.ndarray]
    ) -> Self:
        """Measure what single rows add, on random samples of the held-out rows' votes."""
        floor = 1 / len(votes)

        def sampled(size: int, weights: np.ndarray) -> _Sampled:
            sample = np.repeat(np.arange(_SAMPLES), size)
            rng = np.random.default_rng(0)
            rows = rng.choice(len(votes), len(sample), p=weights / weights.sum())
            estimates = adjust(group_means(votes[rows], sample))
            return _Sampled(estimates, group_means(truth[rows], sample))

        def spread(shares: np.ndarray) -> np.ndarray:
            return _LARGE_SAMPLE * shares.var(axis=0) / variability(shares.mean(axis=0)) + floor

        evenly = np.ones(len(votes))
        small = sampled(_SMALL_SAMPLE, evenly)
        errors = _scaled_errors(small.estimates, small.truths)
        self.row_error = _SMALL_SAMPLE * errors.var(axis=0) + floor

        large = sampled(_LARGE_SAMPLE, evenly)
        self.label_spread = float(spread(large.truths).max())

        # A label's estimates spread more where it is common, so each is made so in turn.
        favouring_each_label = (1 + truth / truth.mean(axis=0).clip(1e-9)).T
        tilted = [sampled(_LARGE_SAMPLE, weights) for weights in favouring_each_label]
        spreads = [spread(each.estimates) for each in [large, *tilted]]
        self.estimate_spread = np.max(spreads, axis=0)
        return self

    def supports(self, level: float) -> bool:
        highest = self.independent / (self.independent + 1)
        return self.independent >= _FEWEST_GROUPS and level <= highest

    def estimate(self, shares: np.ndarray, rows: np.ndarray, level: float) -> Estimate:
        errors = _scaled_errors(self.estimates, self.truths)
        group_error = self._group_error(errors)
        held_out_variance = group_error.from_the_others + self.row_error / self.sizes[:, None]
        standardised = errors / np.sqrt(held_out_variance)
        conformal_level = min(level * (1 + 1 / self.independent), 1)
        reach = np.quantile(np.abs(standardised), conformal_level, method="higher")

        variance = variability(shares) * (group_error.from_all + self.row_error / rows[:, None])
        margin = reach * np.sqrt(variance)
        interval = share_interval(shares, margin, rows)
        return Estimate(
            level=level,
            shares=shares,
            low=interval.low,
            high=interval.high,
            own_variance=(margin / z_score(level)) ** 2,
            own_correlation=correlation_of(standardised.T @ standardised),
            shared_error=_no_causes(shares),
            sampling_variance=sampling_variance(shares, rows, self.estimate_spread),
            periods_share_own_error=True,
        )

    def _group_error(self, errors: np.ndarray) -> _GroupError:
        """A weighted mean of what rows don't explain. It is never below its own standard error."""
        sizes = self.sizes[:, None]
        excess = errors**2 - self.row_error / sizes
        weights = (sizes / (sizes + _SMALL_SAMPLE)) ** 2
        total = (weights * excess).sum(axis=0)
        mean = total / weights.sum()
        without_each = (total - weights * excess) / (weights.sum() - weights)
        standard_error = np.linalg.norm(weights * (excess - mean), axis=0) / weights.sum()
        return _GroupError(
            from_all=np.maximum(mean, standard_error),
            from_the_others=np.maximum(without_each, standard_error),
        )


def groups_needed(level: float) -> int:
    """The fewest independent groups that support this level."""
    return max(int(np.ceil(level / (1 - level) - 1e-9)), _FEWEST_GROUPS)


def whole_scale(shares: np.ndarray, level: float) -> Estimate:
    """The intervals where there is nothing to calibrate on."""
    unknown = np.full_like(shares, _UNKNOWN_VARIANCE)
    return Estimate(
        level=level,
        shares=shares,
        low=np.zeros_like(shares),
        high=np.ones_like(shares),
        own_variance=unknown,
        own_correlation=np.eye(shares.shape[1]),
        shared_error=_no_causes(shares),
        sampling_variance=unknown,
        periods_share_own_error=False,
    )


def _scaled_errors(estimates: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return (truths - estimates) / np.sqrt(variability(estimates))


def _no_causes(shares: np.ndarray) -> np.ndarray:
    return np.zeros((*shares.shape, 0))
