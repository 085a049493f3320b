"""Words that mark a group, such as its brand, and what training says of the texts that have them.

A model learns that such a word goes with a label. When only a group's shares move, no word can
become commoner than it is under some label, so one that does is known for a signature.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.metrics.shares import group_means
from sentiquant.text.word_counts import WordCounts

_WORDS = 100
_FEWEST_TEXTS = 5  # that have a word
_SIGNATURE_EXCESS = 0.2  # in the share of texts that have it
_STANDARD_ERRORS = 3
_MISSING_BELOW = 1 / 3  # of a word's least frequency under any label
_RIDGE = 5  # rows


class Expectation(NamedTuple):
    """What each group's words alone lead one to expect."""

    shift: np.ndarray  # of its shares from the training shares, (groups, labels)
    unlearnt: np.ndarray  # the part of that shift that the held-out answers didn't show
    leverage: np.ndarray  # one over the number of training rows behind a shift, (groups,)
    unfamiliarity: np.ndarray  # a variance: the effects of common words that it lacks


@dataclass(eq=False, repr=False)
class Signatures:
    """A ridge regression of the labels on whichever words are a group's signature."""

    def fit(
        self, found: WordCounts, truth: np.ndarray, classes: np.ndarray, answers: np.ndarray
    ) -> Self:
        """Keeps the words that say most about the labels. `answers` are held-out probabilities."""
        present = found.present
        centred_truth = truth - truth.mean(axis=0)
        counts = present.sum(axis=0)
        effects = present.T @ centred_truth
        spread = counts * (1 - counts / len(truth)) + _RIDGE
        explained = (effects**2).sum(axis=1) / spread
        ranked = np.lexsort([found.words, -explained.round(9)])
        kept = ranked[counts[ranked] >= _FEWEST_TEXTS][:_WORDS]

        marks = present[:, kept].toarray()
        by_class = group_means(marks, pd.factorize(classes)[0])
        self.words_ = found.words[kept]
        self.usual_ = marks.mean(axis=0)
        self.least_, self.most_ = by_class.min(axis=0), by_class.max(axis=0)
        centred = marks - self.usual_
        self.scatter_ = centred.T @ centred + _RIDGE * np.eye(len(kept))
        self.effects_ = effects[kept]
        self.unlearnt_effects_ = centred.T @ (truth - answers)
        return self

    def expect(self, frequencies: np.ndarray, rows: np.ndarray) -> Expectation:
        """From the share of each group's texts that have each of `words_`."""
        by_chance = _STANDARD_ERRORS * np.sqrt(self.usual_ * (1 - self.usual_) / rows[:, None])
        signatures = frequencies > self.most_ + _SIGNATURE_EXCESS + by_chance
        deviations = frequencies - self.usual_

        weights = np.zeros(frequencies.shape)
        for group in np.flatnonzero(signatures.any(axis=1)):
            words = signatures[group]
            scatter = self.scatter_[np.ix_(words, words)]
            weights[group, words] = np.linalg.solve(scatter, deviations[group, words])

        # A brand's texts lack the other brands' names, and its own name accounts for that.
        unexplained = frequencies - weights @ self.scatter_
        missing = unexplained < np.minimum(_MISSING_BELOW * self.least_, self.least_ - by_chance)
        effect_of_each = self.effects_ / np.diag(self.scatter_)[:, None]
        return Expectation(
            shift=weights @ self.effects_,
            unlearnt=weights @ self.unlearnt_effects_,
            leverage=(weights * deviations).sum(axis=1),
            unfamiliarity=(missing * (self.usual_ - unexplained) ** 2) @ effect_of_each**2,
        )
