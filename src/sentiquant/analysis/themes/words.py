"""Texts as runs of stems, so that `delay` finds `Delayed` and `#delays`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Self

import numpy as np

from sentiquant.text.tokens import split_texts

_JOINERS = {"-", "‐"}  # `check-in` is `check in`
_LONGEST_STEMMED = 30


@dataclass(frozen=True, eq=False)
class Words:
    """A batch's words and punctuation, as one flat sequence."""

    texts: int
    spellings: list[str]
    stems: list[str]  # of each spelling
    ids: np.ndarray  # for each position, its index in those two
    rows: np.ndarray  # for each position, the text that it is in

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        normalised, tokens = split_texts(texts)
        tokens = tokens.renamed(map(_bare, tokens.names))
        stems = list(map(stem, tokens.names))
        return cls(len(normalised), tokens.names, stems, tokens.ids, tokens.rows)

    def each_text(self, forms: list[str]) -> list[list[str]]:
        """`forms` has a word for each spelling, or "" to leave it out."""
        ends = np.searchsorted(self.rows, np.arange(1, self.texts))
        in_order = np.array(forms, dtype=object)[self.ids]
        return [list(filter(None, words)) for words in np.split(in_order, ends)]


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    """Porter's rules are for English, and leave most other words as they are."""
    is_plain = word.isascii() and word.isalpha() and len(word) <= _LONGEST_STEMMED
    return _porter()(word) if is_plain else word


def _bare(token: str) -> str:
    return "" if token in _JOINERS else token.removeprefix("#")


@cache
def _porter() -> Callable[[str], str]:
    from gensim.parsing.porter import PorterStemmer

    return PorterStemmer().stem
