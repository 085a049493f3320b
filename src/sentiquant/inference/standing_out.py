"""Whether one group's share stands out from the other groups', or one part from the other parts."""

from typing import NamedTuple, Self

import numpy as np

from sentiquant.inference.chance import t_score
from sentiquant.inference.estimate import Estimate

_TINY = 1e-12


class Contrast(NamedTuple):
    """Each group's last share beside that of all the others together."""

    own: np.ndarray
    rest: np.ndarray
    own_variance: np.ndarray
    rest_variance: np.ndarray
    units: np.ndarray  # the independent rows of the smaller side

    @classmethod
    def of(cls, estimate: Estimate, weights: np.ndarray, units: np.ndarray) -> Self:
        """`weights` say how much each group counts among another's rest."""
        shares, shared = estimate.shares[:, -1], estimate.shared_error[:, -1]
        variance = estimate.own_variance[:, -1]
        if estimate.chance:
            variance = variance + estimate.chance.cautious_variance(estimate.shares)
        rest_weight = _of_the_others(weights).clip(_TINY)
        # An error that all groups share matters only as far as it moves them apart.
        apart = shared - _of_the_others(weights[:, None] * shared) / rest_weight[:, None]
        return cls(
            own=shares,
            rest=mean_of_the_others(shares, weights),
            own_variance=variance + (apart**2).sum(axis=1),
            rest_variance=_of_the_others(weights**2 * variance).clip(0) / rest_weight**2,
            units=np.minimum(units, _of_the_others(units * (weights > 0))),
        )

    @classmethod
    def side_by_side(cls, parts: list[Self]) -> Self:
        """The contrasts of several parts of the same rows, shaped (groups, parts)."""
        return cls(*np.stack(parts, axis=2))

    def directions(self, miss: float) -> np.ndarray:
        """1 where a share is clearly above the rest's, -1 where it is below, and else 0."""
        return self._beyond(self.own - self.rest, self.own_variance + self.rest_variance, miss)

    def disproportions(self, miss: float) -> np.ndarray:
        """The same, once the rest's share is scaled by the ratio that the other parts show."""
        own, rest, own_variance, rest_variance = (_of_the_others(x.T).T for x in self[:4])
        rest = rest.clip(_TINY)
        ratio = own / rest
        ratio_variance = (own_variance + ratio**2 * rest_variance) / rest**2
        variance = self.own_variance + ratio**2 * self.rest_variance + self.rest**2 * ratio_variance
        return self._beyond(self.own - ratio * self.rest, variance, miss)

    def _beyond(self, difference: np.ndarray, variance: np.ndarray, miss: float) -> np.ndarray:
        margin = t_score(self.units, miss) * np.sqrt(variance.clip(0))
        return np.sign(difference).astype(int) * (np.abs(difference) > margin + _TINY)


def mean_of_the_others(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _of_the_others(weights * values) / _of_the_others(weights).clip(_TINY)


def _of_the_others(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=0) - values
