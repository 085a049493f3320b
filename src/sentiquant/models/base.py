"""What the estimators share, and the pairing of estimators with a featuriser.

scikit-learn takes longer to import than a small file takes to score, so only fitting imports it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sentiquant.data.keys import taught_keys, text_keys
from sentiquant.data.teaching import soft_targets, teacher_of
from sentiquant.errors import InputError
from sentiquant.scales import Label, Scale
from sentiquant.text.base import Featuriser

NEVER = -10.0  # the score of a label that no training row had


def row_weights(class_weight: Any, y: np.ndarray) -> np.ndarray:
    if class_weight is None:  # scikit-learn's checks would take as long as a small fit
        return np.ones(len(y))
    from sklearn.utils.class_weight import compute_sample_weight

    return compute_sample_weight(class_weight, y)


@dataclass(kw_only=True, eq=False, repr=False)
class OrderedClassifier:
    """A classifier whose `scores` have one column a label, and whose answer is the highest.

    `labels` gives the scale's order. Numbers can do without it; words can't, as they would be
    sorted alphabetically. It may hold labels that the training rows lack.
    """

    labels: Sequence[Label] | None = None

    def fit(self, X: Any, y: Any) -> Self:
        raise NotImplementedError

    def scores(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        best = self.scores(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self.scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def _rank_labels(self, y: np.ndarray) -> np.ndarray:
        if self.labels is None and isinstance(y[0], str):
            raise ValueError("Words have no order of their own: pass `labels`, lowest first.")
        self.classes_: np.ndarray = np.unique(y) if self.labels is None else np.array(self.labels)
        ranks = pd.Index(self.classes_).get_indexer(y)
        if (ranks < 0).any():
            raise ValueError(f"{y[ranks.argmin()]!r} is not one of the labels {self.labels}.")
        return ranks


@dataclass(eq=False, repr=False)
class TextModel:
    """A featuriser and one estimator for each seed. Its scores are the mean of theirs."""

    scale: Scale
    features: Featuriser
    estimators: list[Any]

    def fit(self, rows: pd.DataFrame, y: np.ndarray) -> Self:
        X = self.features.fit_transform(rows, y)
        for estimator in self.estimators:
            estimator.fit(X, self.targets(rows, y))
        if teacher := teacher_of(rows):
            self.teacher_, self.taught_on_ = teacher, taught_keys(rows)
        return self

    def targets(self, rows: pd.DataFrame, y: np.ndarray) -> np.ndarray:
        """What the estimators learn: a teacher's probabilities if they can, or else the labels."""
        if getattr(self.estimators[0], "learns_probabilities", False):
            return soft_targets(rows, self.scale.as_shares(y))
        return self.scale.targets(y)

    @property
    def teacher(self) -> str | None:
        """The model whose labels it learnt from, itself or through a model that it builds on."""
        inherited = (member.teacher for member in getattr(self.features, "members", []))
        return getattr(self, "teacher_", None) or next(filter(None, inherited), None)

    def was_taught_on(self, rows: pd.DataFrame) -> np.ndarray:
        """Whether it learnt a teacher's answer for each row, which it then mostly repeats."""
        found = np.zeros(len(rows), dtype=bool)
        if hasattr(self, "taught_on_"):
            found = np.isin(text_keys(rows), self.taught_on_)
        for member in getattr(self.features, "members", []):
            found |= member.was_taught_on(rows)
        return found

    def seed_scores(self, rows: pd.DataFrame) -> np.ndarray:
        """Raw scores, shaped (seeds, rows, labels); a range has one column in place of labels."""
        X = self.features.transform(rows)
        return np.stack([estimator.scores(X) for estimator in self.estimators])

    def explain(self, rows: pd.DataFrame, labels: np.ndarray) -> list[str]:
        """For each row, the words that add most to its label in `labels`."""
        if not hasattr(self.features, "telling_words"):
            raise InputError(
                "Only a linear model of n-grams can be explained by its words. Drop --explain."
            )
        directions = np.mean([estimator.directions() for estimator in self.estimators], axis=0)
        return self.features.telling_words(rows, directions, self.scale.largest_share(labels))
