"""The model families that `params.yaml` can name, and how settings become a model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from annotated_types import MinLen

from sentiquant import storage
from sentiquant.errors import InputError
from sentiquant.models.aspect_focus import FocusedFeatures
from sentiquant.models.base import TextModel
from sentiquant.models.constant import Constant, NoFeatures
from sentiquant.models.encoder import EncoderClassifier, EncoderRegressor
from sentiquant.models.ensemble import MemberScores
from sentiquant.models.label_svms import BBTOR, DDAG, SVORIM, OneVsAll
from sentiquant.models.linear import HEADS, AnyHead, Logistic, ProbabilityRidge, Ridge
from sentiquant.models.lstm.estimators import LSTMClassifier, LSTMRegressor
from sentiquant.models.per_aspect import PairFeatures, PerAspect
from sentiquant.models.range_svm import SVR
from sentiquant.models.saved import SavedScores
from sentiquant.scales import ContinuousScale, OrderedScale, Scale
from sentiquant.text.encoders.frozen import ClassifierLogits, SentenceVectors
from sentiquant.text.encoders.pooling import Dense, Pooling
from sentiquant.text.encoders.subwords import Subwords
from sentiquant.text.encoders.transformer import Transformer
from sentiquant.text.ngram_features import NgramFeatures
from sentiquant.text.vectors import VectorSequences, WordVectors


@dataclass
class WordReplacements:
    """Settings that put one token in place of the ten words nearest to an anchor word."""

    replace_positive: bool = False
    replace_negative: bool = False
    positive_anchor: Annotated[str, MinLen(1)] = "excellent"
    negative_anchor: Annotated[str, MinLen(1)] = "poor"


@dataclass
class AspectModels:
    """The setting that fits a classifier for each aspect."""

    per_aspect: bool = False


@dataclass
class AspectFocus:
    """The setting that favours the clauses which are about the aspect."""

    focus_on_aspect: bool = False


# Constructor arguments that come from the task, and so are not settings.
_SUPPLIED = {"labels", "random_state", "vectors", "positive_words", "negative_words", "members"}


class Setting(NamedTuple):
    annotation: Any
    default: Any


@dataclass(frozen=True, kw_only=True)
class Family:
    """What a kind of model is made of, and what it can do."""

    # Raise it when the same data and settings give other scores: its experiments then retrain.
    revision: int
    features: type
    classifier: type | None = None  # for labels
    regressor: type | None = None  # for a range
    preset: Mapping[str, Any] = field(default_factory=dict)
    folds: Literal["all", "one"] = "all"
    unpruned_epochs: int = 5
    more_settings: Sequence[type] = ()  # those that `build` itself acts on
    reads_vectors: bool = False
    needs_encoders: bool = False  # whether its setting `encoder` names an encoder
    reads_a_model: bool = False  # whether its setting `folder` names a saved model
    stacks: bool = False  # whether it learns from its members' held-out scores, in `select`

    def suits(self, scale: Scale) -> bool:
        return bool(self.classifier if scale.ordered else self.regressor)

    def settings(self, scale: Scale) -> dict[str, Setting]:
        parts = [self.features, self._estimator(scale), *self.more_settings]
        return {
            each.name: Setting(each.type, self.preset.get(each.name, each.default))
            for part in parts
            for each in fields(part)
            if each.name not in _SUPPLIED
        }

    def defaults(self, scale: Scale) -> dict[str, Any]:
        return {name: setting.default for name, setting in self.settings(scale).items()}

    def needs_vectors(self, switched_on: Collection[str]) -> bool:
        replaces = "replace_positive" in switched_on or "replace_negative" in switched_on
        return self.reads_vectors or replaces

    def build(
        self,
        settings: Mapping[str, Any],
        scale: Scale,
        seeds: Iterable[int] = (0,),
        vectors: WordVectors | None = None,
        members: Sequence[TextModel] = (),
    ) -> TextModel:
        values = {**self.preset, **settings, "vectors": vectors, "members": list(members)}
        values["labels"] = list(range(len(scale.labels)))
        if self.reads_a_model:
            folder = Path(values.get("folder", SavedScores.folder))
            values["members"] = [storage.load(folder, STORED_CLASSES)]
        words = _construct(WordReplacements, values)
        if vectors and words.replace_positive:
            values["positive_words"] = _neighbours(vectors, words.positive_anchor)
        if vectors and words.replace_negative:
            values["negative_words"] = _neighbours(vectors, words.negative_anchor)
        estimator = self._estimator(scale)
        estimators = [_construct(estimator, values | {"random_state": seed}) for seed in seeds]
        features = _construct(self.features, values)
        if values.get("per_aspect"):
            return TextModel(scale, PairFeatures(features), list(map(PerAspect, estimators)))
        if values.get("focus_on_aspect"):
            features = FocusedFeatures(features)
        return TextModel(scale, features, estimators)

    def _estimator(self, scale: Scale) -> type:
        estimator = self.classifier if scale.ordered else self.regressor
        assert estimator, "`check` refuses a family that doesn't suit the scale"
        return estimator


_ngram_family = partial(
    Family, features=NgramFeatures, more_settings=(WordReplacements, AspectModels, AspectFocus)
)
_lstm_family = partial(
    Family,
    features=VectorSequences,
    classifier=LSTMClassifier,
    regressor=LSTMRegressor,
    reads_vectors=True,
)
_MOORE_RAYSON_FEATURES = {
    "trigrams": False,
    "char_ngrams": 0,
    "markers": False,
    "weighting": "binary",
}

FAMILIES = {
    "svm": _ngram_family(revision=2, classifier=OneVsAll),
    "bbtor": _ngram_family(revision=2, classifier=BBTOR),
    "ddag": _ngram_family(revision=2, classifier=DDAG),
    "svorim": _ngram_family(revision=2, classifier=SVORIM),
    "svr": _ngram_family(revision=2, regressor=SVR, preset=_MOORE_RAYSON_FEATURES),
    "ridge": _ngram_family(revision=1, classifier=ProbabilityRidge, regressor=Ridge),
    "slstm": _lstm_family(revision=1, preset={"recurrent_dropout": 0.2}),
    "elstm": _lstm_family(revision=1, preset={"dropout": 0.5, "epochs": 100, "patience": 10}),
    "encoder": Family(
        revision=3,
        features=Subwords,
        classifier=EncoderClassifier,
        regressor=EncoderRegressor,
        needs_encoders=True,
        folds="one",
        unpruned_epochs=1,
    ),
    "embedding": Family(
        revision=4,
        features=SentenceVectors,
        classifier=AnyHead,
        regressor=SVR,
        more_settings=(AspectModels,),
        needs_encoders=True,
    ),
    "pretrained": Family(
        revision=3,
        features=ClassifierLogits,
        classifier=Logistic,
        regressor=Ridge,
        needs_encoders=True,
    ),
    "saved": Family(
        revision=1, features=SavedScores, classifier=Logistic, regressor=Ridge, reads_a_model=True
    ),
    "ensemble": Family(
        revision=1, features=MemberScores, classifier=Logistic, regressor=Ridge, stacks=True
    ),
}

STORED_CLASSES = {
    *(TextModel, OrderedScale, ContinuousScale, WordVectors, Constant, NoFeatures),
    *(Transformer, Pooling, Dense),
    *(PairFeatures, PerAspect, FocusedFeatures),
    *HEADS.values(),
    *(family.features for family in FAMILIES.values()),
    *(family.classifier for family in FAMILIES.values() if family.classifier),
    *(family.regressor for family in FAMILIES.values() if family.regressor),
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
