"""An audit's first step: its labels refit the model's probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from scipy.special import log_softmax, softmax

from sentiquant.inference.sums import Sums

# Normal priors around no change, in log odds.
BIAS_PRIOR_SD = 1.0
_SHARPNESS_PRIOR_SD = 0.5
_MOST_LEVERAGE = 0.25


@dataclass(frozen=True)
class AuditSums(Sums):
    """A row's error is its label, one-hot, less its recalibrated probabilities.

    Rows count by their survey weights, except in `count` and `unaudited_count`.
    """

    # Shaped (groups, labels):
    predicted: np.ndarray
    squared_predicted: np.ndarray
    predicted_unlabelled: np.ndarray
    labels: np.ndarray
    weighted_errors: np.ndarray
    squared_weighted_errors: np.ndarray
    predicted_unaudited: np.ndarray
    predicted_undecided: np.ndarray
    # Shaped (groups,):
    count: np.ndarray
    unaudited_count: np.ndarray
    labelled: np.ndarray
    squared_unlabelled: np.ndarray  # the squares of the other rows' survey weights
    weights: np.ndarray
    squared_weights: np.ndarray
    unaudited: np.ndarray  # the rows that no sample was drawn from
    undecided: np.ndarray  # the drawn rows whose label is "can't tell"
    undecided_weights: np.ndarray

    @property
    def prediction_spread(self) -> np.ndarray:
        """How much rows' predictions vary, beside labels with the same shares."""
        rows = self.rows.sum() or 1
        mean = self.predicted.sum(axis=0) / rows
        variance = self.squared_predicted.sum(axis=0) / rows - mean**2
        return (variance / (mean * (1 - mean)).clip(1e-12)).clip(0, 1)

    def weighted(self, factors: np.ndarray) -> Self:
        """The sums as if each group's survey weights were so many times as large."""
        once = self.scaled(factors)
        twice = once.scaled(factors)
        return replace(
            once,
            count=self.count,
            unaudited_count=self.unaudited_count,
            squared_unlabelled=twice.squared_unlabelled,
            squared_weights=twice.squared_weights,
            squared_weighted_errors=twice.squared_weighted_errors,
        )

    def with_mean_weight_one(self) -> Self:
        """The same shares, in sums that can be read as numbers of rows."""
        return self.weighted(self.count / self.rows)


@dataclass(frozen=True)
class Recalibration:
    """The new log odds are `(1 + sharpness) * log(probability) + bias`."""

    sharpness: float
    bias: np.ndarray
    total_weight: float  # of the labels that it was fitted to

    @classmethod
    def fit(
        cls,
        probabilities: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray,
        survey_weights: np.ndarray | float = 1.0,
    ) -> "Recalibration":
        """The posterior mode, given the audited rows. A label stands for `weights` rows."""
        counts = label_counts(weights, survey_weights)[:, None]
        total_weight = (survey_weights * _unlabelled_rows(weights)).sum()
        logits = _log_odds(probabilities)
        prior_variance = np.array([_SHARPNESS_PRIOR_SD] + [BIAS_PRIOR_SD] * truth.shape[1]) ** 2

        def unpack(parameters: np.ndarray) -> "Recalibration":
            return cls(sharpness=parameters[0], bias=parameters[1:], total_weight=total_weight)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            log_probabilities = log_softmax(unpack(parameters)._shift(logits), axis=1)
            penalty = (parameters**2 / prior_variance).sum() / 2
            loss = penalty - (counts * truth * log_probabilities).sum()
            excess = counts * (np.exp(log_probabilities) - truth)
            gradient = np.append((excess * logits).sum(), excess.sum(axis=0))
            return loss, gradient + parameters / prior_variance

        no_change = np.zeros(len(prior_variance))
        best = scipy.optimize.minimize(loss_and_gradient, no_change, jac=True, tol=1e-9)
        return unpack(best.x)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(self._shift(_log_odds(probabilities)), axis=-1)

    def row_sums(
        self,
        probabilities: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray,
        unaudited: np.ndarray | bool = False,
        survey_weights: np.ndarray | float = 1.0,
    ) -> AuditSums:
        """A drawn row stands for `weights` rows. `truth` is all 0 for a row with no label."""
        predicted = self.apply(probabilities)
        labelled = truth.sum(axis=1) > 0
        errors = truth - predicted
        undecided_weights = weights * ~labelled
        undecided = undecided_weights > 0
        unaudited = unaudited & ~labelled & ~undecided
        weights = _unlabelled_rows(weights * labelled)
        weighted_errors = weights[:, None] * errors
        # A heavy label draws the fit toward itself, so its error looks small (as in HC2).
        pull = survey_weights * weights / self.total_weight
        leverage = (truth.shape[1] * pull).clip(max=_MOST_LEVERAGE)
        ones = np.ones(len(truth))
        unweighted = AuditSums(
            rows=ones,
            count=ones,
            unaudited_count=unaudited.astype(float),
            squared_unlabelled=ones - labelled,
            predicted=predicted,
            squared_predicted=predicted**2,
            predicted_unlabelled=predicted * ~labelled[:, None],
            labels=truth,
            weighted_errors=weighted_errors,
            squared_weighted_errors=weighted_errors**2 / (1 - leverage[:, None]),
            labelled=labelled.astype(float),
            weights=weights,
            squared_weights=weights**2,
            unaudited=unaudited.astype(float),
            predicted_unaudited=predicted * unaudited[:, None],
            undecided=undecided.astype(float),
            undecided_weights=undecided_weights,
            predicted_undecided=predicted * undecided[:, None],
        )
        return unweighted.weighted(ones * survey_weights)

    def _shift(self, logits: np.ndarray) -> np.ndarray:
        return (1 + self.sharpness) * logits + self.bias


def label_counts(weights: np.ndarray, survey_weights: np.ndarray | float) -> np.ndarray:
    """What each label counts for in a fit. Together they make the effective count (Kish)."""
    weights = survey_weights * _unlabelled_rows(weights)
    return weights * weights.sum() / (weights**2).sum()


def _unlabelled_rows(weights: np.ndarray) -> np.ndarray:
    """The unlabelled rows that each label stands for, as only they are estimated.

    A fully labelled group's labels keep a little weight, by which other groups learn from them.
    """
    return np.where(weights > 0, np.maximum(weights - 1, 0.01), 0)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    """The log odds, up to a constant for each row, which the softmax ignores."""
    return np.log(probabilities.clip(1e-3))
