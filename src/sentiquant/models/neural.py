"""What the LSTMs and the fine-tuned encoders share as estimators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from sentiquant.models.base import OrderedClassifier, row_weights

# Called after each epoch with its losses, and with a function that scores texts as of then.
OnEpoch = Callable[[dict[str, float], Callable[[Any], np.ndarray]], None]


class NeuralModel:
    def scores(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _fit(
        self, X: Any, y: np.ndarray, weights: np.ndarray, outputs: int, on_epoch: OnEpoch | None
    ) -> Self:
        raise NotImplementedError


class NeuralRegressor(NeuralModel):
    """A network with one output, which minimises the mean squared error."""

    def fit(self, X: Any, y: Any, on_epoch: OnEpoch | None = None) -> Self:
        return self._fit(X, np.asarray(y, dtype=np.float32), np.ones(len(y)), 1, on_epoch)

    def predict(self, X: Any) -> np.ndarray:
        return self.scores(X)[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class NeuralClassifier(NeuralModel, OrderedClassifier):
    """A network with an output for each label, which minimises the cross-entropy."""

    class_weight: Literal["balanced"] | None = None

    def fit(self, X: Any, y: Any, on_epoch: OnEpoch | None = None) -> Self:
        ranks = self._rank_labels(np.asarray(y))
        weights = row_weights(self.class_weight, ranks)
        return self._fit(X, ranks, weights, len(self.classes_), on_epoch)
