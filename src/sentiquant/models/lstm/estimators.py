"""The LSTMs as estimators. torch is imported when one is first used."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Gt

from sentiquant.models.base import Count, OnEpoch, OrderedClassifier, Rate, row_weights
from sentiquant.text.vectors import Sequences


@dataclass(kw_only=True, eq=False, repr=False)
class LSTM:
    """Two stacked bidirectional layers and a linear output, trained with RMSprop.

    `units` defaults to the length of the longest training text. `dropout` acts before, between and
    after the layers; `recurrent_dropout` inside them, on inputs and recurrent connections. With a
    `patience`, a tenth of the rows decides when to stop, and the best epoch's weights are kept.
    """

    units: Count | None = None
    activation: Literal["softsign", "tanh"] = "softsign"
    dropout: Rate = 0.0
    recurrent_dropout: Rate = 0.0
    learning_rate: Annotated[float, Gt(0)] = 0.001
    batch_size: Count = 32
    epochs: Count = 25
    patience: Count | None = None
    random_state: int = 0

    def scores(self, X: Sequences) -> np.ndarray:
        from sentiquant.models.lstm.network import Network

        return Network.from_weights(self.weights_, self.activation).score(X)

    def _fit(
        self,
        X: Sequences,
        y: np.ndarray,
        weights: np.ndarray,
        outputs: int,
        on_epoch: OnEpoch | None,
    ) -> Self:
        from sentiquant.models.lstm.training import train

        self.weights_: dict[str, np.ndarray]
        self.weights_, self.history_ = train(self, X, y, weights, outputs, on_epoch)
        return self


class LSTMRegressor(LSTM):
    """Minimises the mean squared error."""

    def fit(self, X: Sequences, y: Any, on_epoch: OnEpoch | None = None) -> Self:
        return self._fit(X, np.asarray(y, dtype=np.float32), np.ones(len(y)), 1, on_epoch)

    def predict(self, X: Sequences) -> np.ndarray:
        return self.scores(X)[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class LSTMClassifier(LSTM, OrderedClassifier):
    """One output a label; minimises the cross-entropy."""

    class_weight: Literal["balanced"] | None = None

    def fit(self, X: Sequences, y: Any, on_epoch: OnEpoch | None = None) -> Self:
        ranks = self._rank_labels(np.asarray(y))
        weights = row_weights(self.class_weight, ranks)
        return self._fit(X, ranks, weights, len(self.classes_), on_epoch)
