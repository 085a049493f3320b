"""Conformal intervals, from an estimator's errors on one kind of held-out sample."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentiquant.inference.estimate import (
    Estimate,
    correlation_of,
    no_shared_error,
    variability,
    z_score,
)
from sentiquant.quantify.samples import reliability

_FEWEST_GROUPS = 3
_UNKNOWN_VARIANCE = 1e12  # finite, so that a weight of 0 still takes it away


class _GroupError(NamedTuple):
    from_all: np.ndarray
    from_the_others: np.ndarray  # for each held-out group


@dataclass(eq=False, kw_only=True)
class HeldOutErrors:
    """An error's variance is `variability(share) * (group_error + row_error / rows)`.

    `group_error` is the model's error on a group as a whole, which more rows don't reduce. How
    many standard deviations an interval spans is read from the held-out errors themselves.
    """

    unit: str  # groups, similar texts, or drawn samples
    independent: int  # how many independent groups they are worth
    estimates: np.ndarray  # shaped (groups, labels)
    truths: np.ndarray
    sizes: np.ndarray
    row_error: np.ndarray | float = 1.0
    # Models of the first release stored these. An audit of such a model reads `label_spread`.
    estimate_spread: np.ndarray | float = 1.0
    label_spread: float = 1.0

    @property
    def unseen_labels(self) -> np.ndarray:
        return self.truths.sum(axis=0) == 0

    @property
    def correlation(self) -> np.ndarray:
        """Between the labels' errors."""
        standardised = self._standardised()
        return correlation_of(standardised.T @ standardised)

    def margin(
        self,
        shares: np.ndarray,
        inverse_rows: np.ndarray,
        level: float,
        further_variance: np.ndarray | float = 0.0,
    ) -> np.ndarray:
        errors = np.abs(self._standardised())
        if self.independent >= groups_needed(level):
            conformal_level = min(level * (1 + 1 / self.independent), 1)
            reach = np.quantile(errors, conformal_level, method="higher")
        else:
            reach = max(np.quantile(errors, level), z_score(level))
        scaled = self._group_error().from_all + self.row_error * inverse_rows[:, None]
        return reach * np.sqrt(variability(shares) * scaled + further_variance)

    def _standardised(self) -> np.ndarray:
        variance = self._group_error().from_the_others + self.row_error / self.sizes[:, None]
        return scaled_errors(self.estimates, self.truths) / np.sqrt(variance)

    def _group_error(self) -> _GroupError:
        """A weighted mean of what rows don't explain. It is never below its own standard error."""
        sizes = self.sizes[:, None]
        excess = scaled_errors(self.estimates, self.truths) ** 2 - self.row_error / sizes
        weights = reliability(sizes)
        total = (weights * excess).sum(axis=0)
        mean = total / weights.sum()
        without_each = (total - weights * excess) / (weights.sum() - weights)
        standard_error = np.linalg.norm(weights * (excess - mean), axis=0) / weights.sum()
        return _GroupError(
            from_all=np.maximum(mean, standard_error),
            from_the_others=np.maximum(without_each, standard_error),
        )


def scaled_errors(estimates: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return (truths - estimates) / np.sqrt(variability(estimates))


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
        offset=np.zeros_like(shares),
        own_variance=unknown,
        own_correlation=np.eye(shares.shape[1]),
        shared_error=no_shared_error(shares),
        sampling_variance=unknown,
    )
