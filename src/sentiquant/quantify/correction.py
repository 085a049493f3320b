"""Shares from a model's probabilities and a random sample of fresh labels.

The labels first recalibrate the model. What it still gets wrong in a group is then estimated as in
small-area estimation (Fay and Herriot, 1979): a part that all groups share, and the group's own
part, for which its few labels count as far as groups are seen to differ.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import log_softmax, ndtri, softmax

from sentiquant.quantify.estimates import Estimate, bounds, sampling_variance

_BIAS_PRIOR, _SHARPNESS_PRIOR = 1.0, 0.5  # standard deviations, in log odds
_PRIOR_ROWS = 5  # on which the model is taken to know nothing, lest a few right answers convince
_USUAL_ROWS = 100  # on which each label is taken to be as hard as the others
_SMOOTHING = 0.05
# How much of the rows' errors a whole group may have in common, and the prior's centre and spread.
_CORRELATIONS, _USUAL, _DOUBT = np.geomspace(0.002, 0.45, 8), 0.03, 1.2


class Audit:
    """`tally` turns rows into numbers whose sums by group are all that `Correction` needs."""

    def __init__(self, probabilities: np.ndarray, truth: np.ndarray) -> None:
        """Fit a sharpness and a bias for each label to the audited rows."""
        logits = _logits(probabilities)
        prior = np.array([_SHARPNESS_PRIOR, *[_BIAS_PRIOR] * truth.shape[1]]) ** 2

        def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
            fitted = log_softmax((1 + change[0]) * logits + change[1:], axis=1)
            errors = np.exp(fitted) - truth
            slope = np.append((errors * logits).sum(), errors.sum(axis=0))
            return (change**2 / prior).sum() / 2 - (truth * fitted).sum(), slope + change / prior

        self.change = minimize(loss, np.zeros(len(prior)), jac=True, tol=1e-9).x

    def recalibrate(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax((1 + self.change[0]) * _logits(probabilities) + self.change[1:], axis=1)

    def tally(
        self, probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """`truth` is all 0 for a row with no label. A label stands for `weights` rows."""
        predicted, known = self.recalibrate(probabilities), truth.any(axis=1, keepdims=True)
        errors = truth - predicted
        weighted = weights[:, None] * errors
        by_label = [predicted, predicted * ~known, truth, weighted, weighted * errors]
        return np.column_stack([*by_label, known, weights, weights**2])


class Correction:
    """Every group's shares, from the sums of `Audit.tally` and the groups' sizes."""

    def __init__(self, sums: np.ndarray, rows: np.ndarray, label_spread: float = 1.0) -> None:
        everywhere, predicted, self.known, errors, squares = np.split(sums[:, :-3], 5, axis=1)
        logits = _logits(_smoothed(everywhere / rows[:, None]))
        self.logits = logits - logits.mean(axis=0)
        self.labelled, weight, squared_weight = sums[:, -3:].T
        self.rows, self.unknown, self.label_spread = rows, rows - self.labelled, label_spread
        self.predicted = predicted / self.unknown.clip(1)[:, None]
        self.effective = weight**2 / squared_weight.clip(1e-12)  # Kish's sample size
        self.errors = errors / weight.clip(1e-12)[:, None]
        self.squared_errors = self.effective / weight.clip(1e-12) @ squares

        self.rest = self.predicted  # the shares among a group's unlabelled rows
        for _ in range(2):  # how far errors go depends on the shares, so those are found in turns
            self.model = self._fit()
            corrected = (
                self.predicted + self.model.posterior(self.effective, self.errors)[0]
            ).clip(0)
            self.rest = corrected / corrected.sum(axis=1, keepdims=True).clip(1e-12)

    def estimate(self, level: float) -> Estimate:
        ends, variance, shared = self._uncertainty(level, 0 * self.rows)
        shares, low, high = map(self._overall, [self.rest, *ends])
        part = (self.unknown / self.rows)[:, None]
        own = part**2 * variance + sampling_variance(shares, self.rows, self.label_spread)
        return Estimate(shares, low, high, own, part[..., None] * shared)

    def labels_needed(self, width: float, level: float) -> int:
        """About how many more, spread evenly over the groups, give intervals this mean width."""

        def more(each: float) -> np.ndarray:
            return (each - self.labelled).clip(0, self.unknown)

        def excess(each: float) -> float:
            low, high = self._uncertainty(level, more(each))[0]
            return np.mean((self.unknown - more(each)) / self.rows * (high - low).T) - width

        if excess(0) <= 0:
            return 0
        return int(np.ceil(more(brentq(excess, 0, self.rows.max(), xtol=0.01)).sum()))

    def _uncertainty(
        self, level: float, more_labels: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """Of the shares among unlabelled rows: their intervals, own variances and shared errors."""
        _, own, shared = self.model.posterior(self.effective + more_labels, self.errors)
        unknown = self.unknown - more_labels
        variance = own + self.model.row_variance / unknown.clip(1)[:, None]
        # Some labels are harder than others.
        usual = np.diagonal(self.model.between + self.model.within, 0, 1, 2)
        prior = _USUAL_ROWS * usual.mean(axis=0)
        hardness = (self.squared_errors + prior) / (self.effective @ usual + prior)
        variance, shared = variance * hardness, shared * np.sqrt(hardness)[:, None]
        margin = ndtri(0.5 + level / 2) * np.sqrt(variance + (shared**2).sum(axis=2))
        return bounds(self.rest, margin, unknown), variance, shared

    def _overall(self, rest: np.ndarray) -> np.ndarray:
        return (self.known + self.unknown[:, None] * rest) / self.rows[:, None]

    def _fit(self) -> "_ErrorModel":
        """The two correlations are their posterior means over a grid."""
        shares = _smoothed(self._overall(self.rest))
        uninformed = 1 - (shares**2).sum(axis=1)
        prior = _PRIOR_ROWS * uninformed.mean()
        noise = (self.squared_errors.sum() + prior) / (self.effective @ uninformed + prior)

        seen, grid = self.effective > 0, np.array(list(product(_CORRELATIONS, repeat=2)))
        evidence = [
            _ErrorModel.of(shares[seen], self.logits[seen], noise, *correlations).log_likelihood(
                self.effective[seen], self.errors[seen]
            )
            for correlations in grid
        ]
        belief = softmax(evidence - ((np.log(grid / _USUAL) / _DOUBT) ** 2).sum(axis=1) / 2)
        return _ErrorModel.of(shares, self.logits, noise, *belief @ grid)


@dataclass(frozen=True)
class _ErrorModel:
    """A row's error is normal: `design` times shared causes, plus its group's part, plus its own.

    The covariances are shaped (groups, labels, labels).
    """

    design: np.ndarray
    between: np.ndarray
    within: np.ndarray

    @classmethod
    def of(
        cls, shares: np.ndarray, logits: np.ndarray, noise: float, anyhow: float, along_scale: float
    ) -> "_ErrorModel":
        """A group's part shifts any label's log odds, or tilts them along the scale."""
        labels = shares.shape[1]
        spread = shares[:, :, None] * (np.eye(labels) - shares[:, None, :])
        tilt = spread @ np.arange(labels)
        tilts = tilt[:, :, None] * tilt[:, None, :] / (tilt @ np.arange(labels))[:, None, None]
        swaps = spread @ spread / np.linalg.eigvalsh(spread)[:, -1, None, None]
        between = noise * (anyhow * swaps + along_scale * tilts)
        design = np.dstack([_BIAS_PRIOR * spread, _SHARPNESS_PRIOR * spread @ logits[..., None]])
        return cls(design, between, noise * spread - between)

    @property
    def row_variance(self) -> np.ndarray:
        return np.diagonal(self.within, 0, 1, 2)

    def log_likelihood(self, labels: np.ndarray, errors: np.ndarray) -> float:
        precision, shared_precision, pull = self._precisions(labels, errors)
        misfit = np.einsum("gi,gij,gj", errors, precision, errors)
        misfit -= pull @ np.linalg.solve(shared_precision, pull)
        volume = np.linalg.slogdet(shared_precision)[1] - np.linalg.slogdet(precision)[1].sum()
        return -(misfit + volume) / 2

    def posterior(self, labels: np.ndarray, errors: np.ndarray) -> list[np.ndarray]:
        """Each group's expected error, its own variance, and the shared causes' effects on it."""
        precision, shared_precision, pull = self._precisions(labels, errors)
        gain = self.between @ precision
        unseen = self.design - gain @ self.design
        mean = unseen @ np.linalg.solve(shared_precision, pull) + (gain @ errors[..., None])[..., 0]
        own = np.diagonal(self.between - gain @ self.between, 0, 1, 2)
        return [mean, own, unseen @ np.linalg.cholesky(np.linalg.inv(shared_precision))]

    def _precisions(self, labels: np.ndarray, errors: np.ndarray) -> list[np.ndarray]:
        count = labels[:, None, None]
        # Errors sum to 0, so their covariance is singular. Adding 1 mends only that.
        precision = count * np.linalg.inv(count * self.between + self.within + 1)
        weighted = self.design.transpose(0, 2, 1) @ precision
        shared_precision = np.eye(self.design.shape[2]) + (weighted @ self.design).sum(axis=0)
        return [precision, shared_precision, np.einsum("gpl,gl->p", weighted, errors)]


def _smoothed(shares: np.ndarray) -> np.ndarray:
    return (1 - _SMOOTHING) * shares + _SMOOTHING / shares.shape[1]


def _logits(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.clip(1e-3))
