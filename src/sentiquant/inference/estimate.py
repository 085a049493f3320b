"""Estimated shares, with their intervals and the covariance of their errors."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from sentiquant.inference.chance import Chance, Margins
from sentiquant.inference.sums import Sizes

_UNKNOWN_VARIANCE = 1e12  # finite, so that a weight of 0 still takes it away
_RAREST = 0.03  # a label that is estimated at 0 can still be wrong
_TINY = 1e-12


class Interval(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def excludes_zero(self) -> np.ndarray:
        return (self.low > 0) | (self.high < 0)

    def widened(self, margins: Margins, lowest: float, highest: float) -> "Interval":
        """The interval with a further error that is independent of its own."""
        low = self.value - np.hypot(self.value - self.low, margins.below)
        high = self.value + np.hypot(self.high - self.value, margins.above)
        return Interval(self.value, low.clip(lowest, highest), high.clip(lowest, highest))


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A group's error has a part of its own, and a part from causes that all groups share.

    The covariance of all shares is kept in those parts, so it grows with the groups and not with
    their pairs. Arrays are shaped (groups, labels) unless they say otherwise.

    It is of the file's own rows until `as_sample` adds the third part, which is chance.
    """

    level: float
    shares: np.ndarray
    low: np.ndarray
    high: np.ndarray
    offset: np.ndarray  # of the middle of each interval from its share
    own_variance: np.ndarray
    own_correlation: np.ndarray  # (groups, labels, labels), or one (labels, labels) for all
    shared_error: np.ndarray  # (groups, labels, causes): the effect of each independent cause
    chance: Chance | None = None  # in which rows the file has
    label_spread: float = 1.0  # below 1 on a range, where rows differ less than labels do
    rests_on_labels: bool = False  # and not on the model's answers alone
    # Whether a measure takes the own errors of the scale's two sides to go fully against each
    # other, as they do when opinion swings unseen.
    sides_opposed: bool = False

    @classmethod
    def counted(cls, shares: np.ndarray, level: float, spread: float = 1.0) -> Self:
        """Shares that are exact for their own rows."""
        return cls(
            level=level,
            shares=shares,
            low=shares,
            high=shares,
            offset=np.zeros_like(shares),
            own_variance=np.zeros_like(shares),
            own_correlation=np.eye(shares.shape[1]),
            shared_error=no_shared_error(shares),
            label_spread=spread,
        )

    @classmethod
    def unbounded(cls, shares: np.ndarray, level: float) -> Self:
        """Shares of which the error is unknown, so that every interval spans the whole scale."""
        unknown = np.full_like(shares, _UNKNOWN_VARIANCE)
        counted = cls.counted(shares, level)
        low, high = np.zeros_like(shares), np.ones_like(shares)
        return replace(counted, low=low, high=high, own_variance=unknown)

    def __getitem__(self, groups: np.ndarray | slice) -> Self:
        """Some of the groups. Each must have a correlation of its own."""
        arrays = {name: value for name, value in vars(self).items() if np.ndim(value)}
        return replace(self, **{name: value[groups] for name, value in arrays.items()})

    def without_first_label(self, widening: float = 1.0) -> Self:
        """The shares among the rows that have any other label, by the delta method.

        It divides by the geometric mean of those rows' interval, which gives the width of Fieller's
        interval. So if there may be no such rows, nothing is known of them. All the errors are
        multiplied by `widening`.
        """
        others = self.shares[:, 1:] + _TINY
        shares = others / others.sum(axis=1, keepdims=True)
        size = np.sqrt(((1 - self.low[:, 0]) * (1 - self.high[:, 0])).clip(_TINY)) / widening
        slopes = (np.eye(shares.shape[1]) - shares[:, :, None]) / size[:, None, None]
        own = _covariance(self.own_variance, self.own_correlation)[:, 1:, 1:]
        own, shared = slopes @ own @ slopes.mT, slopes @ self.shared_error[:, 1:]
        variance = np.linalg.diagonal(own).clip(0)
        margin = z_score(self.level) * np.sqrt(variance + (shared**2).sum(axis=2))
        return replace(
            self,
            shares=shares,
            low=(shares - margin).clip(0),
            high=(shares + margin).clip(max=1),
            offset=np.zeros_like(shares),
            own_variance=variance,
            own_correlation=correlation_of(own),
            shared_error=shared,
        )

    def widened(self, variance: np.ndarray) -> Self:
        """The estimate with a further error that is each group's own."""
        if not variance.any():
            return self
        margin = z_score(self.level) * np.sqrt(variance)
        wider = self._with_margins(Margins(margin, margin))
        return replace(wider, own_variance=self.own_variance + variance)

    def as_sample(self, chance: Chance) -> Self:
        """The estimate for the population that the rows are a sample of."""
        wider = self._with_margins(chance.margins(self.shares, 1 - self.level))
        return replace(wider, chance=chance)

    def standard_errors(self, units_in_all: float) -> np.ndarray:
        """NaN where the error is unknown. Chance counts as survey packages count it."""
        variance = self.own_variance + (self.shared_error**2).sum(axis=2)
        if self.chance:
            variance = variance + self.chance.variance * units_in_all / max(units_in_all - 1, 1)
            variance[np.isclose(self.chance.units, 1)] = np.nan  # one unit shows none
        return np.sqrt(np.where(variance < 1, variance, np.nan))

    def label_variance(self, matrix: np.ndarray, emphasis: np.ndarray | float = 1.0) -> np.ndarray:
        """The variance of one row's label, in the shares that `matrix` makes of these.

        Each label's squared deviations count by its `emphasis`.
        """
        counts, means = self.shares * emphasis, self.shares @ matrix
        counts = counts / counts.sum(axis=1, keepdims=True).clip(_TINY)
        return (counts @ matrix**2 - 2 * means * (counts @ matrix) + means**2).clip(0)

    def measure(self, weights: np.ndarray) -> Interval:
        """A weighted sum of each group's shares, such as the mean label or the net score."""
        centred = _centred(weights)
        variance = self._own_variance_of(centred) + ((centred @ self.shared_error) ** 2).sum(axis=1)
        margin = z_score(self.level) * np.sqrt(variance)
        value, offset = self.shares @ weights, self.offset @ centred
        return _around(value, offset, margin, weights.min(), weights.max())

    def projected(self, matrix: np.ndarray) -> Self:
        """The estimate of other shares. Row i of `matrix` says how share i counts toward them."""
        assert not self.chance
        shares, low, high = np.stack([self._interval(weights) for weights in matrix.T], axis=-1)
        centred = _centred(matrix)
        own = centred.T @ _covariance(self.own_variance, self.own_correlation) @ centred
        among_rows = self.label_variance(matrix).sum()
        among_labels = (shares * (1 - shares)).sum()
        return replace(
            self,
            shares=shares,
            low=low,
            high=high,
            offset=self.offset @ centred,
            own_variance=np.column_stack([self._own_variance_of(each) for each in centred.T]),
            own_correlation=correlation_of(own),
            shared_error=centred.T @ self.shared_error,
            label_spread=self.label_spread * (among_rows + _TINY) / (among_labels + _TINY),
        )

    def difference(
        self, weights: np.ndarray, first: np.ndarray, second: np.ndarray, comparisons: int = 1
    ) -> Interval:
        """By how much a measure is higher in `first`. A sample's must be in the measure's view."""
        centred = _centred(weights)
        alone, shared = self._own_variance_of(centred), centred @ self.shared_error
        variance = (
            alone[first] + alone[second] + ((shared[first] - shared[second]) ** 2).sum(axis=1)
        )
        margin = z_score(self.level, comparisons) * np.sqrt(variance)
        values, offsets = self.shares @ weights, self.offset @ centred
        value, offset = values[first] - values[second], offsets[first] - offsets[second]
        span = np.ptp(weights)
        interval = _around(value, offset, margin, -span, span)
        if not self.chance:
            return interval
        miss = (1 - self.level) / max(comparisons, 1)
        below, above = self.chance.margins_between(self.shares, first, second, miss)
        return interval.widened(Margins(span * below, span * above), -span, span)

    def variance_of_sum(self, multiples: np.ndarray) -> float:
        """The variance, apart from chance, of a sum of multiples of the groups' last shares."""
        shared = multiples @ self.shared_error[:, -1]
        return multiples**2 @ self.own_variance[:, -1] + shared @ shared

    def _with_margins(self, margins: Margins) -> Self:
        _, low, high = Interval(self.shares, self.low, self.high).widened(margins, 0, 1)
        return replace(self, low=low, high=high)

    def _interval(self, weights: np.ndarray) -> Interval:
        """The interval of a weighted sum. A single label keeps the one that it has."""
        if np.count_nonzero(weights) == 1 and weights.max() == 1:
            return Interval(self.shares @ weights, self.low @ weights, self.high @ weights)
        return self.measure(weights)

    def _own_variance_of(self, centred: np.ndarray) -> np.ndarray:
        """The variance of each group's own error in a weighted sum."""
        covariance = _covariance(self.own_variance, self.own_correlation)
        if not self.sides_opposed:
            return _variance(centred, covariance)
        sides = centred.clip(max=0), centred.clip(min=0)
        below, above = (np.sqrt(_variance(side, covariance)) for side in sides)
        return (below + above) ** 2


def z_score(level: float, comparisons: int = 1) -> float:
    """How many standard deviations a normal interval reaches either way.

    The intervals of so many `comparisons` all hold together (Bonferroni).
    """
    if comparisons > 1:
        level = 1 - (1 - level) / comparisons
    return ndtri(0.5 + level / 2)


def variability(shares: np.ndarray) -> np.ndarray:
    """Errors are largest where a share is near a half."""
    return (shares + _RAREST) * (1 - shares + _RAREST)


def sampling_variance(
    shares: np.ndarray, rows: np.ndarray, spread: np.ndarray | float
) -> np.ndarray:
    """The variance of shares among so many rows. One row is added, so that few can't look sure."""
    return (spread * variability(shares) + 1 / rows[:, None]) / rows[:, None]


def sampling_error(shares: np.ndarray, sizes: Sizes, spread: np.ndarray | float) -> np.ndarray:
    """The variance of the scored rows' shares around those of all their group's rows."""
    unsampled = (1 - sizes.file_squares / sizes.squared_weights).clip(0)
    return unsampled[:, None] * sampling_variance(shares, sizes.effective_count, spread)


def multinomial_covariance(shares: np.ndarray) -> np.ndarray:
    """The covariance of one row's label, for each group."""
    return shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None, :])


def correlation_of(covariance: np.ndarray) -> np.ndarray:
    covariance = covariance + _TINY * np.eye(covariance.shape[-1])
    deviation = np.sqrt(np.linalg.diagonal(covariance))
    return covariance / (deviation[..., :, None] * deviation[..., None, :])


def share_interval(
    shares: np.ndarray, below: np.ndarray, above: np.ndarray, rows: np.ndarray
) -> Interval:
    """An interval that reaches at least one row either way, so a lone row's spans the scale."""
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


def _variance(weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return (weights @ covariance @ weights).clip(0)


def _around(
    value: np.ndarray, offset: np.ndarray, margin: np.ndarray, lowest: float, highest: float
) -> Interval:
    low = np.minimum(value + offset - margin, value).clip(lowest, highest)
    high = np.maximum(value + offset + margin, value).clip(lowest, highest)
    return Interval(value, low, high)


def _covariance(variance: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    deviation = np.sqrt(variance)
    return deviation[:, :, None] * correlation * deviation[:, None, :]
