"""What a recalibrated model still gets wrong, as a linear mixed model (Fay and Herriot, 1979).

docs/reference/intervals.md has its equations, under the names used here.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from sentiquant.inference.estimate import multinomial_covariance
from sentiquant.inference.recalibration import BIAS_PRIOR_SD

_STRETCH_PRIOR_SD = 0.4  # of the part of `understatement` that all groups have
_OWN_STRETCH_SD = 0.25  # and of the part that one group has beyond that
_UNUSUAL_ICC = 0.6


class Posterior(NamedTuple):
    """The posterior of each group's mean error."""

    mean: np.ndarray  # (groups, labels)
    own_covariance: np.ndarray  # (groups, labels, labels)
    shared_error: np.ndarray  # (groups, labels, causes)


class _Precisions(NamedTuple):
    error_precision: np.ndarray  # of each group's observed mean error, given the shared causes
    cause_precision: np.ndarray  # of the shared causes, given all the groups
    cause_pull: np.ndarray  # the causes' posterior mean, times their precision


@dataclass(frozen=True)
class ErrorModel:
    """A row's error is normal: `design` times shared causes, plus its group's part, plus its own.

    Methods take each group's effective number of `labels` and their mean `errors`.
    """

    design: np.ndarray  # (groups, labels, causes)
    between: np.ndarray  # the covariance of a group's part, (groups, labels, labels)
    within: np.ndarray  # and of a row's own
    multinomial: np.ndarray  # and of a row's label

    @classmethod
    def of(
        cls,
        shares: np.ndarray,
        understatement: np.ndarray,
        noise: float,
        shift_icc: float,
        tilt_icc: float,
    ) -> Self:
        """A group's part shifts any label's share, or tilts them all along the scale.

        Each has its intraclass correlation (ICC): how much of the rows' errors it accounts for.
        It also stretches the group's distance from the others, by some of `understatement`.
        """
        multinomial = multinomial_covariance(shares)

        ranks = np.arange(shares.shape[1])
        slope = multinomial @ ranks
        rank_variance = slope @ ranks
        tilt = _outer(slope) / rank_variance[:, None, None]

        moved = noise * (shift_icc * multinomial + tilt_icc * tilt)
        return cls(
            design=np.dstack([BIAS_PRIOR_SD * multinomial, _STRETCH_PRIOR_SD * understatement]),
            between=moved + _outer(_OWN_STRETCH_SD * understatement),
            within=noise * multinomial - moved,
            multinomial=multinomial,
        )

    def loosened(self, unusual: np.ndarray) -> Self:
        """The model, allowing for each group's chance of being unlike the rest."""
        chance = unusual[:, None, None]
        return replace(
            self,
            between=self.between + chance * _UNUSUAL_ICC * self.multinomial,
            within=self.within + chance * (self.multinomial - self.within),
        )

    def log_likelihood(self, labels: np.ndarray, errors: np.ndarray) -> float:
        """The log likelihood, up to a constant, with the shared causes integrated out."""
        error_precision, cause_precision, cause_pull = self._precisions(labels, errors)
        misfit = np.einsum("gi,gij,gj", errors, error_precision, errors)
        misfit -= cause_pull @ np.linalg.solve(cause_precision, cause_pull)
        log_determinant = np.linalg.slogdet(cause_precision).logabsdet
        log_determinant -= np.linalg.slogdet(error_precision).logabsdet.sum()
        return -(misfit + log_determinant) / 2

    def group_log_likelihoods(self, labels: np.ndarray, own_errors: np.ndarray) -> np.ndarray:
        """Each group's log likelihood, up to a constant, of its errors less the shared part."""
        precision = np.linalg.inv(self._scaled_covariance(labels))
        misfit = labels * np.einsum("gi,gij,gj->g", own_errors, precision, own_errors)
        return (np.linalg.slogdet(precision).logabsdet - misfit) / 2

    def shared_part(self, labels: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """The part of each group's mean error that comes from the shared causes."""
        precisions = self._precisions(labels, errors)
        return self.design @ np.linalg.solve(precisions.cause_precision, precisions.cause_pull)

    def posterior(self, labels: np.ndarray, errors: np.ndarray) -> Posterior:
        error_precision, cause_precision, cause_pull = self._precisions(labels, errors)
        causes = np.linalg.solve(cause_precision, cause_pull)
        cause_deviation = np.linalg.cholesky(np.linalg.inv(cause_precision))

        gain = self.between @ error_precision  # how far a group's own labels count
        from_own_labels = (gain @ errors[..., None])[..., 0]
        remaining_design = self.design - gain @ self.design
        return Posterior(
            mean=remaining_design @ causes + from_own_labels,
            own_covariance=self.between - gain @ self.between,
            shared_error=remaining_design @ cause_deviation,
        )

    def _scaled_covariance(self, labels: np.ndarray) -> np.ndarray:
        """The covariance of a group's mean error, times its number of labels, which may be 0."""
        # Errors sum to 0, so their covariance is singular. Adding 1 mends only that.
        return labels[:, None, None] * self.between + self.within + 1

    def _precisions(self, labels: np.ndarray, errors: np.ndarray) -> _Precisions:
        error_precision = labels[:, None, None] * np.linalg.inv(self._scaled_covariance(labels))
        weighted_design = self.design.transpose(0, 2, 1) @ error_precision
        prior_precision = np.eye(self.design.shape[2])
        return _Precisions(
            error_precision,
            cause_precision=prior_precision + (weighted_design @ self.design).sum(axis=0),
            cause_pull=np.einsum("gcl,gl->c", weighted_design, errors),
        )


def _outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[:, :, None] * vectors[:, None, :]
