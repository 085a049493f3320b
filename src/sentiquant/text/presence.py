"""Which words each text has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.data.keys import hashed
from sentiquant.text.tokens import prepare_texts, split_tokens


@dataclass(frozen=True)
class WordPresence:
    words: np.ndarray  # their hashes, which is all that a model keeps of them
    matrix: sparse.csc_array  # (texts, words), of 0 and 1

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        prepared = prepare_texts(texts)
        tokens = split_tokens(prepared)
        cells = (tokens.rows.astype(np.int32), tokens.ids.astype(np.int32))
        shape = (len(prepared), len(tokens.names))
        counts = sparse.csc_array((np.ones(len(tokens.ids)), cells), shape)
        return cls(hashed(pd.Series(tokens.names)), counts.sign())

    def among(self, words: np.ndarray) -> np.ndarray:
        """A dense column for each of these words."""
        columns = pd.Index(self.words).get_indexer(words)
        marks = np.zeros((self.matrix.shape[0], len(words)))
        marks[:, columns >= 0] = self.matrix[:, columns[columns >= 0]].toarray()
        return marks
