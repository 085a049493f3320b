"""Texts as runs of words, with their stems, so that `delay` finds `Delayed` and `#delays`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Self

import numpy as np
from icu4py.breakers import WordBreaker

from sentiquant.text.tokens import UNSPACED, normalise, split_tokens, tokenise

UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")

_JOINERS = {"-", "‐"}  # `check-in` is `check in`
_MASK = re.compile(r"\[(?:link|number|e-mail|handle)\]")
_ARABIC_ARTICLE = re.compile("^(?:[وبفك]?ال|لل)(?=...)")
_LONGEST_STEMMED = 30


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

    def each_text(self, forms: list[str]) -> list[list[str]]:
        """`forms` has a word for each spelling, or "" to leave it out."""
        ends = np.searchsorted(self.rows, np.arange(1, len(self.texts)))
        in_order = np.array(forms, dtype=object)[self.ids]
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
