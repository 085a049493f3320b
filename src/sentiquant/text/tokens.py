"""Normalising and splitting a whole batch of texts."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ASPECT, URL = "<aspect>", "<url>"

# Thai, Lao, Burmese, Khmer, Japanese and Chinese use no spaces, so each character is a token.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
# \w leaves out combining marks, which would cut Hindi or Arabic words at every vowel.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c)[0] == "M")
LETTER = rf"[^\W{UNSPACED}]"
_WORD = rf"{LETTER}+(?:[{_MARKS}]+{LETTER}*)*"
_EMOTICON = r"[:;=][-']?(?:[()\[\]|*]|[dpo/\\](?![\w/]))|<3(?!\d)|\^_*\^|-_+-"
# The other patterns would find these too, which are most tokens, at twice the cost.
_USUAL = r"\n|[@#]?[a-z]++(?![^ -/:-?\n])|[.,!?]"
_TOKEN = re.compile(
    rf"{_USUAL}|\d+(?:[.,]\d+)+|[@#]?{_WORD}|{ASPECT}|{URL}"
    rf"|'(?:s|t|d|m|re|ve|ll)\b|{_EMOTICON}|[^ ]"
)
EMOTICON = re.compile(rf"{_EMOTICON}|[\u2600-\u27bf\U0001f300-\U0001faff]")
LINK = re.compile(r"(?:https?://|www\.(?=\w))[!-~]+")
_ENTITY = re.compile(r"&#?\w{2,8};")


@dataclass(frozen=True, eq=False)
class Tokens:
    """A batch's words, or its characters, as one flat sequence."""

    names: list[str]
    ids: np.ndarray  # for each position, its index in `names`
    rows: np.ndarray  # for each position, the text that it is in

    def renamed(self, names: Iterable[str]) -> "Tokens":
        """A copy with a new name for each token. The tokens named "" are dropped."""
        names = list(names)
        kept = np.fromiter(map(bool, names), bool, len(names))
        positions = np.flatnonzero(kept[self.ids])
        ids = (np.cumsum(kept) - 1)[self.ids[positions]]
        return Tokens(list(filter(None, names)), ids, self.rows[positions])


def normalise(text: str, *, keep_case: bool = False) -> str:
    """The text in lower case on one line, with HTML entities resolved and one token for links."""
    if "&" in text:  # these tests are far quicker than a search that finds nothing
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = text if keep_case else text.lower()
    if "://" in text or "www." in text:
        text = LINK.sub(URL, text)
    has_odd_spaces = "  " in text or not text.isprintable()
    return " ".join(text.split()) if has_odd_spaces else text.strip()


def tokenise(text: str) -> list[str]:
    """The words, numbers, emoticons and punctuation of a normalised text."""
    return _TOKEN.findall(text)


def split_tokens(texts: Sequence[str], tokenise: Callable[[str], list[str]] = tokenise) -> Tokens:
    """Tokenise normalised texts. No token spans a space, so each distinct piece is done once."""
    pieces = pc.split_pattern(pa.array(texts, pa.large_string()), " ")
    coded = pieces.flatten().dictionary_encode()
    distinct, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.intp)
    ids, names = pd.factorize(np.array(tokenise("\n" + "\n".join(distinct)), dtype=object))
    inside = _split_at_line_ends(names.tolist(), ids)

    sizes = np.bincount(inside.rows, minlength=len(distinct))
    starts, counts = (np.cumsum(sizes) - sizes)[codes], sizes[codes]
    positions = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    rows = np.repeat(pieces.value_parent_indices().to_numpy().astype(np.int32), counts)
    return Tokens(inside.names, inside.ids[positions], rows)


class SplitTexts(NamedTuple):
    normalised: list[str]
    tokens: Tokens


_remembered = ContextVar[dict[tuple[str, ...], SplitTexts]]("remembered")


@contextmanager
def splitting_once() -> Iterator[None]:
    """Within this block, tokenise the same texts only once."""
    earlier = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(earlier)


def split_texts(texts: Iterable[str], aspects: Iterable[str] | None = None) -> SplitTexts:
    remembered, key = _remembered.get({}) if aspects is None else {}, tuple(texts)
    if key not in remembered:
        normalised = prepare_texts(key, aspects)
        remembered[key] = SplitTexts(normalised, split_tokens(normalised))
    return remembered[key]


def split_characters(texts: Sequence[str], first_row: int = 0) -> Tokens:
    points = code_points("".join(texts)).astype(np.intp)
    occurs = np.zeros(points.max(initial=0) + 1, dtype=bool)
    occurs[points] = True
    distinct = np.flatnonzero(occurs)
    ids = np.empty(len(occurs), dtype=np.intp)
    ids[distinct] = np.arange(len(distinct))
    lengths = np.fromiter(map(len, texts), int, len(texts))
    rows = np.repeat(first_row + np.arange(len(texts), dtype=np.int32), lengths)
    return Tokens(list(map(chr, distinct.tolist())), ids.take(points), rows)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)


def prepare_texts(texts: Iterable[str], aspects: Iterable[str] | None = None) -> list[str]:
    """Normalise texts and, given their aspects, put one token in place of each aspect's name."""
    normalised = [normalise(text) for text in texts]
    if aspects is None:
        return normalised
    return [
        name_pattern(aspect).sub(ASPECT, text) if aspect.strip() else text
        for text, aspect in zip(normalised, aspects, strict=True)
    ]


@lru_cache(maxsize=4096)
def name_pattern(name: str) -> re.Pattern[str]:
    """A pattern for a name in normalised text, as whole words. `\\b` would fail on `Yahoo!`."""
    name = normalise(name)
    before = f"(?<!{LETTER})" if re.match(LETTER, name[:1]) else ""
    after = f"(?!{LETTER})" if re.match(LETTER, name[-1:]) else ""
    return re.compile(before + re.escape(name) + after)


def _split_at_line_ends(names: list[str], ids: np.ndarray) -> Tokens:
    line_end = ids == 0  # the batch starts with one, so it was numbered first
    rows = np.cumsum(line_end, dtype=np.int32) - 1
    return Tokens(names, ids[~line_end], rows[~line_end])
