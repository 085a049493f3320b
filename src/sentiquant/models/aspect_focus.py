"""N-gram features that favour the clauses which are about a row's aspect.

What is about an aspect is learnt from which texts have a row for it, so its name need not occur.
"""

import re
from dataclasses import astuple, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.data.rows import distinct_texts, one_spelling_each
from sentiquant.models.label_svms import OneVsAll
from sentiquant.text.base import Corpus, Split
from sentiquant.text.ngram_features import NgramFeatures, matrix_bytes

# Saved models depend on these, as they do on the tokeniser.
_BETWEEN_CLAUSES = re.compile(
    r"(?<=[.!?;\n])\s+(?=\S)|(?<=[。！？；])(?=\w)|(?<=\S)\s+(?=(?:but|however|(?:al)?though)\b)",
    re.IGNORECASE,
)
_SHARPNESS = 2.0  # a clause's log weight, for each standard deviation of its relevance
_WHOLE_TEXT = 0.5  # the weight of all clauses alike, where that of the relevant ones is 1
_ASPECT = 0.3  # the value of the feature that names the aspect

_CUE_FINDER = OneVsAll(labels=[0, 1], C=0.3, class_weight="balanced")


class _Clauses(NamedTuple):
    rows: pd.DataFrame  # the clauses of the distinct texts
    of_text: sparse.csr_array  # for each distinct text, a 1 for each of its clauses
    texts: np.ndarray  # for each of the original rows, its distinct text

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "_Clauses":
        texts, positions = distinct_texts(rows)
        parts = [_BETWEEN_CLAUSES.split(text) for text in texts["text"].tolist()]
        clauses = [clause for own in parts for clause in own]
        starts, count = np.cumsum([0, *map(len, parts)]), len(clauses)
        of_text = sparse.csr_array((np.ones(count), np.arange(count), starts), (len(parts), count))
        return cls(pd.DataFrame({"text": clauses, "aspect": ""}, dtype="str"), of_text, positions)


@dataclass(eq=False, repr=False)
class FocusedFeatures:
    """A weighted sum of the features of a text's clauses, and a feature for each aspect."""

    features: NgramFeatures  # of a clause

    uses_aspect = True

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> sparse.csr_array:
        clauses = _Clauses.of(rows)
        features = self.features.fit_transform(clauses.rows)
        self._learn_cues(rows, clauses, features)
        weights, parts = self._factors(rows, clauses, features)
        return _for_liblinear(weights @ parts)

    def transform(self, rows: pd.DataFrame) -> Any:
        """A product that is left unworked, or a text's n-grams would be copied for each aspect."""
        from scipy.sparse.linalg import aslinearoperator

        clauses = _Clauses.of(rows)
        weights, parts = self._factors(rows, clauses, self.features.transform(clauses.rows))
        return aslinearoperator(weights) @ aslinearoperator(parts)

    def split(self, corpus: Corpus, split: Split) -> tuple[sparse.csr_array, Any]:
        def fit_fold() -> tuple[sparse.csr_array, Any]:
            own = FocusedFeatures(replace(self.features))
            train = own.fit_transform(corpus.rows.iloc[split.train])
            return train, own.transform(corpus.rows.iloc[split.held])

        key = ("focused", repr(astuple(self.features)), split)
        return corpus.remember(key, fit_fold, lambda fold: matrix_bytes(fold[0]))

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        texts, positions = distinct_texts(rows)
        return self.features.unread(texts)[positions]

    def _learn_cues(
        self, rows: pd.DataFrame, clauses: _Clauses, features: sparse.csr_array
    ) -> None:
        """For each aspect, how strongly each n-gram says that a text has it."""
        aspects, names = pd.factorize(one_spelling_each(rows["aspect"]))
        whole_texts = _for_liblinear(_unit_rows(clauses.of_text) @ features)
        self.aspects_: list[str] = names.tolist()
        self.cues_ = np.zeros((len(names), features.shape[1]), np.float32)
        for aspect in range(len(names)):
            has_it = np.isin(np.arange(whole_texts.shape[0]), clauses.texts[aspects == aspect])
            cues = replace(_CUE_FINDER).fit(whole_texts, has_it.astype(int)).directions()[1]
            self.cues_[aspect] = cues / (features @ cues).std().clip(1e-9)

    def _factors(
        self, rows: pd.DataFrame, clauses: _Clauses, features: sparse.csr_array
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The rows' weights for the clauses and the aspects, and the features of those."""
        aspects = pd.Index(self.aspects_).get_indexer(one_spelling_each(rows["aspect"]))
        count = len(self.aspects_)
        # An aspect that it never saw has the position -1, which these give zeros.
        relevance = np.pad(features @ self.cues_.T, [(0, 0), (0, 1)])
        which = sparse.eye_array(count + 1, count, format="csr")[aspects]

        even = clauses.of_text[clauses.texts]
        focused = even.copy()
        own = relevance[even.indices, np.repeat(aspects, np.diff(even.indptr))]
        focused.data = np.exp(_SHARPNESS * own.clip(-50, 50))
        of_clauses = _unit_rows(focused) + _WHOLE_TEXT * _unit_rows(even)
        return (
            sparse.hstack([of_clauses, _ASPECT * which], format="csr"),
            sparse.block_diag([features, sparse.eye_array(count)], format="csr"),
        )


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(matrix.power(2).sum(axis=1) ** -0.5) @ matrix


def _for_liblinear(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix = matrix.tocsr()
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix
