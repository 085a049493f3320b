"""Probabilities from a model's raw scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression


@dataclass(eq=False)
class Calibration:
    """Multinomial logistic regression on held-out scores. With two labels it is Platt scaling."""

    def fit(self, scores: np.ndarray, y: np.ndarray) -> Self:
        self.seen_ = np.unique(y)
        self.coef_ = np.zeros((len(self.seen_), scores.shape[1]))
        self.intercept_ = np.zeros(len(self.seen_))
        if len(self.seen_) > 1:
            # Standardised, so that the penalty doesn't depend on how large a model's scores are.
            mean, spread = scores.mean(axis=0), scores.std(axis=0).max().clip(1e-9)
            fitted = LogisticRegression(max_iter=1000).fit((scores - mean) / spread, y)
            rows = slice(-len(fitted.coef_), None)  # two labels give one row, the second label's
            self.coef_[rows] = fitted.coef_ / spread
            self.intercept_[rows] = fitted.intercept_ - self.coef_[rows] @ mean
        return self

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        probabilities = np.zeros(scores.shape)
        probabilities[:, self.seen_] = softmax(scores @ self.coef_.T + self.intercept_, axis=1)
        return probabilities
