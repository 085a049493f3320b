"""Texts, with their aspects, as the token ids of a pretrained encoder."""

import html
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from sentiquant.errors import require
from sentiquant.text.base import Corpus, Split
from sentiquant.text.encoders import hub
from sentiquant.text.tokens import LINK

EncoderName = Annotated[str, MinLen(1)]
CHARACTERS_A_TOKEN = 40  # far above any real mean; it spares tokenising the whole of a huge text


def tidy(text: str) -> str:
    return " ".join(LINK.sub("http", html.unescape(text)).split())


@dataclass(frozen=True)
class Encoded:
    """A row for each text, padded with zeros."""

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
        self.__dict__.pop("_tokenizer", None)
        return self

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> Any:
        return self.fit(rows).transform(rows)

    def transform(self, rows: pd.DataFrame) -> Any:
        encodings = self._encode(rows)
        encoded = Encoded.of([e.ids for e in encodings], [e.type_ids for e in encodings])
        return replace(encoded, extra=rows["extra"].to_numpy(bool)) if "extra" in rows else encoded

    def split(self, corpus: Corpus, split: Split) -> tuple[Any, Any]:
        """Nothing here is learnt from the rows, so all folds share one pass."""
        key = (type(self).__name__, *astuple(self))
        every = corpus.remember(key, lambda: replace(self).fit_transform(corpus.rows), lambda _: 0)
        return every[split.train], every[split.held]

    def cut(self, rows: pd.DataFrame) -> np.ndarray:
        overflowing = np.array([bool(e.overflowing) for e in self._encode(rows)], dtype=bool)
        return overflowing | (rows["text"].str.len().to_numpy() > self._most_characters)

    def _encode(self, rows: pd.DataFrame) -> list[Any]:
        def tidied(column: str) -> list[str]:
            return [tidy(text[: self._most_characters]) for text in rows[column]]

        texts = tidied("text")
        aspects = tidied("aspect") if self.paired_ else [""] * len(texts)
        inputs = [(a, text) if a else text for a, text in zip(aspects, texts, strict=True)]
        return self._tokenizer.encode_batch(inputs)

    @property
    def _most_characters(self) -> int:
        return self.max_tokens * CHARACTERS_A_TOKEN

    @cached_property
    def _tokenizer(self) -> Any:
        return require("tokenizers", "encoders").Tokenizer.from_str(self.tokenizer_)
