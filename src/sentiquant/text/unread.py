"""How much of a text a model can't read, or won't answer for."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
import pandas as pd

from sentiquant.text.tokens import normalise


class Unread(IntEnum):
    NOTHING = 0
    THE_END = 1  # it is too long
    # No answer:
    MOST = 2  # it is in characters that the model doesn't know
    REFUSED = 3  # by an LLM or its server
    INVALID = 4  # an LLM wrote something else than it was asked for


def unread_parts(too_long: np.ndarray, mostly_unknown: np.ndarray) -> np.ndarray:
    return np.select([mostly_unknown, too_long], [Unread.MOST, Unread.THE_END], Unread.NOTHING)


def mostly_lost(texts: Sequence[str], as_read: Sequence[str]) -> np.ndarray:
    """Whether each text lost over half of its letters or, if it has none, of its emoji."""

    def is_lost(text: str, kept: str) -> bool:
        counts = str.isalpha if any(map(str.isalpha, text)) else _is_symbol
        return 2 * sum(map(counts, kept)) < sum(map(counts, text))

    return np.array([is_lost(*pair) for pair in zip(texts, as_read, strict=True)], dtype=bool)


class Alphabet:
    """The letters in a model's words. A model of English words, say, can't read Thai."""

    def __init__(self, words: Iterable[str]) -> None:
        known = re.escape("".join(sorted(set("".join(words)))))
        self._unknown_letter = re.compile(rf"[^\W\d_{known}]", re.IGNORECASE)

    def known_part(self, text: str) -> str:
        return text if text.isascii() else self._unknown_letter.sub("", text)

    def mostly_lacks(self, texts: pd.Series) -> np.ndarray:
        found = np.zeros(len(texts), dtype=bool)
        for position, text in enumerate(texts.tolist()):
            if not text.isascii() and self._unknown_letter.search(text):
                whole = normalise(text)
                found[position] = mostly_lost([whole], [self.known_part(whole)])[0]
        return found


def _is_symbol(character: str) -> bool:
    return unicodedata.category(character) in ("So", "Cn")  # Cn: an emoji newer than Python
