"""Texts as runs of words, with their stems, so that `delay` finds `Delayed` and `#delays`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Self

import numpy as np
import pandas as pd
from icu4py.breakers import WordBreaker

from sentiquant.text.tokens import UNSPACED, normalise, split_tokens, tokenise

UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")

_JOINERS = {"-", "‐"}  # `check-in` is `check in`
_MASK = re.compile(r"\[(?:link|number|e-mail|handle)\]")
_ARABIC_ARTICLE = re.compile("^(?:[وبفك]?ال|لل)(?=...)")
_LONGEST_STEMMED = 30
_THAI_AND_ITS_KIN = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+")
_BOUND = 0.9  # of a piece's uses


@dataclass(frozen=True, eq=False)
class Words:
    """A batch's words and punctuation, as one flat sequence."""

    texts: list[str]  # normalised
    spellings: list[str]
    ids: np.ndarray  # for each position, its index in `spellings`
    rows: np.ndarray  # for each position, the text that it is in

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        normalised = list(map(normalise, texts))
        tokens = split_tokens(normalised, _split)
        tokens = tokens.renamed(map(_bare, tokens.names))
        return cls(normalised, tokens.names, tokens.ids, tokens.rows)

    @cached_property
    def stems(self) -> list[str]:
        """The stem of each spelling."""
        return list(map(stem, self.spellings))

    def with_fragments_joined(self) -> Self:
        """ICU cuts a word that it doesn't know into pieces, which then hardly ever stand apart."""
        may_join = np.array([bool(_THAI_AND_ITS_KIN.fullmatch(x)) for x in self.spellings], bool)
        if not may_join.any():
            return self
        first, second = self.ids[:-1], self.ids[1:]
        _, pair, together = np.unique(
            [first, second], axis=1, return_inverse=True, return_counts=True
        )
        uses = np.bincount(self.ids)
        is_bound = together[pair] >= np.maximum(_BOUND * np.maximum(uses[first], uses[second]), 2)
        joins = is_bound & may_join[first] & may_join[second] & (np.diff(self.rows) == 0)
        starts = np.flatnonzero(np.r_[True, ~joins])
        joined = np.add.reduceat(np.array(self.spellings, dtype=object)[self.ids], starts)
        ids, spellings = pd.factorize(joined)
        return replace(self, spellings=list(spellings), ids=ids, rows=self.rows[starts])

    def each_text(self) -> list[list[str]]:
        ends = np.searchsorted(self.rows, np.arange(1, len(self.texts)))
        in_order = np.array(self.spellings, dtype=object)[self.ids]
        return [list(filter(None, words)) for words in np.split(in_order, ends)]


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    """Porter's rules for English. Other words stay as they are, but for the Arabic article."""
    is_plain = word.isascii() and word.isalpha() and len(word) <= _LONGEST_STEMMED
    return _porter()(word) if is_plain else _ARABIC_ARTICLE.sub("", word)


def _split(text: str) -> list[str]:
    """ICU's dictionaries split the scripts that have no spaces."""
    words: list[str] = []
    for number, piece in enumerate(UNSPACED_RUN.split(_MASK.sub(" ", text))):
        # Normalising took a Thai vowel apart, and the dictionary has it whole.
        words += (
            WordBreaker(piece.replace("\u0e4d\u0e32", "ำ"), "") if number % 2 else tokenise(piece)
        )
    return words


def _bare(token: str) -> str:
    return "" if token in _JOINERS else token.removeprefix("#")


@cache
def _porter() -> Callable[[str], str]:
    from gensim.parsing.porter import PorterStemmer

    return PorterStemmer().stem
