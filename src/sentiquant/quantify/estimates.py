"""Estimated shares, with their intervals and the covariance of their errors."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from sentiquant.errors import InputError

LEVEL = 0.9  # how often an interval should hold
WIDTH = 0.1  # of the intervals that an audit counts further labels for
_RAREST = 0.03  # a label that is estimated at 0 can still be wrong
_TINY = 1e-12


class Interval(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A group's error has a part of its own, and a part from causes that all groups share.

    The covariance of all shares is kept in those parts, so it grows with the groups and not with
    their pairs. Arrays are shaped (groups, labels) unless they say otherwise.
    """

    level: float
    shares: np.ndarray
    low: np.ndarray
    high: np.ndarray
    offset: np.ndarray  # of the middle of each interval from its share
    own_variance: np.ndarray
    own_correlation: np.ndarray  # (groups, labels, labels), or one (labels, labels) for all
    shared_error: np.ndarray  # (groups, labels, causes): the effect of each independent cause
    sampling_variance: np.ndarray  # further, if a group's rows are taken as a sample
    label_spread: float = 1.0  # below 1 on a range, where rows differ less than labels do
    rests_on_labels: bool = False  # and not on the model's answers alone

    def first(self, groups: int) -> Self:
        """Without the later groups. It must have a correlation for each."""
        arrays = {name: value for name, value in vars(self).items() if np.ndim(value)}
        return replace(self, **{name: value[:groups] for name, value in arrays.items()})

    def widened(self, variance: np.ndarray) -> Self:
        """By a further error of each group's own."""
        if not variance.any():
            return self
        margin = z_score(self.level) * np.sqrt(variance)
        return replace(
            self,
            low=(self.shares - np.hypot(self.shares - self.low, margin)).clip(0, 1),
            high=(self.shares + np.hypot(self.high - self.shares, margin)).clip(0, 1),
            own_variance=self.own_variance + variance,
        )

    def covariance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Between the errors of these pairs of groups, shaped (pairs, labels, labels)."""
        shared = self.shared_error[first] @ self.shared_error[second].transpose(0, 2, 1)
        return shared + self._own_covariance(first) * (first == second)[:, None, None]

    def measure(self, weights: np.ndarray) -> Interval:
        """A weighted sum of each group's shares, such as the mean label or the net score."""
        groups = np.arange(len(self.shares))
        value = self.shares @ weights
        margin = _margin(weights, self.covariance(groups, groups), self.level)
        return _around(value, self.offset @ weights, margin, weights.min(), weights.max())

    def projected(self, matrix: np.ndarray) -> Self:
        """As other shares. Each row of `matrix` says how one of these counts toward those."""
        groups = np.arange(len(self.shares))
        shares, low, high = np.stack([self._interval(weights) for weights in matrix.T], axis=-1)
        centred = _centred(matrix)
        own = centred.T @ self._own_covariance(groups) @ centred
        sampling = centred.T @ self._sampling_covariance(groups) @ centred
        among_rows = (self.shares @ matrix**2 - shares**2).sum()
        among_labels = (shares * (1 - shares)).sum()
        return replace(
            self,
            shares=shares,
            low=low,
            high=high,
            offset=self.offset @ matrix,
            own_variance=np.linalg.diagonal(own).clip(0),
            own_correlation=correlation_of(own),
            shared_error=centred.T @ self.shared_error,
            sampling_variance=np.linalg.diagonal(sampling).clip(0),
            label_spread=self.label_spread * (among_rows + _TINY) / (among_labels + _TINY),
        )

    def difference(
        self, weights: np.ndarray, first: np.ndarray, second: np.ndarray, comparisons: int = 1
    ) -> Interval:
        """By how much a measure is higher in `first`, with each group's rows taken as a sample.

        The intervals of so many `comparisons` all hold together (Bonferroni).
        """
        covariance = (
            self.covariance(first, first)
            + self.covariance(second, second)
            - 2 * self.covariance(first, second)
            + self._sampling_covariance(first)
            + self._sampling_covariance(second)
        )
        value = (self.shares[first] - self.shares[second]) @ weights
        largest = np.ptp(weights)
        offset = (self.offset[first] - self.offset[second]) @ weights
        margin = _margin(weights, covariance, level=1 - (1 - self.level) / comparisons)
        return _around(value, offset, margin, -largest, largest)

    def _interval(self, weights: np.ndarray) -> Interval:
        """A single label keeps its own."""
        if np.count_nonzero(weights) == 1 and weights.max() == 1:
            return Interval(self.shares @ weights, self.low @ weights, self.high @ weights)
        return self.measure(weights)

    def _own_covariance(self, groups: np.ndarray) -> np.ndarray:
        count, labels = self.shares.shape
        correlation = np.broadcast_to(self.own_correlation, (count, labels, labels))
        return _covariance(self.own_variance[groups], correlation[groups])

    def _sampling_covariance(self, groups: np.ndarray) -> np.ndarray:
        shares = self.shares[groups] + _RAREST
        shares /= shares.sum(axis=1, keepdims=True)
        correlation = correlation_of(multinomial_covariance(shares))
        return _covariance(self.sampling_variance[groups], correlation)


def checked_level(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"--level is a number between 0 and 1, such as 0.9, not {level:g}.")
    return level


def checked_width(width: float) -> float:
    if not 0 < width < 1:
        raise InputError(f"--width is a number between 0 and 1, such as 0.1, not {width:g}.")
    return width


def z_score(level: float) -> float:
    """How many standard deviations a normal interval reaches either way."""
    return ndtri(0.5 + level / 2)


def variability(shares: np.ndarray) -> np.ndarray:
    """Errors are largest where a share is near a half."""
    return (shares + _RAREST) * (1 - shares + _RAREST)


def sampling_variance(
    shares: np.ndarray, rows: np.ndarray, spread: np.ndarray | float
) -> np.ndarray:
    """With one more row's worth, lest a few rows look certain."""
    return (spread * variability(shares) + 1 / rows[:, None]) / rows[:, None]


def sampling_error(
    shares: np.ndarray, rows: np.ndarray, effective_rows: np.ndarray, spread: np.ndarray | float
) -> np.ndarray:
    """The variance of a sample's shares around those of all its group's rows."""
    unsampled = (1 - effective_rows / rows).clip(0)
    return unsampled[:, None] * sampling_variance(shares, effective_rows, spread)


def multinomial_covariance(shares: np.ndarray) -> np.ndarray:
    """Of one row's label, for each group."""
    return shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None, :])


def correlation_of(covariance: np.ndarray) -> np.ndarray:
    covariance = covariance + _TINY * np.eye(covariance.shape[-1])
    deviation = np.sqrt(np.linalg.diagonal(covariance))
    return covariance / (deviation[..., :, None] * deviation[..., None, :])


def share_interval(
    shares: np.ndarray, below: np.ndarray, above: np.ndarray, rows: np.ndarray
) -> Interval:
    """At least one row either way, which leaves a lone row's interval the whole scale."""
    one_row = 1 / rows.clip(1)[:, None]
    low = shares - np.maximum(below, one_row)
    high = shares + np.maximum(above, one_row)
    return Interval(shares, low.clip(0, 1), high.clip(0, 1))


def no_shared_error(shares: np.ndarray) -> np.ndarray:
    return np.zeros((*shares.shape, 0))


def _centred(weights: np.ndarray) -> np.ndarray:
    """Shares sum to 1, so adding a constant to the weights must add no error.

    The median leaves the weights of a single label as they are.
    """
    return weights - np.median(weights, axis=0)


def _margin(weights: np.ndarray, covariance: np.ndarray, level: float) -> np.ndarray:
    centred = _centred(weights)
    variance = centred @ covariance @ centred
    return z_score(level) * np.sqrt(variance.clip(0))


def _around(
    value: np.ndarray, offset: np.ndarray, margin: np.ndarray, lowest: float, highest: float
) -> Interval:
    low = np.minimum(value + offset - margin, value).clip(lowest, highest)
    high = np.maximum(value + offset + margin, value).clip(lowest, highest)
    return Interval(value, low, high)


def _covariance(variance: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    deviation = np.sqrt(variance)
    return deviation[:, :, None] * correlation * deviation[:, None, :]
