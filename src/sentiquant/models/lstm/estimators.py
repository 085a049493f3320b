"""The LSTMs as estimators. torch is imported when one is first used."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.models.neural import NeuralClassifier, NeuralRegressor, OnEpoch
from sentiquant.models.neural_settings import LSTMSettings
from sentiquant.text.vectors import Sequences


class LSTM(LSTMSettings):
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


class LSTMRegressor(LSTM, NeuralRegressor):
    """An LSTM for a range."""


@dataclass(kw_only=True, eq=False, repr=False)
class LSTMClassifier(LSTM, NeuralClassifier):
    """An LSTM for labels."""
