"""A vector for each word, such that a text's vector is the sum of its words'.

An encoder is too slow to read a large file. So it reads a sample, and the words' vectors are
fitted to its answers. They then stand in for it on every text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from sentiquant.analysis.themes.encoder import Encoder
from sentiquant.analysis.themes.subjects import could_be_subjects
from sentiquant.analysis.themes.words import Words

_MOST_WORDS, _TEXTS_ENCODED = 8000, 3000
_RIDGE = 0.5
_LSA_DIMENSIONS = 64
_HANDLE = re.compile(r"@\w+ ?")  # it says whom a text is for, and not what it is about
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class WordVectors:
    vocabulary: pd.Index
    idf: np.ndarray
    vectors: np.ndarray  # (words, dimensions)
    intercept: np.ndarray
    mean: np.ndarray  # of the encoder's vectors for the sample

    @classmethod
    def fit(cls, sample: Words, encoder: Encoder | None) -> Self:
        """Without an encoder they come from latent semantic analysis of the sample."""
        uses = pd.DataFrame(
            {"row": sample.rows, "word": np.array(sample.spellings, "O")[sample.ids]}
        )
        is_a_handle = np.array([word.startswith("@") for word in sample.spellings], dtype=bool)
        uses = uses[(~is_a_handle if encoder else could_be_subjects(sample))[sample.ids]]
        texts_with = uses.drop_duplicates()["word"].value_counts().iloc[:_MOST_WORDS]
        idf = 1 + np.log((1 + len(sample.texts)) / (1 + texts_with.to_numpy(np.float32)))
        nothing = np.zeros((len(idf), 1), np.float32)
        unfitted = cls(
            pd.Index(texts_with.index, dtype=object), idf, nothing, *np.zeros((2, 1), "f4")
        )
        if not len(idf):
            return unfitted
        return unfitted._taught(sample, encoder) if encoder else unfitted._analysed(sample)

    def weights(self, words: Words, without: Sequence[str] = ()) -> sparse.csr_array:
        """Each text's tf-idf weights, in which a word counts once."""
        columns = self.vocabulary.get_indexer(words.spellings)
        columns = np.where(pd.Index(words.spellings).isin(without), -1, columns)[words.ids]
        cells = (words.rows[columns >= 0], columns[columns >= 0])
        shape = (len(words.texts), len(self.idf))
        weights = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape)
        weights.data = self.idf[weights.indices]
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights

    def of(self, weights: sparse.csr_array) -> np.ndarray:
        """The texts' vectors, at unit length. That of a text with no known word is 0."""
        vectors = weights @ self.vectors
        vectors[np.diff(weights.indptr) > 0] += self.intercept
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(_TINY)[:, None]
        return vectors

    def _taught(self, sample: Words, encoder: Encoder) -> Self:
        """A ridge regression, which starts from the encoder's vector for each word alone."""
        distinct = np.flatnonzero(~pd.Series(sample.texts).duplicated())
        chosen = np.random.default_rng(0).permutation(distinct)[:_TEXTS_ENCODED]
        weights = self.weights(sample)[chosen]
        targets = encoder.vectors([_HANDLE.sub("", sample.texts[each]) for each in chosen])
        alone = encoder.vectors(self.vocabulary)
        alone -= alone.mean(axis=0)

        guesses = weights @ alone
        mean_guess, mean_target = guesses.mean(axis=0), targets.mean(axis=0)
        guesses, targets = guesses - mean_guess, targets - mean_target
        slope = (guesses * targets).sum() / max((guesses**2).sum(), _TINY)
        kernel = (weights @ weights.T).toarray()
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        misses = scipy.linalg.solve(kernel, targets - slope * guesses, assume_a="pos")
        vectors = slope * alone + weights.T @ misses
        return replace(
            self, vectors=vectors, intercept=mean_target - slope * mean_guess, mean=mean_target
        )

    def _analysed(self, sample: Words) -> Self:
        directions = main_directions(self.weights(sample), _LSA_DIMENSIONS)
        zeros = np.zeros(directions.shape[1], "f4")
        return replace(self, vectors=directions, intercept=zeros, mean=zeros)


def main_directions(features: np.ndarray | sparse.sparray, most: int) -> np.ndarray:
    """The leading right singular vectors, as columns."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    return randomized_svd(features, min(most, *features.shape), random_state=0)[2].T.copy()
