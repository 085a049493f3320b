"""Estimated shares with their uncertainty.

A score on a range counts as shares of the range's two ends, so a mean needs no code of its own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from sentiquant.errors import InputError
from sentiquant.scales import OrderedScale, Scale

LEVEL, WIDTH = 0.9, 0.1
_TABLES_A_REPORT = 2  # by period, and by group and period
_RAREST = 0.03  # a label that is estimated at 0 can still be wrong


@dataclass(frozen=True)
class Estimate:
    """Each array is shaped (groups, labels); `shared_error` has a further axis of causes."""

    shares: np.ndarray
    low: np.ndarray
    high: np.ndarray
    own_variance: np.ndarray  # as an estimate for the population that a group's rows came from
    shared_error: np.ndarray  # how far each error that groups have in common moves the estimate


def checked_level(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"--level is a number between 0 and 1, such as 0.9, not {level:g}.")
    return level


def as_shares(scale: Scale, y: np.ndarray) -> np.ndarray:
    if isinstance(scale, OrderedScale):
        return np.eye(len(scale))[y]
    return (1 + np.outer(scale.targets(y), [-1, 1])) / 2


def variability(shares: np.ndarray) -> np.ndarray:
    """Errors are largest where a share is near a half."""
    return (shares + _RAREST) * (1 - shares + _RAREST)


def sampling_variance(
    shares: np.ndarray, rows: np.ndarray, spread: np.ndarray | float
) -> np.ndarray:
    """With one more row's worth, lest a few rows look certain."""
    return (spread * variability(shares) + 1 / rows[:, None]) / rows[:, None]


def bounds(shares: np.ndarray, margin: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """At least one row either way, which leaves a lone row's interval the whole scale."""
    margin = np.maximum(margin, 1 / rows.clip(1)[:, None])
    return [(shares + side * margin).clip(0, 1) for side in (-1, 1)]


def changes(estimate: Estimate, before: np.ndarray, after: np.ndarray, level: float) -> np.ndarray:
    """For these pairs of groups, 1 or -1 where a share rose or fell beyond doubt, and else 0.

    If no share changed, a report has no mark with a probability of at least `level` (Bonferroni).
    """
    step = estimate.shares[after] - estimate.shares[before]
    unshared = estimate.shared_error[after] - estimate.shared_error[before]
    variance = estimate.own_variance[[before, after]].sum(axis=0) + (unshared**2).sum(axis=2)
    tests = len(step) if step.shape[1] == 2 else step.size  # two shares move as one
    threshold = ndtri(1 - (1 - level) / (2 * _TABLES_A_REPORT * max(tests, 1)))
    return np.sign(step).astype(int) * (np.abs(step) > threshold * np.sqrt(variance))
