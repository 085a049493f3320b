"""Quantifiers with a strength that held-out groups set: of a correction, a smoothing or a pull."""

from typing import ClassVar, Self

import numpy as np
from scipy.cluster.vq import kmeans, vq

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.counting import ACC, CC, PCC, Outputs

_DEGREE, _PENALTY = 2, 0.1
_CELLS, _ROUNDS = 64, 100


class Polynomial(CC):
    """ARC with a quadratic in place of each label's weight, as Esuli (2016) proposes.

    A ridge penalty keeps it near the plain counts where there are few groups.
    """

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        counted = group_means(self.votes(held_out), groups)
        errors = group_means(np.eye(counted.shape[1])[y], groups) - counted
        powers = _powers(counted)
        gram = np.einsum("gli,glj->lij", powers, powers) + _PENALTY * np.eye(_DEGREE + 1)
        self.coef_ = np.linalg.solve(gram, np.einsum("gli,gl->li", powers, errors)[..., None])
        return self

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        corrected = (mean_votes + (_powers(mean_votes) * self.coef_[..., 0]).sum(axis=2)).clip(0)
        total = corrected.sum(axis=1, keepdims=True)
        return np.divide(corrected, total, out=mean_votes.astype(float), where=total > 0)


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
        self.prior_ = np.unique(y, return_counts=True)[1] / len(y)
        return super().fit(held_out, y, groups)._tune(held_out, y, groups)

    def _penalty(self) -> np.ndarray:
        return np.sqrt(self.strength_) * np.diff(np.diag(1 / self.prior_), 2, axis=0)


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
        probabilities = held_out.probabilities
        distinct = np.unique(probabilities, axis=0)
        start = np.random.default_rng(0).permutation(distinct)[:_CELLS]
        self.cells_ = kmeans(probabilities, start, thresh=1e-3)[0]
        self.prior_ = probabilities.mean(axis=0).clip(1e-9)
        return self._tune(held_out, y, groups)

    def votes(self, outputs: Outputs) -> np.ndarray:
        nearest = vq(outputs.probabilities, self.cells_)[0] if len(outputs.labels) else []
        return np.eye(len(self.cells_))[nearest]

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        shares = mean_votes @ self.cells_
        for _ in range(_ROUNDS):
            weights = self.strength_ + (1 - self.strength_) * shares / self.prior_
            shares = weights * (mean_votes / (weights @ self.cells_.T).clip(1e-12) @ self.cells_)
        return shares


def _powers(shares: np.ndarray) -> np.ndarray:
    return shares[..., None] ** np.arange(_DEGREE + 1)
