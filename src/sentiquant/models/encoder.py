"""Fine-tuned encoders as estimators. torch and transformers are imported when one is first used."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.models.neural import NeuralClassifier, NeuralRegressor, OnEpoch
from sentiquant.models.neural_settings import EncoderSettings
from sentiquant.text.encoders.subwords import Encoded


class Encoder(EncoderSettings):
    def scores(self, X: Encoded) -> np.ndarray:
        return self.transformer_.run(X).astype(float)

    def _fit(
        self, X: Encoded, y: np.ndarray, weights: np.ndarray, outputs: int, on_epoch: OnEpoch | None
    ) -> Self:
        from sentiquant.models.finetuning import fine_tune

        self.transformer_, self.history_ = fine_tune(self, X, y, weights, outputs, on_epoch)
        return self


class EncoderRegressor(Encoder, NeuralRegressor):
    """A fine-tuned encoder for a range."""


@dataclass(kw_only=True, eq=False, repr=False)
class EncoderClassifier(Encoder, NeuralClassifier):
    """A fine-tuned encoder for labels."""
