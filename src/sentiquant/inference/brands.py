"""The effect of a group's brand names on the model's answers.

A model learns that a name, such as an airline's, goes with a label, so that group's answers differ
from the usual ones though nothing has swung. A swing in shares can't make a word commoner than it
is under every label, so a word that is commoner than that is taken for a brand name.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.metrics.shares import group_means
from sentiquant.text.word_counts import WordCounts

_WORDS = 100
_RIDGE = 5  # rows, which is also the fewest that must have a word
_BRAND_EXCESS = 0.2  # in the share of texts that have the word
_LACKING_BELOW = 1 / 3  # of the word's least frequency under any label
_STANDARD_ERRORS = 3


class BrandEffect(NamedTuple):
    """Both are shaped (groups, labels)."""

    shift: np.ndarray  # of the group's usual shares from the training shares
    unknown_variance: np.ndarray  # where it lacks the known brands, and so has one of its own


@dataclass(eq=False, repr=False)
class Brands:
    """A ridge regression of the training labels on whichever words are a group's brand names."""

    def fit(self, found: WordCounts, truth: np.ndarray, classes: np.ndarray) -> Self:
        """Keep the words that say most about the labels. `truth` is each row's label as shares."""
        present = found.present
        counts = present.sum(axis=0)
        effects = present.T @ (truth - truth.mean(axis=0))
        explained = (effects**2).sum(axis=1) / (counts * (1 - counts / len(truth)) + _RIDGE)
        ranked = np.lexsort([found.words, -explained.round(9)])
        kept = ranked[counts[ranked] >= _RIDGE][:_WORDS]

        marks = present[:, kept].toarray()
        by_class = group_means(marks, pd.factorize(classes)[0])
        self.words_ = found.words[kept]
        self.usual_ = marks.mean(axis=0)
        self.least_, self.most_ = by_class.min(axis=0), by_class.max(axis=0)
        centred = marks - self.usual_
        self.scatter_ = centred.T @ centred + _RIDGE * np.eye(len(kept))
        self.effects_ = effects[kept]
        return self

    def effect(self, frequencies: np.ndarray, rows: np.ndarray) -> BrandEffect:
        """The effect on each group, from the share of its texts that have each of `words_`."""
        by_chance = _STANDARD_ERRORS * np.sqrt(self.usual_ * (1 - self.usual_) / rows[:, None])
        is_brand = frequencies > self.most_ + _BRAND_EXCESS + by_chance
        deviations = frequencies - self.usual_

        weights = np.zeros(frequencies.shape)
        for group in np.flatnonzero(is_brand.any(axis=1)):
            words = is_brand[group]
            scatter = self.scatter_[np.ix_(words, words)]
            weights[group, words] = np.linalg.solve(scatter, deviations[group, words])

        # A known brand's texts lack the other brands' names, and its own name accounts for that.
        unexplained = frequencies - weights @ self.scatter_
        lacking = unexplained < np.minimum(_LACKING_BELOW * self.least_, self.least_ - by_chance)
        effect_of_each = self.effects_ / np.diag(self.scatter_)[:, None]
        return BrandEffect(
            shift=weights @ self.effects_,
            unknown_variance=(lacking * (self.usual_ - unexplained) ** 2) @ effect_of_each**2,
        )
