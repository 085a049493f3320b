"""An audit's second step: every group's shares, from the errors on its labelled rows and others'.

Labelled rows count as known, so all that is estimated is the shares among the unlabelled ones.
"""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from sentiquant.quantify.error_model import ErrorModel
from sentiquant.quantify.estimates import (
    Estimate,
    Interval,
    correlation_of,
    sampling_variance,
    share_interval,
    z_score,
)
from sentiquant.quantify.recalibration import AuditSums, log_odds

# A log-normal prior on each intraclass correlation.
_ICC_GRID = np.geomspace(0.002, 0.45, 8)
_ICC_PRIOR_MEDIAN = 0.03
_ICC_PRIOR_LOG_SD = 1.2

_NOISE_PRIOR_ROWS = 5  # on which the model is taken to know nothing, lest a few hits convince
_HARDNESS_PRIOR_ROWS = 100  # on which each label is taken to be as hard as the others
_SMOOTHING = 0.05
_ROUNDS = 2  # how far errors go depends on the shares, so the two are found in turns
_TINY = 1e-12


class _Uncertainty(NamedTuple):
    """Of the shares among unlabelled rows."""

    interval: Interval
    own_variance: np.ndarray
    own_covariance: np.ndarray  # before each label's hardness scales it
    shared_error: np.ndarray


class Correction:
    def __init__(self, sums: AuditSums) -> None:
        self._sums = sums
        self._unlabelled = sums.rows - sums.labelled

        weights = sums.weights.clip(_TINY)
        self._effective_labels = sums.weights**2 / sums.squared_weights.clip(_TINY)  # Kish's
        self._mean_errors = sums.weighted_errors / weights[:, None]
        self._squared_errors = self._effective_labels / weights @ sums.weighted_squared_errors

        logits = log_odds(_smoothed(sums.predicted / sums.rows[:, None]))
        self._logits = logits - logits.mean(axis=0)

        predicted = sums.predicted_unlabelled / self._unlabelled.clip(1)[:, None]
        self._unlabelled_shares = predicted
        for _ in range(_ROUNDS):
            self._model = self._fit_error_model()
            posterior = self._model.posterior(self._effective_labels, self._mean_errors)
            corrected = (predicted + posterior.mean).clip(0)
            self._unlabelled_shares = corrected / corrected.sum(axis=1, keepdims=True).clip(_TINY)

    def estimate(self, level: float, label_spread: float = 1.0) -> Estimate:
        """`label_spread` is below 1 on a range, where rows differ less than labels do."""
        rows = self._sums.rows
        uncertainty = self._uncertainty(level, more_labels=np.zeros_like(rows))
        shares = self._among_all_rows(self._unlabelled_shares)
        unlabelled_part = (self._unlabelled / rows)[:, None]
        return Estimate(
            level=level,
            shares=shares,
            low=self._among_all_rows(uncertainty.interval.low),
            high=self._among_all_rows(uncertainty.interval.high),
            own_variance=unlabelled_part**2 * uncertainty.own_variance,
            own_correlation=correlation_of(uncertainty.own_covariance),
            shared_error=unlabelled_part[..., None] * uncertainty.shared_error,
            sampling_variance=sampling_variance(shares, rows, label_spread),
            periods_share_own_error=False,
        )

    def labels_needed(self, width: float, level: float) -> int:
        """About how many more, spread evenly over the groups, give intervals this mean width."""

        def more_labels(labels_a_group: float) -> np.ndarray:
            return (labels_a_group - self._sums.labelled).clip(0, self._unlabelled)

        def excess_width(labels_a_group: float) -> float:
            more = more_labels(labels_a_group)
            interval = self._uncertainty(level, more).interval
            unlabelled_part = (self._unlabelled - more) / self._sums.rows
            return np.mean(unlabelled_part[:, None] * (interval.high - interval.low)) - width

        if excess_width(0) <= 0:
            return 0
        enough = brentq(excess_width, 0, self._sums.rows.max(), xtol=0.01)
        return int(np.ceil(more_labels(enough).sum()))

    def _uncertainty(self, level: float, more_labels: np.ndarray) -> _Uncertainty:
        posterior = self._model.posterior(self._effective_labels + more_labels, self._mean_errors)
        unlabelled = self._unlabelled - more_labels
        from_rows = self._model.within / unlabelled.clip(1)[:, None, None]
        own_covariance = posterior.own_covariance + from_rows

        own_variance = np.linalg.diagonal(own_covariance) * self._hardness
        shared_error = posterior.shared_error * np.sqrt(self._hardness)[:, None]
        variance = own_variance + (shared_error**2).sum(axis=2)
        margin = z_score(level) * np.sqrt(variance)
        interval = share_interval(self._unlabelled_shares, margin, unlabelled)
        return _Uncertainty(interval, own_variance, own_covariance, shared_error)

    @cached_property
    def _hardness(self) -> np.ndarray:
        """For each label, its squared errors over those that the error model expects."""
        expected = np.linalg.diagonal(self._model.between + self._model.within)
        prior = _HARDNESS_PRIOR_ROWS * expected.mean(axis=0)
        return (self._squared_errors + prior) / (self._effective_labels @ expected + prior)

    def _among_all_rows(self, unlabelled_shares: np.ndarray) -> np.ndarray:
        counts = self._sums.labels + self._unlabelled[:, None] * unlabelled_shares
        return counts / self._sums.rows[:, None]

    def _fit_error_model(self) -> ErrorModel:
        """Its two intraclass correlations are their posterior means over a grid."""
        shares = _smoothed(self._among_all_rows(self._unlabelled_shares))
        noise = self._noise(shares)
        audited = self._effective_labels > 0

        def log_likelihood(shift_icc: float, tilt_icc: float) -> float:
            logits = self._logits[audited]
            model = ErrorModel.of(shares[audited], logits, noise, shift_icc, tilt_icc)
            return model.log_likelihood(self._effective_labels[audited], self._mean_errors[audited])

        grid = np.array(list(product(_ICC_GRID, repeat=2)))
        log_prior = -((np.log(grid / _ICC_PRIOR_MEDIAN) / _ICC_PRIOR_LOG_SD) ** 2).sum(axis=1) / 2
        belief = softmax(log_prior + [log_likelihood(*pair) for pair in grid])
        shift_icc, tilt_icc = belief @ grid
        return ErrorModel.of(shares, self._logits, noise, shift_icc, tilt_icc)

    def _noise(self, shares: np.ndarray) -> float:
        """The model's squared errors, over those of giving every row its group's shares."""
        uninformed = 1 - (shares**2).sum(axis=1)
        prior = _NOISE_PRIOR_ROWS * uninformed.mean()
        return (self._squared_errors.sum() + prior) / (self._effective_labels @ uninformed + prior)


def _smoothed(shares: np.ndarray) -> np.ndarray:
    return (1 - _SMOOTHING) * shares + _SMOOTHING / shares.shape[1]
