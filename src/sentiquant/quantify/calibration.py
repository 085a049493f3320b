"""Probabilities and labels from a model's raw scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from sentiquant.metrics.rows import LABEL_METRICS
from sentiquant.quantify.counting import Outputs
from sentiquant.quantify.decoding import decide, metric_gains
from sentiquant.scales import Scale


@dataclass(eq=False)
class Calibration:
    """Multinomial logistic regression on held-out scores. With two labels it is Platt scaling.

    With a `metric`, a row's label is the one expected to do best by it, and else the model's own.
    """

    metric: str | None = None

    def fit(self, scores: np.ndarray, y: np.ndarray) -> Self:
        from sklearn.linear_model import LogisticRegression

        self.seen_ = np.unique(y)
        self.coef_ = np.zeros((len(self.seen_), scores.shape[1]))
        self.intercept_ = np.zeros(len(self.seen_))
        if len(self.seen_) > 1:
            # Standardised, so that the penalty doesn't depend on how large a model's scores are.
            mean = scores.mean(axis=0)
            spread = scores.std(axis=0).max().clip(1e-9)
            fitted = LogisticRegression(max_iter=1000).fit((scores - mean) / spread, y)
            rows = slice(-len(fitted.coef_), None)  # two labels give one row, the second label's
            self.coef_[rows] = fitted.coef_ / spread
            self.intercept_[rows] = fitted.intercept_ - self.coef_[rows] @ mean
        if self.metric:
            self.gains_ = metric_gains(LABEL_METRICS[self.metric], self.probabilities(scores), y)
        return self

    def outputs(self, scores: np.ndarray) -> Outputs:
        probabilities = self.probabilities(scores)
        labels = decide(probabilities, self.gains_) if self.metric else scores.argmax(axis=1)
        return Outputs(labels, probabilities)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        probabilities = np.zeros(scores.shape)
        probabilities[:, self.seen_] = softmax(scores @ self.coef_.T + self.intercept_, axis=1)
        return probabilities


def outputs_of(scores: np.ndarray, scale: Scale, calibration: Calibration | None) -> Outputs:
    """Labels and probabilities. With no calibration, the answer stands in for the latter."""
    if calibration:
        return calibration.outputs(scores)
    answers = scale.decode(scores)
    return Outputs(answers, scale.as_shares(answers))
