"""Quantifiers whose strength of correction is tuned on held-out groups."""

from typing import ClassVar, Self

import numpy as np
import scipy

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.counting import ACC, CC, PCC, Outputs, normalised

_DEGREE = 2
_RIDGE_PENALTY = 0.1
_EM_CELLS = 64
_EM_ROUNDS = 100
_EM_SETTLED = 1e-12


class Polynomial(CC):
    """ARC with a quadratic in place of each label's weight, as Esuli (2016) proposes.

    A ridge penalty keeps it near the plain counts where there are few groups.
    """

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        counted = group_means(self.votes(held_out), groups)
        errors = group_means(np.eye(counted.shape[1])[y], groups) - counted
        powers = _powers(counted)
        gram = np.einsum("gli,glj->lij", powers, powers) + _RIDGE_PENALTY * np.eye(_DEGREE + 1)
        moments = np.einsum("gli,gl->li", powers, errors)
        self.coef_ = np.linalg.solve(gram, moments[..., None])
        return self

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        correction = (_powers(mean_votes) * self.coef_[..., 0]).sum(axis=2)
        return normalised((mean_votes + correction).clip(0), if_empty=mean_votes)


class _Tuned(CC):
    strengths: ClassVar[tuple[float, ...]]

    def _tune(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        """Keep the strength with the least earth mover's distance on these groups."""
        votes = group_means(self.votes(held_out), groups)
        true = group_means(np.eye(held_out.probabilities.shape[1])[y], groups)

        def error(strength: float) -> float:
            self.strength_ = strength
            return np.abs(np.cumsum(self.adjust(votes) - true, axis=1)).sum()

        self.strength_ = min(self.strengths, key=error)
        return self


class OACC(ACC, _Tuned):
    """ACC with a penalty on curvature along the scale, after Bunse and others (2022).

    Opinion has peaks, so what is kept smooth is each share's ratio to its training share.
    """

    strengths = (0.00001, 0.0001, 0.001, 0.01, 0.1)

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        self.prior_ = np.unique_counts(y).counts / len(y)
        return super().fit(held_out, y, groups)._tune(held_out, y, groups)

    def _penalty(self) -> np.ndarray:
        second_differences = np.diff(np.diag(1 / self.prior_), 2, axis=0)
        return np.sqrt(self.strength_) * second_differences


class OPACC(OACC, PCC):
    """OACC over probabilities."""


class EM(_Tuned):
    """Expectation maximisation (Saerens and others, 2002), pulled toward the training shares.

    Each round weighs the probabilities by a mix of the group's shares so far and the training
    shares. With no pull that is plain EM, and with all of it, PCC. A row votes for the nearest of
    some typical rows, so that sums are still enough.
    """

    strengths = (1.0, 0.8, 0.6, 0.4, 0.2, 0.1, 0.0)

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        self.cells_ = _typical_rows(held_out.probabilities)
        self.prior_ = held_out.probabilities.mean(axis=0).clip(1e-9)
        return self._tune(held_out, y, groups)

    def votes(self, outputs: Outputs) -> np.ndarray:
        # The squared distance, less the row's own squared length, which is the same for every cell.
        distances = (self.cells_**2).sum(axis=1) - 2 * outputs.probabilities @ self.cells_.T
        return np.eye(len(self.cells_))[distances.argmin(axis=1)]

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        shares, pull = mean_votes @ self.cells_, self.strength_
        for _ in range(_EM_ROUNDS):
            weights = pull + (1 - pull) * shares / self.prior_
            cell_totals = np.maximum(weights @ self.cells_.T, 1e-12)
            before, shares = shares, weights * (mean_votes / cell_totals @ self.cells_)
            if np.abs(shares - before).max(initial=0) < _EM_SETTLED:
                break
        return shares


def _typical_rows(probabilities: np.ndarray) -> np.ndarray:
    distinct = np.unique(probabilities, axis=0)
    start = np.random.default_rng(0).permutation(distinct)[:_EM_CELLS]
    return scipy.cluster.vq.kmeans(probabilities, start, thresh=1e-3)[0]


def _powers(shares: np.ndarray) -> np.ndarray:
    return shares[..., None] ** np.arange(_DEGREE + 1)
