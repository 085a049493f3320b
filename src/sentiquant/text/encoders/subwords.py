"""Texts, with their aspects, as the token ids of a pretrained encoder."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property, partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from sentiquant.errors import require
from sentiquant.text.base import Corpus, Split
from sentiquant.text.encoders import hub
from sentiquant.text.tokens import LINK
from sentiquant.text.unread import Alphabet, mostly_lost, unread_parts

EncoderName = Annotated[str, MinLen(1)]
CHARACTERS_A_TOKEN = 40  # far above any real mean; it avoids tokenising all of a huge text

# Emoji and other pictures, with the marks that join them.
_PICTURES = re.compile(
    "[©®™\u2190-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff\u20e3\ufe0f]"
    "[\u200d\ufe0f\u20e3]*"
)


class TextPreparer:
    """Makes texts fit for one tokeniser, and tells which of them it can't read."""

    def __init__(self, read_back: Callable[[list[str]], list[str]], pieces: Iterable[str]) -> None:
        """`read_back` encodes texts and decodes them again, which drops unknown tokens."""
        self._read_back = read_back
        # WordPiece makes one unknown token of a word and an emoji that touches it.
        self._is_word_piece = "a" not in read_back(["a🫠"])[0]
        # It can also spell out a script that it has no word of, as BERT does Thai.
        self._alphabet = Alphabet(filter(_is_a_word_part, pieces)) if self._is_word_piece else None

    def prepare(self, text: str) -> str:
        text = LINK.sub("http", html.unescape(text))
        if self._is_word_piece:
            text = _PICTURES.sub(r" \g<0> ", text)
        return " ".join(text.split())

    def mostly_unknown(self, prepared: list[str]) -> np.ndarray:
        as_read = self._read_back(prepared) if prepared else []
        if self._alphabet:
            as_read = list(map(self._alphabet.known_part, as_read))
        return mostly_lost(prepared, as_read)


def _is_a_word_part(piece: str) -> bool:
    """Whether a piece is several letters or a Chinese character, and so has a meaning."""
    letters = piece.removeprefix("##")
    return len(letters) > 1 or "\u3400" <= letters <= "\u9fff"


@dataclass(frozen=True)
class Encoded:
    """Token ids, with a row for each text, padded with zeros."""

    ids: np.ndarray
    segments: np.ndarray  # which of the pair each token belongs to
    lengths: np.ndarray
    extra: np.ndarray  # whether the row is from a related dataset

    @classmethod
    def of(cls, ids: Sequence[Sequence[int]], segments: Sequence[Sequence[int]]) -> Self:
        # GPT-2 adds no token of its own, so a text such as `&nbsp;` has none.
        lengths = np.array([max(len(each), 1) for each in ids], dtype=int)
        padded_ids, padded_segments = np.zeros((2, len(ids), lengths.max(initial=0)), np.int32)
        for row, (own_ids, own_segments) in enumerate(zip(ids, segments, strict=True)):
            padded_ids[row, : len(own_ids)] = own_ids
            padded_segments[row, : len(own_segments)] = own_segments
        return cls(padded_ids, padded_segments, lengths, np.zeros(len(ids), dtype=bool))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray) -> "Encoded":
        return Encoded(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(kw_only=True, eq=False, repr=False)
class Subwords:
    """Encodes the pair (aspect, text), or the text alone where there is no aspect."""

    encoder: EncoderName = "distilbert/distilroberta-base"
    max_tokens: Annotated[int, Ge(8)] = 128
    read_aspect: bool = True

    @property
    def uses_aspect(self) -> bool:
        return self.paired_

    def fit(self, rows: pd.DataFrame) -> Self:
        tokenizer, longest = hub.load_tokenizer(self.encoder)
        tokenizer.enable_truncation(min(self.max_tokens, longest))
        self.tokenizer_: str = tokenizer.to_str()
        self.paired_: bool = self.read_aspect and bool((rows["aspect"] != "").any())
        for derived in ("_tokenizer", "_preparer"):
            self.__dict__.pop(derived, None)
        return self

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> Any:
        return self.fit(rows).transform(rows)

    def transform(self, rows: pd.DataFrame) -> Any:
        encodings = self._encode(self._prepared(rows["text"]), rows)
        encoded = Encoded.of([e.ids for e in encodings], [e.type_ids for e in encodings])
        return replace(encoded, extra=rows["extra"].to_numpy(bool)) if "extra" in rows else encoded

    def split(self, corpus: Corpus, split: Split) -> tuple[Any, Any]:
        """The features of both sides. Nothing is learnt from the rows, so folds share them."""
        key = (type(self).__name__, *astuple(self))
        every = corpus.remember(key, lambda: replace(self).fit_transform(corpus.rows), lambda _: 0)
        return every[split.train], every[split.held]

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        texts = self._prepared(rows["text"])
        too_long = np.array([bool(e.overflowing) for e in self._encode(texts, rows)], dtype=bool)
        too_long |= rows["text"].str.len().to_numpy() > self._most_characters
        return unread_parts(too_long, self._preparer.mostly_unknown(texts))

    def _prepared(self, texts: pd.Series) -> list[str]:
        return [self._preparer.prepare(text[: self._most_characters]) for text in texts]

    def _encode(self, texts: list[str], rows: pd.DataFrame) -> list[Any]:
        """Tokenise the prepared texts, each with its row's aspect."""
        aspects = self._prepared(rows["aspect"]) if self.paired_ else [""] * len(texts)
        inputs = [(a, text) if a else text for a, text in zip(aspects, texts, strict=True)]
        return self._tokenizer.encode_batch(inputs)

    @property
    def _most_characters(self) -> int:
        return self.max_tokens * CHARACTERS_A_TOKEN

    @cached_property
    def _tokenizer(self) -> Any:
        return require("tokenizers", "encoders").Tokenizer.from_str(self.tokenizer_)

    @cached_property
    def _preparer(self) -> TextPreparer:
        uncut = require("tokenizers", "encoders").Tokenizer.from_str(self.tokenizer_)
        uncut.no_truncation()
        return TextPreparer(partial(_read_back, uncut), uncut.get_vocab())


def _read_back(tokenizer: Any, texts: list[str]) -> list[str]:
    return tokenizer.decode_batch([each.ids for each in tokenizer.encode_batch_fast(texts)])
