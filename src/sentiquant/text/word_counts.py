"""How often each text has each word."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.data.keys import hashed
from sentiquant.text.tokens import split_texts


@dataclass(frozen=True)
class WordCounts:
    words: np.ndarray  # their hashes, which is all that a model keeps of them
    counts: sparse.csc_array  # (texts, words)

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        prepared, tokens = split_texts(texts)
        cells = (tokens.rows.astype(np.int32), tokens.ids.astype(np.int32))
        shape = (len(prepared), len(tokens.names))
        counts = sparse.csc_array((np.ones(len(tokens.ids)), cells), shape)
        return cls(hashed(pd.Series(tokens.names, dtype=object)), counts)

    @property
    def present(self) -> sparse.csc_array:
        return self.counts.sign()

    def marks(self, words: np.ndarray) -> np.ndarray:
        """Whether each text has each of these words."""
        columns = pd.Index(self.words).get_indexer(words)
        marks = np.zeros((self.counts.shape[0], len(words)))
        found = self.counts[:, columns[columns >= 0]].tocoo()
        marks[found.row, np.flatnonzero(columns >= 0)[found.col]] = 1
        return marks
