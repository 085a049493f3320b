"""Texts as their parts: sentences, cut again where a word such as "but" turns the opinion."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from icu4py.breakers import SentenceBreaker

from sentiquant.text.masking import masked

_END_OF_TEXT = "\u2029"  # at which ICU always ends a sentence
_LINE_BREAK = r"(?i)</?(br|hr|p|div|li|ul|ol)\b[^<>]*>|\\[rn]|[\r\x{2029}]"
_TAG = r"(?i)</?(a|span|b|i|u|em|strong|font|img)\b[^<>]*>|\\t"
_PLAIN_LINK = r"\bhttps?://\S+"
_MAY_BE_PRIVATE = r"\pL/\S|www\.|\d([\s()./\p{Pd}]{0,3}\d){6}"
_TURNS = (
    "but|however|although|though|whereas|except|aber|jedoch|mais|pero|porém|però|maar|tapi|tetapi"
    "|namun|но|لكن|ولكن"
)
# Each has a group before the cut and one after it. ICU needs a capital to start a sentence.
_CUTS = [
    rf"(?i)([\s,])((?:{_TURNS}),?\s+\pL)",
    r"(\pL{3} ?[.;]+ +)(\p{Ll})",
    "(.)(但是|不过|しかし)",
]
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, eq=False)
class Parts:
    """Every text has at least one part, and its parts stand together."""

    texts: list[str]  # of the parts
    rows: np.ndarray  # the text that each is from
    starts: np.ndarray  # each text's first part

    @classmethod
    def of(cls, texts: pd.Series) -> Self:
        cells = _without_markup(pa.array(texts.tolist(), pa.large_string()))
        # Half a phone number or a link would not be recognised in a quotation.
        cells = pc.replace_substring_regex(cells, _PLAIN_LINK, "[link]")  # `masked` is slower
        cells = _changed_where(cells, _MAY_BE_PRIVATE, masked)
        for cut in _CUTS:
            cells = pc.replace_substring_regex(cells, cut, "\\1\n\\2")

        parts: list[str] = []
        starts = [0]
        for sentence in SentenceBreaker(_END_OF_TEXT.join([*cells.to_pylist(), ""]), ""):
            if _LETTER.search(sentence):
                parts.append(sentence.strip())
            if sentence.endswith(_END_OF_TEXT):
                if len(parts) == starts[-1]:
                    parts.append(sentence.strip())
                starts.append(len(parts))
        return cls(
            parts,
            np.repeat(np.arange(len(texts)), np.diff(starts).astype(int)),
            np.array(starts[:-1], int),
        )

    @property
    def counts(self) -> np.ndarray:
        """How many parts each text has."""
        return np.bincount(self.rows, minlength=len(self.starts))

    @property
    def lengths(self) -> np.ndarray:
        return np.fromiter(map(len, self.texts), int, len(self.texts))

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each text's sum over its parts."""
        return np.add.reduceat(values, self.starts) if len(values) else values

    def most(self, values: np.ndarray) -> np.ndarray:
        """Each text's largest value among its parts."""
        return np.maximum.reduceat(values, self.starts) if len(values) else values


def _without_markup(cells: pa.Array) -> pa.Array:
    for _ in range(2):  # `&amp;amp;` is common
        cells = _changed_where(cells, r"&#?\w{2,8};|&amp", html.unescape)
    cells = pc.replace_substring_regex(cells, _LINE_BREAK, "\n")
    return pc.replace_substring_regex(cells, _TAG, " ")


def _changed_where(cells: pa.Array, pattern: str, change: Callable[[str], str]) -> pa.Array:
    """Arrow's search is far quicker than Python's, and few texts need the change."""
    found = pc.match_substring_regex(cells, pattern)
    changed = pa.array(map(change, cells.filter(found).to_pylist()), cells.type)
    return pc.replace_with_mask(cells, found, changed)
