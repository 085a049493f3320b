"""Fine-tuned encoders as estimators. torch and transformers are imported when one is first used."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Ge, Gt

from sentiquant.models.base import Count, OnEpoch, OrderedClassifier, row_weights
from sentiquant.text.encoders.subwords import Encoded, EncoderName, Subwords
from sentiquant.text.encoders.transformer import Precision


@dataclass(kw_only=True, eq=False, repr=False)
class Encoder:
    """A pretrained encoder under a new output layer, trained with AdamW.

    It trains for `extra_epochs` on the rows of a related dataset, if there are any, and then for
    `epochs` on the task's own. In each part the learning rate warms up, and then falls to zero.
    """

    encoder: EncoderName = Subwords.encoder
    learning_rate: Annotated[float, Gt(0)] = 3e-5
    batch_size: Count = 16
    epochs: Count = 3
    extra_epochs: Count = 1
    weight_decay: Annotated[float, Ge(0)] = 0.01
    freeze_embeddings: bool = True
    precision: Precision = "float32"
    allow_pickle: bool = False
    random_state: int = 0

    def scores(self, X: Encoded) -> np.ndarray:
        return self.transformer_.run(X).astype(float)

    def _fit(
        self, X: Encoded, y: np.ndarray, weights: np.ndarray, outputs: int, on_epoch: OnEpoch | None
    ) -> Self:
        from sentiquant.models.finetuning import fine_tune

        self.transformer_, self.history_ = fine_tune(self, X, y, weights, outputs, on_epoch)
        return self


class EncoderRegressor(Encoder):
    """Minimises the mean squared error."""

    def fit(self, X: Encoded, y: Any, on_epoch: OnEpoch | None = None) -> Self:
        return self._fit(X, np.asarray(y, dtype=np.float32), np.ones(len(y)), 1, on_epoch)

    def predict(self, X: Encoded) -> np.ndarray:
        return self.scores(X)[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class EncoderClassifier(Encoder, OrderedClassifier):
    """One output a label; minimises the cross-entropy."""

    class_weight: Literal["balanced"] | None = None

    def fit(self, X: Encoded, y: Any, on_epoch: OnEpoch | None = None) -> Self:
        ranks = self._rank_labels(np.asarray(y))
        weights = row_weights(self.class_weight, ranks)
        return self._fit(X, ranks, weights, len(self.classes_), on_epoch)
