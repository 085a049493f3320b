"""Whether new texts, or a model's answers to them, are unlike those of its validation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sentiquant.data.keys import hashed
from sentiquant.metrics.shares import group_means
from sentiquant.text import tokens

FALSE_ALARMS = 0.01
_COMMON_WORDS = 2000
_NEGLIGIBLE = 0.1  # standard deviations of a row, which no number of rows makes a drift
# What each sign says when it is low, and when it is high. A final model has learnt from more rows
# than those of its validation, so it is no warning if it knows more words, or is surer.
_SIGNS = [
    ("the texts have fewer familiar words", None),
    ("the texts are shorter", "the texts are longer"),
    ("the model is less sure of its answers", None),
]
SIGNS = len(_SIGNS)


def common_words(texts: pd.Series, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their hashes, and each text's signs as if its fold had been new."""
    units = _split(texts)
    words, signs = hashed(pd.Series(units.names)), np.zeros((len(texts), 2))

    def common(rows: np.ndarray) -> np.ndarray:
        counts = np.bincount(units.ids[rows[units.rows]], minlength=len(words))
        ranked = np.lexsort([words, -counts])[:_COMMON_WORDS]
        return np.sort(words[ranked[counts[ranked] > 0]])

    for held in (folds == fold for fold in np.unique(folds)):
        signs[held] = _text_signs(units, np.isin(words, common(~held)), len(texts))[held]
    return common(np.ones(len(texts), dtype=bool)), signs


@dataclass(eq=False, repr=False)
class DriftCheck:
    """Compares the mean of each sign with how it varied among the held-out groups."""

    words: np.ndarray
    independent: int  # how many independent groups those are worth

    def fit(self, text_signs: np.ndarray, probabilities: np.ndarray, groups: np.ndarray) -> Self:
        signs = np.column_stack([text_signs, probabilities.max(axis=1)])
        means = group_means(signs, groups)
        self.mean_, self.within_ = signs.mean(axis=0), signs.var(axis=0) + 1e-6
        between = means.var(axis=0) - self.within_ * np.mean(1 / np.bincount(groups))
        self.between_ = np.maximum(between, _NEGLIGIBLE**2 * self.within_)
        return self

    def signs(self, texts: pd.Series, probabilities: np.ndarray) -> np.ndarray:
        units = _split(texts)
        familiar = np.isin(hashed(pd.Series(units.names)), self.words)
        return np.column_stack(
            [_text_signs(units, familiar, len(texts)), probabilities.max(axis=1)]
        )

    def differences(self, means: np.ndarray, rows: int) -> list[str]:
        spread = np.sqrt((self.between_ + self.within_ / rows) * (1 + 1 / self.independent))
        tests = sum(said is not None for sign in _SIGNS for said in sign)
        limit = stdtrit(max(self.independent - 1, 1), 1 - FALSE_ALARMS / tests)
        steps = (means - self.mean_) / spread
        found = [sign[int(z > 0)] for sign, z in zip(_SIGNS, steps, strict=True) if abs(z) > limit]
        return list(filter(None, found))


def _split(texts: Iterable[str]) -> tokens.Units:
    return tokens.split_tokens(tokens.prepare_texts(texts))


def _text_signs(units: tokens.Units, familiar: np.ndarray, texts: int) -> np.ndarray:
    lengths = np.bincount(units.rows, minlength=texts).clip(1)
    known = np.bincount(units.rows, familiar[units.ids], minlength=texts)
    return np.column_stack([known / lengths, np.log(lengths)])
