"""Linear SVMs for ordered labels: the four of Esuli (2016).

Each is a set of binary SVMs and a table of codes. `codes_[label, svm]` is +1 or -1 for the side of
that SVM on which the label lies, and 0 where the SVM never sees it.
"""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Gt
from scipy import sparse

from sentiquant.models.base import NEVER, OrderedClassifier, row_weights


@dataclass(kw_only=True, eq=False, repr=False)
class CodedSVM(OrderedClassifier):
    """Binary SVMs and their codes.

    `class_weight` can even out the labels (`balanced`), or each binary SVM's two `sides`.
    """

    C: Annotated[float, Gt(0)] = 1.0
    class_weight: Literal["balanced", "sides"] | dict[Any, float] | None = None
    random_state: int = 0

    def fit(self, X: Any, y: Any) -> Self:
        self.n_features_in_ = X.shape[1]
        ranks = self._rank_labels(y)
        self.seen_, ranks, counts = np.unique(ranks, return_inverse=True, return_counts=True)
        self.codes_ = np.array(self._codes(counts), dtype=np.int8).reshape(-1, len(counts)).T
        self.coef_ = np.zeros((self.codes_.shape[1], X.shape[1]))
        self.intercept_ = np.zeros(self.codes_.shape[1])
        if len(counts) > 1:
            by_label = None if self.class_weight == "sides" else self.class_weight
            self._fit_svms(X, self.codes_[ranks], row_weights(by_label, y))
        return self

    def scores(self, X: Any) -> np.ndarray:
        margins = X @ self.coef_.T + self.intercept_
        seen = self._decode(margins) if len(self.seen_) > 1 else np.ones((X.shape[0], 1))
        scores = np.tile(np.minimum(seen.min(axis=1, keepdims=True), NEVER), len(self.classes_))
        scores[:, self.seen_] = seen
        return scores

    def directions(self) -> np.ndarray:
        """For each label, how strongly each feature speaks for it."""
        directions = np.zeros((len(self.classes_), self.coef_.shape[1]))
        directions[self.seen_] = self.codes_ @ self.coef_
        return directions

    def _codes(self, counts: np.ndarray) -> list[np.ndarray]:
        """One code for each SVM, given each label's number of rows."""
        raise NotImplementedError

    def _fit_svms(self, X: Any, sides: np.ndarray, weights: np.ndarray) -> None:
        for index, side in enumerate(sides.T):
            rows = np.flatnonzero(side)
            svm = self._binary_svm(
                X[rows], side[rows], self._side_weights(side[rows]) * weights[rows]
            )
            self.coef_[index], self.intercept_[index] = svm.coef_[0], svm.intercept_[0]

    def _decode(self, margins: np.ndarray) -> np.ndarray:
        """A label's weakest margin, which is positive only if all its SVMs agree on it."""
        return np.column_stack(
            [(margins[:, code != 0] * code[code != 0]).min(axis=1) for code in self.codes_]
        )

    def _side_weights(self, side: np.ndarray) -> np.ndarray:
        return row_weights("balanced" if self.class_weight == "sides" else None, side)

    def _binary_svm(self, X: Any, y: np.ndarray, weights: np.ndarray, **options: Any) -> Any:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=self.C, dual=True, random_state=self.random_state, **options)
        # A search tries values of C that don't converge; their scores already say so.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return svm.fit(X, y, sample_weight=weights)


class OneVsAll(CodedSVM):
    """Each label against the rest; the largest margin wins."""

    def _codes(self, counts: np.ndarray) -> list[np.ndarray]:
        codes = list(2 * np.eye(len(counts)) - 1)
        return codes[1:] if len(counts) <= 2 else codes


class BBTOR(CodedSVM):
    """Balanced binary tree for ordinal regression.

    Each node cuts its part of the scale where the two sides hold the most even numbers of rows.
    Ties go to the more even number of labels, and then to a seeded choice.
    """

    def _codes(self, counts: np.ndarray) -> list[np.ndarray]:
        tie_breaks = np.random.default_rng(self.random_state).random(len(counts))

        def grow(low: int, high: int) -> list[np.ndarray]:
            if high - low < 2:
                return []
            cut = min(
                range(low + 1, high),
                key=lambda at: (
                    abs(counts[low:at].sum() - counts[at:high].sum()),
                    abs((at - low) - (high - at)),
                    tie_breaks[at],
                ),
            )
            code = np.zeros(len(counts))
            code[low:cut], code[cut:high] = -1, 1
            return [code, *grow(low, cut), *grow(cut, high)]

        return grow(0, len(counts))


class DDAG(CodedSVM):
    """Decision DAG: the first remaining label meets the last, and the loser drops out."""

    def _codes(self, counts: np.ndarray) -> list[np.ndarray]:
        label = np.eye(len(counts))
        return [label[high] - label[low] for low, high in combinations(range(len(counts)), 2)]

    def _decode(self, margins: np.ndarray) -> np.ndarray:
        """Scores by label: minus the margin by which it lost or, for the winner, its last one."""
        count, rows = len(self.codes_), np.arange(len(margins))
        svm_of = np.zeros((count, count), dtype=int)
        svm_of[np.triu_indices(count, 1)] = np.arange(margins.shape[1])
        low, high = np.zeros_like(rows), np.full_like(rows, count - 1)
        scores = np.zeros((len(rows), count))
        for _ in range(count - 1):
            margin = margins[rows, svm_of[low, high]]
            high_wins = margin > 0
            scores[rows, np.where(high_wins, low, high)] = -np.abs(margin)
            low, high = low + high_wins, high - ~high_wins
        scores[rows, low] = np.abs(margin) + np.finfo(float).tiny
        return scores


class SVORIM(CodedSVM):
    """Support vector ordinal regression with implicit constraints (Chu and Keerthi, 2007).

    One weight vector and ordered thresholds, fitted as one binary SVM over a copy of each row for
    each threshold.
    """

    def _codes(self, counts: np.ndarray) -> list[np.ndarray]:
        ranks = np.arange(len(counts))
        return [np.where(ranks > threshold, 1, -1) for threshold in ranks[:-1]]

    def _fit_svms(self, X: Any, sides: np.ndarray, weights: np.ndarray) -> None:
        rows, thresholds = sides.shape
        which = sparse.eye_array(thresholds, format="csr")[np.repeat(range(thresholds), rows)]
        copies = sparse.hstack([sparse.vstack([sparse.csr_array(X)] * thresholds), which], "csr")
        copies.indices, copies.indptr = sparse.safely_cast_index_arrays(copies)
        weights = np.concatenate([self._side_weights(side) * weights for side in sides.T])
        svm = self._binary_svm(copies, sides.T.ravel(), weights, fit_intercept=False)
        self.coef_[:], self.intercept_[:] = np.split(svm.coef_[0], [X.shape[1]])
