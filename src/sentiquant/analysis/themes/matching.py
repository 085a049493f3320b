"""Which theme each text has. Found themes and a user's own are applied alike."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.themes.words import Words
from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

OTHER = "other"
MOST_THEMES, MOST_PHRASES = 200, 10_000

_TIE_BREAK = 1e-3
_SHORT_TEXT = 12  # words; a shorter text is no more typical for being so


class Matches(NamedTuple):
    theme: np.ndarray  # each text's, as a position in `Themes.names`
    typicality: np.ndarray  # high if it has much of its theme, and little of anything else


class Themes:
    """A text has the theme of which it has the most phrases, or else is `other`.

    In a tie, a phrase counts for more the earlier it stands in its theme's list.
    """

    def __init__(self, phrases: Mapping[str, Sequence[str]], origin: str = "") -> None:
        self.phrases = {str(name): _as_list(own) for name, own in phrases.items()}
        self.names = [*self.phrases, OTHER]
        self.origin = origin  # a sentence
        self._check()
        self._stems = [_stems(name, own) for name, own in self.phrases.items()]

    def match(self, texts: Iterable[str]) -> Matches:
        words = Words.of(texts)
        index = _Index(words, {stem for own in self._stems for phrase in own for stem in phrase})
        counts, weights = np.zeros((2, words.texts, len(self.names)))
        for theme, own in enumerate(self._stems):
            for place, phrase in enumerate(own, 1):
                texts_with = index.texts_with(phrase)
                counts[texts_with, theme] += 1
                weights[texts_with, theme] += 1 / np.sqrt(place)
        best = (counts + _TIE_BREAK * weights).argmax(axis=1)
        own_weight = weights[np.arange(words.texts), best]
        lengths = np.bincount(words.rows, minlength=words.texts)
        typicality = (2 * own_weight - weights.sum(axis=1)) / np.sqrt(lengths.clip(_SHORT_TEXT))
        return Matches(np.where(own_weight > 0, best, len(self.phrases)), typicality)

    def _check(self) -> None:
        if OTHER in map(one_spelling, self.phrases):
            raise InputError(f"{OTHER!r} is for the texts that fit no theme. Drop or rename it.")
        if len(self.phrases) > MOST_THEMES or sum(map(len, self.phrases.values())) > MOST_PHRASES:
            raise InputError(
                f"The limit is {MOST_THEMES} themes, with {MOST_PHRASES:,} phrases in all."
            )


class _Index:
    """Where some stems stand in a batch."""

    def __init__(self, words: Words, stems: set[str]) -> None:
        self._numbers = {stem: number for number, stem in enumerate(stems)}
        of_spellings = pd.Index(list(stems), dtype=object).get_indexer(words.stems)
        self._stems, self._rows = of_spellings[words.ids], words.rows
        found = np.flatnonzero(self._stems >= 0)
        self._positions = found[np.argsort(self._stems[found], kind="stable")]
        self._starts = np.searchsorted(self._stems[self._positions], np.arange(len(stems) + 1))

    def texts_with(self, phrase: tuple[str, ...]) -> np.ndarray:
        first, *later = (self._numbers[stem] for stem in phrase)
        at = self._positions[self._starts[first] : self._starts[first + 1]]
        for step, number in enumerate(later, 1):
            at = at[at + step < len(self._stems)]
            at = at[(self._stems[at + step] == number) & (self._rows[at + step] == self._rows[at])]
        return self._rows[at]


def _as_list(phrases: str | Sequence[str]) -> list[str]:
    return [phrases] if isinstance(phrases, str) else list(map(str, phrases))


def _stems(name: str, phrases: list[str]) -> list[tuple[str, ...]]:
    words = Words.of(phrases or [""])
    distinct = dict.fromkeys(map(tuple, filter(None, words.each_text(words.stems))))
    if not distinct:
        raise InputError(f"The theme {name!r} has no word to look for. Give it one.")
    return list(distinct)
