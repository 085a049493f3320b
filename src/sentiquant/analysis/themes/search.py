"""Which of a frame's phrases stand in each of some texts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.themes.encoder import Encoder
from sentiquant.analysis.themes.frame import Themes, is_exact, unquoted
from sentiquant.analysis.themes.words import UNSPACED_RUN, Words, stem

_TIE_BREAK = 1e-3
_ANOTHER_WORD = 0.5  # a cosine; `customs` and `customer` have 0.3, and `delays` and `delayed` 0.8


class _Phrase(NamedTuple):
    theme: int
    weight: float  # a little over 1, and the more so the earlier it stands in its theme's list
    is_exact: bool
    spellings: list[str]
    unspaced: str | None  # the phrase itself, if its script has no spaces between words


class PhraseSearch:
    def __init__(self, themes: Themes, vocabulary: Sequence[str], encoder: Encoder | None) -> None:
        """The encoder tells which of the texts' words share a phrase's stem and not its meaning."""
        self._theme_count = len(themes)
        self._phrases = [
            phrase
            for theme, (name, own) in enumerate(themes.phrases.items())
            for phrase in _phrases(theme, [*own, name] if themes.wordings(name) else own)
        ]
        own_words = sorted({word for phrase in self._phrases for word in phrase.spellings})
        self._stems = set(map(stem, own_words))
        self._other_words = _other_words(own_words, vocabulary, encoder) if encoder else {}

    def count(self, words: Words) -> np.ndarray:
        """How many different phrases of each theme each text has, shaped (texts, themes)."""
        index, texts = _Index(words, self._stems), pd.Series(words.texts, dtype="str")
        counts = np.zeros((len(texts), self._theme_count), dtype=np.float32)
        for phrase in self._phrases:
            if phrase.unspaced:  # where ICU ends a word depends on its neighbours
                found = np.flatnonzero(texts.str.contains(phrase.unspaced, regex=False))
            else:
                found = words.rows[self._places(phrase, index)]
            counts[found, phrase.theme] += phrase.weight
        return counts

    def _places(self, phrase: _Phrase, index: "_Index") -> np.ndarray:
        places = index.places(list(map(stem, phrase.spellings)))
        for step, word in enumerate(phrase.spellings):
            if phrase.is_exact:
                places = places[index.is_among(places + step, [word])]
            elif others := self._other_words.get(word):
                places = places[~index.is_among(places + step, others)]
        return places


def _phrases(theme: int, written: list[str]) -> Iterator[_Phrase]:
    """A phrase is left out if it is another form of an earlier one, unless both are exact."""
    words = Words.of(map(unquoted, written))
    seen: set[tuple[str, ...]] = {()}
    for place, spellings in enumerate(words.each_text()):
        exact, text = is_exact(written[place]), words.texts[place]
        stems = tuple(map(stem, spellings))
        if stems not in seen or (exact and stems):
            seen.add(stems)
            weight = 1 + _TIE_BREAK / np.sqrt(place + 1)
            unspaced = text if UNSPACED_RUN.search(text) else None
            yield _Phrase(theme, weight, exact, spellings, unspaced)


def _other_words(
    own_words: list[str], vocabulary: Sequence[str], encoder: Encoder
) -> dict[str, list[str]]:
    own, known = (
        pd.DataFrame({"word": list(words), "stem": list(map(stem, words))}, dtype="str")
        for words in (own_words, vocabulary)
    )
    pairs = own.merge(known, on="stem", suffixes=("", "_known"))
    if pairs.empty:
        return {}
    cosines = (encoder.vectors(pairs["word"]) * encoder.vectors(pairs["word_known"])).sum(axis=1)
    return pairs[cosines < _ANOTHER_WORD].groupby("word")["word_known"].agg(list).to_dict()


class _Index:
    """Where some stems stand in a batch."""

    def __init__(self, words: Words, stems: set[str]) -> None:
        self._words, self._spellings = words, np.array(words.spellings, dtype=object)
        self._numbers = {stem: number for number, stem in enumerate(stems)}
        self._stems = pd.Index(list(stems), dtype=object).get_indexer(words.stems)[words.ids]
        found = np.flatnonzero(self._stems >= 0)
        self._positions = found[np.argsort(self._stems[found], kind="stable")]
        self._starts = np.searchsorted(self._stems[self._positions], np.arange(len(stems) + 1))

    def places(self, stems: list[str]) -> np.ndarray:
        """Where the stems start to follow each other within a text."""
        first, *later = (self._numbers[stem] for stem in stems)
        at, rows = self._positions[self._starts[first] : self._starts[first + 1]], self._words.rows
        for step, number in enumerate(later, 1):
            at = at[at + step < len(self._stems)]
            at = at[(self._stems[at + step] == number) & (rows[at + step] == rows[at])]
        return at

    def is_among(self, places: np.ndarray, spellings: list[str]) -> np.ndarray:
        return np.isin(self._spellings[self._words.ids[places]], spellings)
