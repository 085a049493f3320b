"""An audit's second step: every group's shares, from the errors on its labelled rows and others'.

Labelled rows count as known, so all that is estimated is the shares among the unlabelled ones.
"""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import expit, logit, softmax

from sentiquant.inference.blind_spots import BlindSpots
from sentiquant.inference.error_model import ErrorModel
from sentiquant.inference.estimate import (
    Estimate,
    Interval,
    correlation_of,
    share_interval,
    z_score,
)
from sentiquant.inference.recalibration import AuditSums

# A log-normal prior on each intraclass correlation.
_ICC_GRID = np.geomspace(0.002, 0.45, 8)
_ICC_PRIOR_MEDIAN = 0.04
_ICC_PRIOR_LOG_SD = 0.7
_PLAUSIBLE_SDS = 2

NOISE_PRIOR_ROWS = 5  # on which the model is taken to know nothing, so few hits can't convince
_HARDNESS_PRIOR_ROWS = 100  # on which each label is taken to be as hard as the others
_UNUSUAL_PRIOR = 0.01  # the chance that a group of ordinary size is unlike the rest
_MOST_NOISE = 2 / 3  # past it, a model says too little for its answers to be stretched further
_SMOOTHING = 0.05
_ROUNDS = 2  # how far errors go depends on the shares, so the two are found in turns
_ROUNDING, _TINY = 1e-9, 1e-12


class _Uncertainty(NamedTuple):
    """The uncertainty of the shares among unlabelled rows."""

    interval: Interval
    offset: np.ndarray
    own_variance: np.ndarray
    shared_error: np.ndarray


class Correction:
    def __init__(self, sums: AuditSums, others: AuditSums | None = None) -> None:
        """`others` are groups that are learnt from, and not reported."""
        self._reported = len(sums.rows)
        sums = sums.concatenate([sums, others]) if others else sums
        sums = self._sums = sums.with_mean_weight_one()
        self._unlabelled = (sums.rows - sums.labelled).clip(0)
        # Unequal weights make the unlabelled rows worth so many times fewer (Kish).
        some = self._unlabelled > _ROUNDING
        self._row_weight = np.where(some, sums.squared_unlabelled / self._unlabelled.clip(_TINY), 1)

        weights, squared_weights = sums.weights.clip(_TINY), sums.squared_weights.clip(_TINY)
        self._effective_labels = sums.weights**2 / squared_weights  # Kish's
        self._mean_errors = sums.weighted_errors / weights[:, None]
        self._squared_errors = (
            self._effective_labels / squared_weights @ sums.squared_weighted_errors
        )

        group_predictions = sums.predicted / sums.rows[:, None]
        self._departures = group_predictions - group_predictions.mean(axis=0)
        # The many small groups are no guide to one that dwarfs them.
        excess_size = sums.rows / sums.rows.sum() - 2 / len(sums.rows)
        self._unusual_prior = excess_size.clip(_UNUSUAL_PRIOR)
        self._unusual = self._unusual_prior

        predicted = sums.predicted_unlabelled / self._unlabelled.clip(_TINY)[:, None]
        self._unlabelled_shares = predicted
        for _ in range(_ROUNDS):
            usual, most_tilted = self._fit_usual_model()
            self._unusual = self._chances_unusual(usual)
            self._model = usual.loosened(self._unusual)
            self._most_tilted = most_tilted.loosened(self._unusual)
            posterior = self._model.posterior(self._effective_labels, self._mean_errors)
            corrected = (predicted + posterior.mean).clip(0)
            self._unlabelled_shares = corrected / corrected.sum(axis=1, keepdims=True).clip(_TINY)
        shares = _smoothed(self._among_all_rows(self._unlabelled_shares))
        self._blind_spots = BlindSpots.of(sums, shares, _stretch(self._noise(shares)))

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
            offset=unlabelled_part * uncertainty.offset,
            own_variance=unlabelled_part**2 * uncertainty.own_variance,
            own_correlation=self._own_correlation(),
            shared_error=unlabelled_part[..., None] * uncertainty.shared_error,
            label_spread=label_spread,
            rests_on_labels=True,
        )[: self._reported]

    def labels_needed(self, width: float, level: float) -> int | None:
        """About how many more, spread evenly over the groups, give intervals this mean width.

        None if no number does.
        """
        reported = slice(self._reported)
        could_be_labelled = np.zeros_like(self._unlabelled)
        could_be_labelled[reported] = (self._unlabelled - self._blind_spots.rows)[reported].clip(0)

        def more_labels(labels_a_group: float) -> np.ndarray:
            return (labels_a_group - self._sums.labelled).clip(0, could_be_labelled)

        def excess_width(labels_a_group: float) -> float:
            more = more_labels(labels_a_group)
            interval = self._uncertainty(level, more).interval
            unlabelled_part = (self._unlabelled - more) / self._sums.rows
            widths = unlabelled_part[:, None] * (interval.high - interval.low)
            return widths[reported].mean() - width

        if excess_width(0) <= 0:
            return 0
        if excess_width(self._sums.rows.max()) > 0:
            return None
        enough = scipy.optimize.brentq(excess_width, 0, self._sums.rows.max(), xtol=0.01)
        return int(np.ceil(more_labels(enough).sum()))

    def _uncertainty(self, level: float, more_labels: np.ndarray) -> _Uncertainty:
        posterior = self._model.posterior(self._effective_labels + more_labels, self._mean_errors)
        unlabelled = self._unlabelled - more_labels
        effective_rows = (unlabelled / self._row_weight).clip(1)
        from_rows = self._model.within / effective_rows[:, None, None]
        own_covariance = posterior.own_covariance + from_rows

        drift = self._blind_spots.drift / unlabelled.clip(1)[:, None, None] ** 2
        own_variance = np.linalg.diagonal(own_covariance) * self._hardness
        own_variance += np.linalg.diagonal(drift)
        shared_error = posterior.shared_error * np.sqrt(self._hardness)[:, None]
        variance = own_variance + (shared_error**2).sum(axis=2)

        z, labels = z_score(level), (self._effective_labels + more_labels).sum()
        below, above = _skewed_margins(self._unlabelled_shares, variance, labels, z)
        below += self._blind_spots.fewer / unlabelled.clip(1)[:, None]
        above += self._blind_spots.more / unlabelled.clip(1)[:, None]
        interval = share_interval(self._unlabelled_shares, below, above, effective_rows)
        own_variance += ((below + above) / 2 / z) ** 2 - variance
        offset = (above - below) / 2
        return _Uncertainty(interval, offset, own_variance, shared_error)

    def _own_correlation(self) -> np.ndarray:
        """A tilt matters most to a measure, and few labels a group can't rule out a large one."""
        model, unlabelled = self._most_tilted, self._unlabelled.clip(1)[:, None, None]
        of_the_mean = model.posterior(self._effective_labels, self._mean_errors).own_covariance
        unseen = self._blind_spots.drift + self._blind_spots.between_the_ends
        from_rows = model.within * self._row_weight[:, None, None] / unlabelled
        return correlation_of(of_the_mean + from_rows + unseen / unlabelled**2)

    @cached_property
    def _hardness(self) -> np.ndarray:
        """For each label, its squared errors over those that the error model expects."""
        expected = np.linalg.diagonal(self._model.between + self._model.within)
        prior = _HARDNESS_PRIOR_ROWS * expected.mean(axis=0)
        return (self._squared_errors + prior) / (self._effective_labels @ expected + prior)

    def _among_all_rows(self, unlabelled_shares: np.ndarray) -> np.ndarray:
        counts = self._sums.labels + self._unlabelled[:, None] * unlabelled_shares
        return counts / self._sums.rows[:, None]

    def _fit_usual_model(self) -> tuple[ErrorModel, ErrorModel]:
        """Fit the error model. Its intraclass correlations are their posterior means on a grid.

        The second model has the largest tilt that the labels leave plausible.
        """
        shares = _smoothed(self._among_all_rows(self._unlabelled_shares))
        noise = self._noise(shares)
        understatement = self._departures * _stretch(noise)
        labels, errors = self._effective_labels, self._mean_errors
        audited = labels > 0

        def log_likelihood(shift_icc: float, tilt_icc: float) -> float:
            model = ErrorModel.of(
                shares[audited], understatement[audited], noise, shift_icc, tilt_icc
            )
            model = model.loosened(self._unusual[audited])
            return model.log_likelihood(labels[audited], errors[audited])

        grid = np.array(list(product(_ICC_GRID, repeat=2)))
        log_prior = -((np.log(grid / _ICC_PRIOR_MEDIAN) / _ICC_PRIOR_LOG_SD) ** 2).sum(axis=1) / 2
        belief = softmax(log_prior + [log_likelihood(*pair) for pair in grid])
        shift_icc, tilt_icc = belief @ grid
        log_tilt_sd = np.sqrt(np.cov(np.log(grid[:, 1]), aweights=belief, ddof=0))
        most_tilt = min(tilt_icc * np.exp(_PLAUSIBLE_SDS * log_tilt_sd), _ICC_GRID[-1])
        return (
            ErrorModel.of(shares, understatement, noise, shift_icc, tilt_icc),
            ErrorModel.of(shares, understatement, noise, shift_icc, most_tilt),
        )

    def _chances_unusual(self, usual: ErrorModel) -> np.ndarray:
        """Each group's chance of being unlike the rest, by Bayes' rule."""
        labels, errors = self._effective_labels, self._mean_errors
        own_errors = errors - usual.loosened(self._unusual).shared_part(labels, errors)
        unusual = usual.loosened(np.ones(len(labels)))
        log_odds = unusual.group_log_likelihoods(labels, own_errors)
        log_odds -= usual.group_log_likelihoods(labels, own_errors)
        return expit(logit(self._unusual_prior) + np.where(labels > 0, log_odds, 0))

    def _noise(self, shares: np.ndarray) -> float:
        """The model's squared errors, over those of giving every row its group's shares."""
        uninformed = 1 - (shares**2).sum(axis=1)
        prior = NOISE_PRIOR_ROWS * uninformed.mean()
        return (self._squared_errors.sum() + prior) / (self._effective_labels @ uninformed + prior)


def _skewed_margins(
    shares: np.ndarray, variance: np.ndarray, labels: float, z: float
) -> tuple[np.ndarray, np.ndarray]:
    """The margins below and above. As in Wilson's interval, the labels may all miss a rare one."""
    unseen = z**2 * (1 - 2 * shares) / (labels + z**2)
    margin = z * np.sqrt(variance)
    return np.hypot(margin, unseen.clip(max=0)), np.hypot(margin, unseen.clip(min=0))


def _stretch(noise: float) -> float:
    """How much of a difference in shares the model may miss, beside what it sees."""
    stretchable = min(noise, _MOST_NOISE)
    return stretchable / (1 - stretchable)


def _smoothed(shares: np.ndarray) -> np.ndarray:
    return (1 - _SMOOTHING) * shares + _SMOOTHING / shares.shape[1]
