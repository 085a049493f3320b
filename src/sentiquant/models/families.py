"""The model families that `params.yaml` can name, and how settings become a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from annotated_types import MinLen

from sentiquant.errors import InputError
from sentiquant.models.base import TextModel
from sentiquant.models.constant import Constant, NoFeatures
from sentiquant.models.encoder import EncoderClassifier, EncoderRegressor
from sentiquant.models.ensemble import MemberScores
from sentiquant.models.linear import HEADS, AnyHead, Logistic, Ridge
from sentiquant.models.lstm.estimators import LSTMClassifier, LSTMRegressor
from sentiquant.models.svm import BBTOR, DDAG, SVORIM, OneVsAll
from sentiquant.models.svr import SVR
from sentiquant.scales import ContinuousScale, OrderedScale, Scale
from sentiquant.text.encoders.frozen import ClassifierLogits, SentenceVectors
from sentiquant.text.encoders.subwords import Subwords
from sentiquant.text.encoders.transformer import Transformer
from sentiquant.text.features import NgramFeatures
from sentiquant.text.vectors import VectorSequences, WordVectors


@dataclass
class WordReplacements:
    """Settings that put one token in place of the ten words nearest to an anchor word."""

    replace_positive: bool = False
    replace_negative: bool = False
    positive_anchor: Annotated[str, MinLen(1)] = "excellent"
    negative_anchor: Annotated[str, MinLen(1)] = "poor"


# Constructor arguments that come from the task, and so are not settings.
_SUPPLIED = {"labels", "random_state", "vectors", "positive_words", "negative_words", "members"}


@dataclass(frozen=True)
class Family:
    features: type
    estimators: Mapping[type, type]  # by the kind of scale
    preset: Mapping[str, Any] = field(default_factory=dict)
    folds: Literal["all", "one"] = "all"
    unpruned_epochs: int = 5

    def settings(self, scale: Scale) -> dict[str, tuple[Any, Any]]:
        """Each setting's type and default."""
        parts = [self.features, self.estimators[type(scale)]]
        if self.features is NgramFeatures:
            parts.append(WordReplacements)
        return {
            setting.name: (setting.type, self.preset.get(setting.name, setting.default))
            for part in parts
            for setting in fields(part)
            if setting.name not in _SUPPLIED
        }

    @property
    def needs_encoders(self) -> bool:
        return issubclass(self.features, Subwords)

    def needs_vectors(self, settings: Mapping[str, Any]) -> bool:
        return self.features is VectorSequences or any(
            settings.get(switch) for switch in ("replace_positive", "replace_negative")
        )

    def build(
        self, settings: Mapping[str, Any], scale: Scale, seeds: range, vectors: WordVectors | None
    ) -> TextModel:
        values = {**self.preset, **settings, "vectors": vectors}
        if isinstance(scale, OrderedScale):
            values["labels"] = list(range(len(scale)))
        words = _construct(WordReplacements, values)
        if vectors and words.replace_positive:
            values["positive_words"] = _neighbours(vectors, words.positive_anchor)
        if vectors and words.replace_negative:
            values["negative_words"] = _neighbours(vectors, words.negative_anchor)
        estimator = self.estimators[type(scale)]
        estimators = [_construct(estimator, values | {"random_state": seed}) for seed in seeds]
        return TextModel(scale, _construct(self.features, values), estimators)


_LSTMS: dict[type, type] = {OrderedScale: LSTMClassifier, ContinuousScale: LSTMRegressor}
_ENCODERS: dict[type, type] = {OrderedScale: EncoderClassifier, ContinuousScale: EncoderRegressor}
_LINEAR: dict[type, type] = {OrderedScale: Logistic, ContinuousScale: Ridge}
_POSTER_FEATURES = {"trigrams": False, "char_ngrams": 0, "markers": False, "weighting": "binary"}

FAMILIES = {
    "svm": Family(NgramFeatures, {OrderedScale: OneVsAll}),
    "bbtor": Family(NgramFeatures, {OrderedScale: BBTOR}),
    "ddag": Family(NgramFeatures, {OrderedScale: DDAG}),
    "svorim": Family(NgramFeatures, {OrderedScale: SVORIM}),
    "svr": Family(NgramFeatures, {ContinuousScale: SVR}, _POSTER_FEATURES),
    "slstm": Family(VectorSequences, _LSTMS, {"recurrent_dropout": 0.2}),
    "elstm": Family(VectorSequences, _LSTMS, {"dropout": 0.5, "epochs": 100, "patience": 10}),
    "encoder": Family(Subwords, _ENCODERS, folds="one", unpruned_epochs=1),
    "embedding": Family(SentenceVectors, {OrderedScale: AnyHead, ContinuousScale: SVR}),
    "pretrained": Family(ClassifierLogits, _LINEAR),
    "ensemble": Family(MemberScores, _LINEAR),
}

STORED_CLASSES = {
    *(TextModel, OrderedScale, ContinuousScale, WordVectors, Transformer, Constant, NoFeatures),
    *HEADS.values(),
    *(part for f in FAMILIES.values() for part in (f.features, *f.estimators.values())),
}


def _construct(cls: type, values: Mapping[str, Any]) -> Any:
    return cls(**{f.name: values[f.name] for f in fields(cls) if f.name in values})


def _neighbours(vectors: WordVectors, anchor: str) -> list[str]:
    if not (nearest := vectors.nearest(anchor.lower())):
        raise InputError(
            f"The word vectors lack {anchor!r}, so no words near it can be replaced. Set "
            "positive_anchor and negative_anchor to words that they hold, or use other vectors."
        )
    return nearest
