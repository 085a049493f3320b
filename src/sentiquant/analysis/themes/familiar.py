"""The words that a file's texts share, by which a typical text is told from keyboard noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.analysis.themes.words import Words

_TELLING_LENGTH = 40  # letters; a shorter text says little more than its theme's name
_RUNNING_ON = 120  # letters; a longer one is mostly about several things


@dataclass(frozen=True, eq=False)
class FamiliarWords:
    spellings: pd.Index

    @classmethod
    def of(cls, sample: Words) -> Self:
        """The words that stand in two texts or more."""
        texts_with = _has_word(sample).sum(axis=0)
        shared = pd.Index(sample.spellings, dtype=object)[texts_with > 1].unique()
        return cls(shared[[word[:1].isalpha() for word in shared]] if len(shared) else shared)

    def plainness(self, words: Words) -> np.ndarray:
        """From 0 to 1: whether each text has enough different familiar words, and little else."""
        lengths = np.fromiter(map(len, words.spellings), float, len(words.spellings))
        familiar = _has_word(words) @ (lengths * (self.spellings.get_indexer(words.spellings) >= 0))
        whole = np.bincount(words.rows, lengths[words.ids], len(words.texts))
        whole = whole.clip(1)
        fullness, brevity = (
            x.clip(max=1) for x in (familiar / _TELLING_LENGTH, _RUNNING_ON / whole)
        )
        return fullness * brevity * familiar / whole


def _has_word(words: Words) -> sparse.csr_array:
    shape = (len(words.texts), len(words.spellings))
    return sparse.csr_array((np.ones(len(words.ids), bool), (words.rows, words.ids)), shape)
