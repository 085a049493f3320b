"""Sets of labelled rows, whose true shares are therefore known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.text.word_counts import WordCounts

_DRAWS = 200
_ROWS_A_CLUSTER, _FEWEST_CLUSTERS, _MOST_CLUSTERS = 100, 4, 20
_CLUSTERED_WORDS, _CLUSTERED_ROWS = 2000, 20_000


@dataclass(frozen=True)
class Samples:
    rows: np.ndarray
    sample: np.ndarray  # for each of `rows`, its sample's number

    @classmethod
    def of_groups(cls, groups: pd.Series) -> Self:
        """A sample for each group. Rows with no group are left out."""
        rows = np.flatnonzero(groups != "")
        return cls(rows, pd.factorize(groups.iloc[rows])[0])

    @classmethod
    def of_similar_texts(cls, texts: pd.Series, seed: int) -> Self:
        """k-means clusters, which differ in their words as products or topics do."""
        from sklearn.cluster import KMeans
        from sklearn.feature_extraction.text import TfidfTransformer

        found = WordCounts.of(texts)
        present = found.present
        commonest = np.lexsort([found.words, -present.sum(axis=0)])[:_CLUSTERED_WORDS]
        vectors = TfidfTransformer().fit_transform(present[:, commonest].tocsr())
        fitted_on = vectors[np.random.default_rng(seed).permutation(len(texts))[:_CLUSTERED_ROWS]]
        wanted = np.clip(len(texts) // _ROWS_A_CLUSTER, _FEWEST_CLUSTERS, _MOST_CLUSTERS)
        distinct = len(np.unique(fitted_on @ np.sqrt(np.arange(2, len(commonest) + 2))))
        clusters = KMeans(min(wanted, distinct), n_init=1, random_state=seed).fit(fitted_on)
        return cls(np.arange(len(texts)), pd.factorize(clusters.predict(vectors))[0])

    @classmethod
    def drawn(cls, classes: np.ndarray, size: int, seed: int) -> Self:
        """Random samples whose shares vary around those of all the rows."""
        rng = np.random.default_rng(seed)
        _, label, counts = np.unique(classes, return_inverse=True, return_counts=True)
        concentration = 2 * len(counts) * counts / len(classes)
        drawn = [
            rng.choice(len(classes), size, p=(shares / counts)[label])
            for shares in rng.dirichlet(concentration.clip(0.1), _DRAWS)
        ]
        return cls(np.concatenate(drawn), np.repeat(np.arange(_DRAWS), size))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *map(len, parts[:-1])])
        numbers = [part.sample + first for part, first in zip(parts, firsts, strict=True)]
        return cls(np.concatenate([part.rows for part in parts]), np.concatenate(numbers))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.sample)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each sample's mean of each column, from values for all the rows."""
        rows_used = self._members.shape[1]
        return self._members @ values[:rows_used] / self.sizes[:, None]

    @cached_property
    def _members(self) -> sparse.csr_array:
        """How often each sample holds each row, as far as the last row that any holds."""
        cells, shape = (self.sample, self.rows), (len(self), self.rows.max(initial=0) + 1)
        by_row = sparse.csc_array((np.ones(len(self.rows)), cells), shape)  # needs less sorting
        return by_row.tocsr()

    def only(self, kept: np.ndarray) -> Self:
        """The samples with only the `kept` ones of `rows`, numbered afresh in the same order."""
        _, numbers = np.unique(self.sample[kept], return_inverse=True)
        return type(self)(self.rows[kept], numbers)

    def redrawn(self, rng: np.random.Generator) -> Self:
        """A bootstrap draw: each sample's rows, drawn with replacement."""
        order = np.argsort(self.sample, kind="stable")
        firsts = np.cumsum(self.sizes) - self.sizes
        picks = firsts[self.sample] + rng.integers(self.sizes[self.sample])
        return type(self)(self.rows[order[picks]], self.sample)

    def at_least(self, rows: int) -> Self:
        return self.only(self.sizes[self.sample] >= rows)
