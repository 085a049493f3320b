"""Features from a pretrained model that is not trained further. A text is encoded only once."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from sentiquant.cache import Entry
from sentiquant.errors import InputError
from sentiquant.storage import array_digest
from sentiquant.text import hub
from sentiquant.text.subwords import Encoded, EncoderName, Subwords
from sentiquant.text.transformer import Transformer


@dataclass(kw_only=True, eq=False, repr=False)
class SentenceVectors(Subwords):
    """The mean of an encoder's last states, at unit length."""

    encoder: EncoderName = "sentence-transformers/all-MiniLM-L6-v2"
    read_aspect: bool = False
    classifier: ClassVar[bool] = False

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> np.ndarray:
        module, made_up = hub.load_model(self.encoder, classifier=self.classifier)
        if made_up and self.classifier:
            raise InputError(
                f"{self.encoder!r} is no trained classifier: it lacks {min(made_up)}. Name a "
                "sentiment classifier, or use the model `embedding` or `encoder`."
            )
        self.transformer_ = Transformer.of(module, classifier=self.classifier)
        for name in made_up:  # an unused pooler, whose random weights would change the model's hash
            self.transformer_.weights[name] = np.zeros_like(self.transformer_.weights[name])
        self.fit(rows)
        return self._cached(super().transform(rows))

    def transform(self, rows: pd.DataFrame) -> Any:
        return self.transformer_.run(super().transform(rows))

    def _cached(self, texts: Encoded) -> np.ndarray:
        entry = Entry(array_digest(*self.transformer_.weights.values()), shared=True)
        keys = np.array(
            [
                int(array_digest(ids[:length], segments[:length]), 16)
                for ids, segments, length in zip(
                    texts.ids, texts.segments, texts.lengths, strict=True
                )
            ],
            dtype=np.uint64,
        )
        kept = entry.read()
        distinct, first = np.unique(keys, return_index=True)
        if len(new := first[~np.isin(distinct, kept.get("keys", distinct[:0]))]):
            found = {"keys": keys[new], "outputs": self.transformer_.run(texts[new])}
            kept = {name: np.concatenate([kept.get(name, v[:0]), v]) for name, v in found.items()}
            entry.write(kept)
        return kept["outputs"][pd.Index(kept["keys"]).get_indexer(keys)]


@dataclass(kw_only=True, eq=False, repr=False)
class ClassifierLogits(SentenceVectors):
    """An off-the-shelf classifier's logits. What each one means is learnt, and never assumed."""

    encoder: EncoderName = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    classifier: ClassVar[bool] = True
