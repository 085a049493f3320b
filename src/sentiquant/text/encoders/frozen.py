"""Features from a pretrained model that is not trained further."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from sentiquant.text.encoders import hub
from sentiquant.text.encoders.origin import Origin
from sentiquant.text.encoders.pooling import Pooling
from sentiquant.text.encoders.subwords import EncoderName, Subwords
from sentiquant.text.encoders.transformer import Precision, Transformer


@dataclass(kw_only=True, eq=False, repr=False)
class SentenceVectors(Subwords):
    """An encoder's last states at unit length, pooled as it says, or else by their mean."""

    encoder: EncoderName = "sentence-transformers/all-MiniLM-L6-v2"
    read_aspect: bool = False
    precision: Precision = "float32"
    allow_pickle: bool = False
    classifier: ClassVar[bool] = False

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> np.ndarray:
        module, untrained = hub.load_model(
            self.encoder, classifier=self.classifier, allow_pickle=self.allow_pickle
        )
        pooling = None
        if not self.classifier:
            pooling = Pooling.of(Origin.of(self.encoder), allow_pickle=self.allow_pickle)
        self.transformer_ = Transformer.of(
            module, self.precision, classifier=self.classifier, pooling=pooling
        )
        # An unused pooler's random weights would change the model's hash.
        for name in untrained:
            self.transformer_.weights[name] = np.zeros_like(self.transformer_.weights[name])
        return self.fit(rows).transform(rows)

    def transform(self, rows: pd.DataFrame) -> Any:
        return self.transformer_.run(super().transform(rows))

    def _encode(self, texts: list[str], rows: pd.DataFrame) -> list[Any]:
        prompt = self.transformer_.pooling.prompt if self.transformer_.pooling else ""
        return super()._encode([prompt + text for text in texts], rows)


@dataclass(kw_only=True, eq=False, repr=False)
class ClassifierLogits(SentenceVectors):
    """An off-the-shelf classifier's logits. What each one means is learnt, and never assumed."""

    encoder: EncoderName = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    classifier: ClassVar[bool] = True
