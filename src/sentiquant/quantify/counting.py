"""The quantifiers of Esuli (2016).

Each takes a vote from every row, averages the votes within a group, and adjusts that mean. Only
sums are needed, so a file can be quantified a chunk at a time.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from sentiquant.metrics.shares import group_means

_SUM_WEIGHT = 1e4  # of the equation that makes the shares add up to 1


@dataclass(frozen=True)
class Outputs:
    """What a model says of each row: its label's rank, and a probability for each label."""

    labels: np.ndarray
    probabilities: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Outputs":
        return Outputs(self.labels[rows], self.probabilities[rows])


@dataclass(eq=False)
class CC:
    """Classify and count. Over an ordinal model the paper calls it RC, regress and count."""

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        """Learn from outputs on rows that the model didn't train on. Groups are numbered from 0."""
        return self

    def votes(self, outputs: Outputs) -> np.ndarray:
        return np.eye(outputs.probabilities.shape[1])[outputs.labels]

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        return mean_votes

    def quantify(self, outputs: Outputs, groups: np.ndarray) -> np.ndarray:
        """The shares, shaped (groups, labels)."""
        return self.adjust(group_means(self.votes(outputs), groups))


class PCC(CC):
    """Probabilistic classify and count (Bella and others, 2010)."""

    def votes(self, outputs: Outputs) -> np.ndarray:
        return outputs.probabilities


class ACC(CC):
    """Adjusted classify and count (Forman, 2008): the shares that best explain the votes.

    With two labels that is (CC - fpr) / (tpr - fpr), clipped to [0, 1]. Where every label draws the
    same votes (tpr = fpr) it is undefined, and the votes are left as they are.
    """

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        self.seen_, labels = np.unique(y, return_inverse=True)
        self.rates_ = group_means(self.votes(held_out), labels).T
        return self

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        if np.ptp(self.rates_, axis=1).max() < 1e-9:
            return mean_votes
        # Least squares over the simplex: a heavy last equation holds the sum at 1.
        penalty = self._penalty()
        equations = np.vstack([self.rates_, penalty, np.full(len(self.seen_), _SUM_WEIGHT)])
        shares = np.zeros(mean_votes.shape)
        for group, votes in enumerate(mean_votes):
            targets = np.concatenate([votes, np.zeros(len(penalty)), [_SUM_WEIGHT]])
            shares[group, self.seen_], _ = scipy.optimize.nnls(equations, targets)
        return shares / shares.sum(axis=1, keepdims=True)

    def _penalty(self) -> np.ndarray:
        """Combinations of the shares to keep near 0."""
        return np.zeros((0, len(self.seen_)))


class PACC(ACC, PCC):
    """ACC over probabilities (Bella and others, 2010)."""


class ARC(CC):
    """Adjusted regress and count: weigh each label by its true over its estimated total share."""

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        votes = self.votes(held_out)
        true = group_means(np.eye(votes.shape[1])[y], groups).sum(axis=0)
        estimated = group_means(votes, groups).sum(axis=0)
        self.weights_ = np.divide(true, estimated, out=np.ones_like(true), where=estimated > 0)
        return self

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        return normalised(mean_votes * self.weights_, if_empty=mean_votes)


class PARC(ARC, PCC):
    """ARC over probabilities."""


class TrainingShares(CC):
    """The trivial baseline: the training rows' shares, for every group."""

    def fit(self, held_out: Outputs, y: np.ndarray, groups: np.ndarray) -> Self:
        self.shares_ = np.bincount(y, minlength=held_out.probabilities.shape[1]) / len(y)
        return self

    def adjust(self, mean_votes: np.ndarray) -> np.ndarray:
        return np.tile(self.shares_, (len(mean_votes), 1))


def normalised(weights: np.ndarray, *, if_empty: np.ndarray) -> np.ndarray:
    """Divide each row by its sum."""
    total = weights.sum(axis=1, keepdims=True)
    return np.divide(weights, total, out=if_empty.astype(float), where=total > 0)
