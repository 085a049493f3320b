"""Whether new texts, or a model's answers to them, are unlike those of its validation."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sentiquant.metrics.shares import group_means
from sentiquant.text.word_counts import WordCounts

FALSE_ALARMS = 0.01
_COMMON_WORDS = 2000
_NEGLIGIBLE = 0.1  # standard deviations of a row, which no number of rows makes a drift


class _Sign(NamedTuple):
    if_low: str
    if_high: str | None = None


# A final model has learnt from more rows than those of its validation, so it is no warning if it
# knows more words, or is surer.
_SIGNS = [
    _Sign("the texts have fewer familiar words"),
    _Sign("the texts are shorter", "the texts are longer"),
    _Sign("the model is less sure of its answers"),
]
SIGN_COUNT = len(_SIGNS)


class Vocabulary(NamedTuple):
    words: np.ndarray  # the hashes of the training texts' most common words
    text_signs: np.ndarray  # of each training text, as if its fold had been new


def common_words(texts: pd.Series, folds: np.ndarray) -> Vocabulary:
    found = WordCounts.of(texts)

    def most_common(rows: np.ndarray) -> np.ndarray:
        counts = rows @ found.counts
        ranked = np.lexsort([found.words, -counts])[:_COMMON_WORDS]
        occurring = ranked[counts[ranked] > 0]
        return np.sort(found.words[occurring])

    text_signs = np.zeros((len(texts), SIGN_COUNT - 1))
    for fold in np.unique(folds):
        held = folds == fold
        text_signs[held] = _text_signs(found, most_common(~held))[held]
    return Vocabulary(most_common(np.ones(len(texts), dtype=bool)), text_signs)


@dataclass(eq=False, repr=False)
class DriftCheck:
    """Compares the mean of each sign with how it varied among the held-out groups."""

    words: np.ndarray
    independent: int  # how many independent groups those are worth

    def fit(self, text_signs: np.ndarray, probabilities: np.ndarray, groups: np.ndarray) -> Self:
        signs = _with_certainty(text_signs, probabilities)
        self.mean_ = signs.mean(axis=0)
        self.within_ = signs.var(axis=0) + 1e-6
        by_chance = self.within_ * np.mean(1 / np.bincount(groups))
        between = group_means(signs, groups).var(axis=0) - by_chance
        self.between_ = np.maximum(between, _NEGLIGIBLE**2 * self.within_)
        return self

    def signs(self, found: WordCounts, probabilities: np.ndarray) -> np.ndarray:
        return _with_certainty(_text_signs(found, self.words), probabilities)

    def differences(self, means: np.ndarray, rows: int) -> list[str]:
        """A phrase for each sign whose mean lies outside a t prediction interval."""
        variance = (self.between_ + self.within_ / rows) * (1 + 1 / self.independent)
        t_values = (means - self.mean_) / np.sqrt(variance)
        tests = SIGN_COUNT + sum(sign.if_high is not None for sign in _SIGNS)
        limit = stdtrit(max(self.independent - 1, 1), 1 - FALSE_ALARMS / tests)
        found = []
        for sign, t in zip(_SIGNS, t_values, strict=True):
            if t < -limit:
                found.append(sign.if_low)
            elif t > limit and sign.if_high:
                found.append(sign.if_high)
        return found


def _text_signs(found: WordCounts, familiar: np.ndarray) -> np.ndarray:
    lengths = found.counts.sum(axis=1).clip(1)
    known = found.counts @ np.isin(found.words, familiar)
    return np.column_stack([known / lengths, np.log(lengths)])


def _with_certainty(text_signs: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return np.column_stack([text_signs, probabilities.max(axis=1)])
