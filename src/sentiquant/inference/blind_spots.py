"""What an audit's labels can't show: rows that it wasn't drawn from, and those nobody could tell.

docs/reference/intervals.md has the equations, under the names used here.
"""

from typing import NamedTuple, Self

import numpy as np

from sentiquant.inference.estimate import multinomial_covariance
from sentiquant.inference.recalibration import AuditSums

_DRIFT_ICC = 0.03  # how far the model's errors on unaudited rows may move together
_AUDITED_PRIOR_ROWS = 20  # on which a group's audited rows are taken to be like the file's
_UNDECIDED_PRIOR_LABELS = 5  # on which a group is taken to be as hard to tell as the file
_TINY = 1e-12


class BlindSpots(NamedTuple):
    """What an audit can't see of each group, in rows and not in shares."""

    rows: np.ndarray  # that more labels from the same sample would never reach
    drift: np.ndarray  # the covariance of the unaudited rows' further error
    # How far each label's count may be too high, or too low, beyond all that:
    fewer: np.ndarray
    more: np.ndarray

    @property
    def between_the_ends(self) -> np.ndarray:
        """The covariance of a measure's worst case, in which all go to one end or the other."""
        reach = (self.fewer + self.more) / 2
        reach[:, 0] *= -1
        reach[:, 1:-1] = 0
        return reach[:, :, None] * reach[:, None, :]

    @classmethod
    def of(cls, sums: AuditSums, shares: np.ndarray, stretch: float) -> Self:
        undecided = _undecided_rows(sums)[:, None]
        taken_for = _mean(sums.predicted_undecided, sums.undecided, prior_rows=1)
        understated = stretch * _apart(sums)
        return cls(
            rows=np.maximum(sums.unaudited, undecided[:, 0]),
            drift=_DRIFT_ICC * sums.unaudited[:, None, None] ** 2 * multinomial_covariance(shares),
            fewer=undecided * taken_for + (-understated).clip(0),
            more=undecided * (1 - taken_for) + understated.clip(0),
        )


def _undecided_rows(sums: AuditSums) -> np.ndarray:
    """The rows that nobody could tell: those drawn, and as large a part of the others."""
    drawn = sums.labelled + sums.undecided
    weights = sums.weights + sums.labelled + sums.undecided_weights
    own_rate = sums.undecided_weights / weights.clip(_TINY)
    overall_rate = sums.undecided_weights.sum() / max(weights.sum(), _TINY)
    prior = _UNDECIDED_PRIOR_LABELS
    rate = (drawn * own_rate + prior * overall_rate) / (drawn + prior)
    return sums.undecided + rate * (sums.rows - drawn).clip(0)


def _apart(sums: AuditSums) -> np.ndarray:
    """How many more of the unaudited rows the model gives each label, than of as many audited."""
    audited = _mean(
        sums.predicted - sums.predicted_unaudited, sums.rows - sums.unaudited, _AUDITED_PRIOR_ROWS
    )
    return sums.predicted_unaudited - sums.unaudited[:, None] * audited


def _mean(totals: np.ndarray, rows: np.ndarray, prior_rows: float) -> np.ndarray:
    """Each group's, drawn toward that of them all."""
    overall = totals.sum(axis=0) / max(rows.sum(), _TINY)
    return (totals + prior_rows * overall) / (rows + prior_rows)[:, None]
