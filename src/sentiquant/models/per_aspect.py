"""A linear model for each aspect, on features that are worked out once for each text.

One model for all aspects can't learn that "waiter" speaks for one of them and against another.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.data.rows import distinct_texts, one_spelling_each
from sentiquant.models.linear import Logistic
from sentiquant.text.base import Corpus, Featuriser, Split

_INNER_FOLDS = 3
_LIGHT_PENALTY = 10.0  # as `C`


class Pairs(NamedTuple):
    """Rows of a text and an aspect."""

    features: Any  # a row for each distinct text
    texts: np.ndarray  # each pair's row of `features`
    aspects: np.ndarray


@dataclass(eq=False, repr=False)
class PairFeatures:
    features: Featuriser  # of a text alone

    uses_aspect = True

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> Pairs:
        texts, positions = distinct_texts(rows)
        return Pairs(self.features.fit_transform(texts, None), positions, _aspects(rows))

    def transform(self, rows: pd.DataFrame) -> Pairs:
        texts, positions = distinct_texts(rows)
        return Pairs(self.features.transform(texts), positions, _aspects(rows))

    def split(self, corpus: Corpus, split: Split) -> tuple[Pairs, Pairs]:
        def of_texts() -> tuple[Corpus, np.ndarray, np.ndarray]:
            texts, positions = distinct_texts(corpus.rows)
            return Corpus(texts, np.zeros(len(texts))), positions, _aspects(corpus.rows)

        texts, positions, aspects = corpus.remember("distinct texts", of_texts, lambda _: 0)
        train, in_train = np.unique(positions[split.train], return_inverse=True)
        held, in_held = np.unique(positions[split.held], return_inverse=True)
        # The featuriser knows a fold by its `Split`, so every trial must bring the same one.
        of_fold = texts.remember(split, lambda: Split(train, held), lambda _: 0)
        train_features, held_features = self.features.split(texts, of_fold)
        return (
            Pairs(train_features, in_train, aspects[split.train]),
            Pairs(held_features, in_held, aspects[split.held]),
        )

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        texts, positions = distinct_texts(rows)
        return self.features.unread(texts)[positions]


@dataclass(eq=False, repr=False)
class PerAspect:
    """A copy of `estimator` for each aspect. Its scores are logits.

    A task's calibration is the same for all aspects, so it would leave rare ones too likely or too
    unlikely. Each aspect therefore gets an offset here, which is fitted to held-out scores.
    """

    estimator: Any

    def fit(self, X: Pairs, y: np.ndarray) -> Self:
        aspects, names = pd.factorize(X.aspects)
        self.aspects_: list[str] = names.tolist()
        self.estimators_ = []
        held_out = np.empty((len(y), len(self.estimator.labels)))
        for aspect in range(len(names)):
            rows = np.flatnonzero(aspects == aspect)
            features = X.features[X.texts[rows]]
            self.estimators_.append(replace(self.estimator).fit(features, y[rows]))
            held_out[rows] = self._held_out_scores(features, y[rows])

        counts = np.bincount(y, minlength=held_out.shape[1]) + 1
        self.prior_ = np.log(counts / counts.sum())
        self.offsets_: Logistic | None = None
        if (scored := ~np.isnan(held_out[:, 0])).any():
            self.spread_ = float(held_out[scored].std(axis=0).max().clip(1e-9))
            self.offsets_ = Logistic(labels=self.estimator.labels, C=_LIGHT_PENALTY)
            self.offsets_.fit(self._beside(held_out[scored], aspects[scored]), y[scored])
        return self

    def scores(self, X: Pairs) -> np.ndarray:
        """An aspect that it never saw gets the labels' overall shares."""
        aspects = pd.Index(self.aspects_).get_indexer(X.aspects)
        known = aspects >= 0
        scores = np.tile(self.prior_, (len(aspects), 1))
        for aspect in np.unique(aspects[known]):
            rows = aspects == aspect
            scores[rows] = self.estimators_[aspect].scores(X.features)[X.texts[rows]]
        if self.offsets_:
            scores[known] = self.offsets_.scores(self._beside(scores[known], aspects[known]))
        return scores - scores.mean(axis=1, keepdims=True)

    def _held_out_scores(self, features: Any, y: np.ndarray) -> np.ndarray:
        """NaN unless two labels have two rows each, as a fold would then have nothing to learn."""
        scores = np.full((len(y), len(self.estimator.labels)), np.nan)
        if np.count_nonzero(np.bincount(y) > 1) > 1:
            folds = np.argsort(np.argsort(y, kind="stable")) % _INNER_FOLDS  # even in each label
            for held in (folds == fold for fold in range(_INNER_FOLDS)):
                fitted = replace(self.estimator).fit(features[~held], y[~held])
                scores[held] = fitted.scores(features[held])
        return scores

    def _beside(self, scores: np.ndarray, aspects: np.ndarray) -> sparse.csr_array:
        """The scores, and a column for each aspect."""
        which = sparse.eye_array(len(self.aspects_), format="csr")[aspects]
        return sparse.hstack([sparse.csr_array(scores / self.spread_), which], format="csr")


def _aspects(rows: pd.DataFrame) -> np.ndarray:
    return one_spelling_each(rows["aspect"]).to_numpy()
