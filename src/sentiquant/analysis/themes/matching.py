"""Which themes each text mentions, and in which of its parts.

docs/reference/themes.md has the rule.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from sentiquant.analysis.themes.encoder import Encoder
from sentiquant.analysis.themes.familiar import FamiliarWords
from sentiquant.analysis.themes.frame import Themes
from sentiquant.analysis.themes.learning import Examples, Weights, cross_fit
from sentiquant.analysis.themes.parts import Parts
from sentiquant.analysis.themes.search import PhraseSearch
from sentiquant.analysis.themes.vectors import WordVectors
from sentiquant.analysis.themes.words import Words

# In a file about flights every part is a little like "late flight". So a cosine counts from this
# much of the theme's mean cosine, and a part has its nearest theme if that leaves over `_NEAR`.
_OF_THE_MEAN, _NEAR = 0.75, 1 / 6
_FEW_WORDINGS = 4  # a name and three phrases
_LIKELY = 1 / 3  # the best threshold for F1 is about half of that F1
_LOG_ODDS_A_COSINE, _LOG_ODDS_A_PHRASE = 10, 5
_FAR_BEHIND = 3  # log odds; a part so much less like a theme than another is not about it
_SUREST = 0.05  # how near to 0 or 1 a probability that was given is taken to be
_USUAL_LENGTH = 100  # characters
_PARTS_AT_ONCE = 10_000

# What each clue adds to the log odds of a mention before any label is seen. The clues are: a
# constant, a phrase, the highest cosine, being a part's nearest theme, and the text's length.
_PRIOR = np.array([-2, 2, 0.7, 0.5, 0])
_PRIOR_BESIDE_GIVEN = np.array([0, 0, 0, 0, 0, 1])  # the last clue is the given log odds


class Matches(NamedTuple):
    parts: Parts
    words: Words  # of the parts
    # Shaped (texts, themes):
    chances: np.ndarray  # of a mention
    strength: np.ndarray  # a text's main theme is the strongest that it mentions
    # Shaped (parts, themes):
    likeness: np.ndarray  # in log odds

    def relevance(self) -> np.ndarray:
        """How much each part counts toward each theme. A text's parts add up to 1."""
        behind = self.parts.most(self.likeness)[self.parts.rows] - self.likeness
        return _softmax_by_text(np.where(behind > _FAR_BEHIND, -np.inf, self.likeness), self.parts)


class _Clues(NamedTuple):
    parts: Parts
    words: Words  # of the parts
    # Shaped (parts, themes):
    phrases: np.ndarray
    cosines: np.ndarray
    learnt: np.ndarray  # what the labels taught of the part's vector

    @property
    def is_nearest(self) -> np.ndarray:
        nearest = self.cosines.max(axis=1, keepdims=True, initial=_NEAR / 2)
        return self.cosines == nearest

    @property
    def likeness(self) -> np.ndarray:
        return _LOG_ODDS_A_COSINE * self.cosines + _LOG_ODDS_A_PHRASE * self.phrases.clip(max=1)

    def of_texts(self, given: np.ndarray | None) -> np.ndarray:
        """The clues in the order of `_PRIOR`, shaped (texts, themes, clues)."""
        parts = self.parts
        length = np.log(parts.total(parts.lengths).clip(1) / _USUAL_LENGTH)
        clues: list[np.ndarray | int] = [
            1,
            parts.most(self.phrases > 0),
            _LOG_ODDS_A_COSINE * (parts.most(self.cosines) - _NEAR),
            parts.most(self.is_nearest),
            length[:, None],
            *([] if given is None else [logit(given.clip(_SUREST, 1 - _SUREST))]),
        ]
        return np.stack(np.broadcast_arrays(*clues), axis=2, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Matcher:
    """Methods take any `given` chances of a mention, from columns or from a trained model."""

    themes: Themes
    search: PhraseSearch
    vectors: WordVectors
    familiar: FamiliarWords
    meanings: np.ndarray  # (dimensions, themes), with 0 for a theme that has none
    baselines: np.ndarray  # the cosine from which each theme's count
    weights: Weights | None = None  # once labels have taught it

    @classmethod
    def of(
        cls, themes: Themes, sample: Words, vectors: WordVectors, encoder: Encoder | None
    ) -> Self:
        meanings = np.zeros((len(vectors.intercept), len(themes)), np.float32)
        for theme, name in enumerate(themes.phrases):
            if encoder and len(vectors.vocabulary) and (wordings := themes.wordings(name)):
                mean = encoder.vectors(wordings).mean(axis=0)
                meanings[:, theme] = mean / np.linalg.norm(mean)
        return cls(
            themes,
            PhraseSearch(themes, vectors.vocabulary, encoder),
            vectors,
            FamiliarWords.of(sample),
            meanings,
            _OF_THE_MEAN * vectors.mean @ meanings,
        )

    def match(self, texts: pd.Series, given: np.ndarray | None = None) -> Matches:
        clues = self._clues(texts)
        parts, likeness = clues.parts, clues.likeness
        if self.weights:
            learnt = parts.total(_softmax_by_text(likeness, parts) * clues.learnt)
            chances = expit(self.weights.of_clues(clues.of_texts(given)) + learnt)
        elif given is not None:
            chances = given
        else:
            by_meaning = clues.is_nearest & (clues.cosines > self._thresholds)
            chances = parts.most(by_meaning | (clues.phrases > 0)).astype(float)
        strength = parts.total(clues.phrases) + 1e-4 * (parts.most(clues.cosines) + chances)
        return Matches(parts, clues.words, chances, strength, likeness + clues.learnt)

    def taught(
        self, texts: pd.Series, given: np.ndarray | None, mentioned: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """The matcher that labels teach, and each text's chances by the labels of other texts."""
        clues = self._clues(texts)
        parts = clues.parts
        examples = Examples(
            clues.of_texts(given),
            np.concatenate(list(self._vectors(clues.words))),
            _softmax_by_text(clues.likeness, parts),
            parts.rows,
            mentioned,
        )
        prior = _PRIOR if given is None else _PRIOR_BESIDE_GIVEN
        weights, chances = cross_fit(examples, prior, texts)
        return replace(self, weights=weights), chances

    @property
    def _thresholds(self) -> np.ndarray:
        """A long list of phrases misses less, and its mean is vaguer, so a part must be nearer."""
        counts = np.array([len(self.themes.wordings(name)) for name in self.themes.phrases])
        return _NEAR * np.sqrt((counts / _FEW_WORDINGS).clip(1))

    def _clues(self, texts: pd.Series) -> _Clues:
        parts = Parts.of(texts)
        words = Words.of(parts.texts)
        learnt = self.weights.of_vectors if self.weights else 0 * self.meanings
        both = np.hstack([self.meanings, learnt]).astype(np.float32)
        products = np.concatenate([vectors @ both for vectors in self._vectors(words)])
        cosines, learnt = np.hsplit(products, 2)
        return _Clues(parts, words, self.search.count(words), cosines - self.baselines, learnt)

    def _vectors(self, words: Words) -> Iterator[np.ndarray]:
        weights = self.vectors.weights(words)
        for start in range(0, max(len(words.texts), 1), _PARTS_AT_ONCE):
            yield self.vectors.of(weights[start : start + _PARTS_AT_ONCE])


def is_likely(chances: np.ndarray) -> np.ndarray:
    """Whether a text is said to mention a theme, where a yes or a no is needed."""
    return chances > _LIKELY


def _softmax_by_text(log_odds: np.ndarray, parts: Parts) -> np.ndarray:
    odds = np.exp(log_odds - parts.most(log_odds)[parts.rows])
    return odds / parts.total(odds)[parts.rows]
