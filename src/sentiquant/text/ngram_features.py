"""The n-gram features of both papers, for training and for prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, Le
from scipy import sparse

from sentiquant.errors import InputError
from sentiquant.text import explanation, tokens
from sentiquant.text.base import Corpus, Split
from sentiquant.text.ngrams import Batch, Ngrams, Vocabulary, count_all, count_known
from sentiquant.text.stop_words import stop_words
from sentiquant.text.unread import Alphabet, Unread

_BATCH_CHARACTERS = 4_000_000  # each distinct word is tokenised once per batch
_CACHED_CHARACTERS = 100_000  # so few that their arrays fit in the processor's cache


@dataclass(kw_only=True, eq=False, repr=False)
class NgramFeatures:
    """Word and character n-grams, weighted, then cut to the `n_features` best by chi-squared."""

    unigrams: bool = True
    bigrams: bool = True
    trigrams: bool = True
    char_ngrams: Annotated[int, Ge(0), Le(8)] = 4
    markers: bool = True
    remove_stop_words: bool = False
    remove_negations: bool = False  # with the stop words, as the papers do
    replace_aspect: bool = False
    aspect_feature: bool = False
    positive_words: Sequence[str] = ()
    negative_words: Sequence[str] = ()
    weighting: Literal["tfidf", "binary"] = "tfidf"
    n_features: Annotated[int, Ge(1)] | None = None

    @property
    def uses_aspect(self) -> bool:
        return self.replace_aspect or self.aspect_feature

    def fit(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> Self:
        self.fit_transform(rows, y)
        return self

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> sparse.csr_array:
        self.stop_words_ = self._stop_words(with_negations=self.remove_negations)
        counts, names = count_all(self._batches(rows, self.stop_words_))
        columns, idf = self._rank(counts, y)
        columns, self.idf_ = columns[: self.n_features], idf[: self.n_features]
        self.names_: list[str] = names.take(columns).to_pylist()
        for derived in ("_vocabulary", "_alphabet"):
            self.__dict__.pop(derived, None)
        return self._weigh(counts[:, columns], self.idf_)

    def transform(self, rows: pd.DataFrame) -> sparse.csr_array:
        return self._weigh(self.count(rows), self.idf_)

    def count(self, rows: pd.DataFrame) -> sparse.csr_array:
        # An older model has no list, and removed negations too. No migration reaches a pickle.
        removed = getattr(self, "stop_words_", None)
        if removed is None:
            removed = self._stop_words(with_negations=True)
        return count_known(self._batches(rows, removed), self._vocabulary)

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        return np.where(self._alphabet.mostly_lacks(rows["text"]), Unread.MOST, Unread.NOTHING)

    def telling_words(
        self, rows: pd.DataFrame, directions: np.ndarray, answers: np.ndarray
    ) -> list[str]:
        weights = directions * self.idf_ if self.weighting == "tfidf" else directions
        names = self.get_feature_names_out()
        return explanation.telling_words(rows, answers, self.count, names, weights)

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        return np.array(self.names_, dtype=object)

    def split(self, corpus: Corpus, split: Split) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Tokenises the corpus once, and ranks each fold's n-grams once for any `n_features`."""
        count_settings = repr(astuple(replace(self, n_features=None)))

        def count_corpus() -> sparse.csr_array:
            removed = self._stop_words(with_negations=self.remove_negations)
            counts, _ = count_all(self._batches(corpus.rows, removed))
            return counts

        counts = corpus.remember(count_settings, count_corpus, matrix_bytes)

        def rank_fold() -> tuple[sparse.csc_array, sparse.csc_array, np.ndarray]:
            train = counts[split.train]
            columns, idf = self._rank(train, corpus.y[split.train])
            return train[:, columns].tocsc(), counts[split.held][:, columns].tocsc(), idf

        key = (count_settings, self.n_features is None, split)
        train, held, idf = corpus.remember(key, rank_fold, lambda fold: matrix_bytes(*fold[:2]))
        best = slice(self.n_features)
        return self._weigh(train[:, best], idf[best]), self._weigh(held[:, best], idf[best])

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.names_)

    @cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet(self.names_)

    def _rank(self, counts: sparse.csr_array, y: np.ndarray | None) -> tuple[np.ndarray, ...]:
        """The columns that occur in these rows, best first, and their idf."""
        documents = np.bincount(counts.indices, minlength=counts.shape[1])
        columns = np.flatnonzero(documents)
        if not len(columns):
            raise InputError("The texts give no features. Switch on unigrams or char_ngrams.")
        idf = np.log((1 + counts.shape[0]) / (1 + documents[columns])) + 1
        if self.n_features is None:
            return columns, idf
        from sklearn.feature_selection import chi2

        scores, _ = chi2(self._weigh(counts[:, columns], idf), y)
        order = np.argsort(np.nan_to_num(scores), kind="stable")[::-1]
        return columns[order], idf[order]

    def _weigh(self, counts: sparse.sparray, idf: np.ndarray) -> sparse.csr_array:
        matrix = counts.tocsr().astype(float)
        matrix.sort_indices()
        if self.weighting == "binary":
            return matrix.sign()
        matrix.data *= idf[matrix.indices]
        lengths = np.sqrt(matrix.power(2) @ np.ones(matrix.shape[1]))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix

    def _stop_words(self, *, with_negations: bool) -> list[str]:
        return stop_words(with_negations=with_negations) if self.remove_stop_words else []

    def _batches(self, rows: pd.DataFrame, removed: Sequence[str]) -> Iterator[Batch]:
        """Batches of n-grams, sized in characters so that long texts need no more memory."""
        for start, stop in _slices(rows["text"].str.len().to_numpy(int), _BATCH_CHARACTERS):
            yield stop - start, self._ngrams(rows.iloc[start:stop], removed)

    def _ngrams(self, rows: pd.DataFrame, removed: Sequence[str]) -> list[Ngrams]:
        aspects = rows["aspect"].tolist() if self.uses_aspect else []
        replaced = aspects if self.replace_aspect else None
        texts, every_token = tokens.split_texts(rows["text"].tolist(), replaced)
        names = every_token.names
        renamed = {
            **dict.fromkeys(removed, ""),
            **dict.fromkeys(self.positive_words, "<positive>"),
            **dict.fromkeys(self.negative_words, "<negative>"),
        }
        words = every_token.renamed(map(renamed.get, names, names)) if renamed else every_token
        wanted = (self.unigrams, self.bigrams, self.trigrams)
        kinds = [Ngrams(words, n) for n, on in enumerate(wanted, start=1) if on]
        if self.char_ngrams:
            for start, stop in _slices(list(map(len, texts)), _CACHED_CHARACTERS):
                characters = tokens.split_characters(texts[start:stop], start)
                kinds.append(Ngrams(characters, self.char_ngrams, "chars:", ""))
        if self.markers:
            kinds.append(Ngrams(every_token.renamed(map(_marker, names)), prefix="count:"))
        if self.aspect_feature:
            each = np.arange(len(rows))
            named = tokens.Tokens(tokens.prepare_texts(aspects), each, each)
            kinds.append(Ngrams(named, prefix="aspect:"))
        if not kinds:
            raise InputError("Every feature is switched off. Switch on unigrams or char_ngrams.")
        return kinds


def _slices(lengths: np.ndarray | list[int], characters: int) -> Iterator[tuple[int, int]]:
    """The start and stop of each slice of texts that has about this many characters."""
    numbers = np.cumsum(lengths) // characters
    return pairwise([0, *np.flatnonzero(np.diff(numbers)) + 1, len(lengths)])


def _marker(token: str) -> str:
    if token.isalnum() and token.isascii():  # a shortcut for most tokens
        return ""
    if token == tokens.URL:
        return "url"
    if tokens.EMOTICON.fullmatch(token):
        return "emoticon"
    return {"@": "mention", "#": "hashtag"}.get(token[0], "") if len(token) > 1 else ""


def matrix_bytes(*matrices: sparse.sparray) -> int:
    return sum(m.data.nbytes + m.indices.nbytes + 3 * m.indptr.nbytes for m in matrices)
