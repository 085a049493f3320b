"""Word vectors, and texts as sequences of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pandas as pd
from annotated_types import Ge

from sentiquant.errors import require
from sentiquant.text import tokens
from sentiquant.text.base import Corpus, Split
from sentiquant.text.unread import Alphabet, unread_parts


@dataclass(eq=False, repr=False)
class WordVectors:
    """A row of `matrix` for each of `words`; an unknown word gets zeros.

    With a subword `tokenizer` (as JSON) the rows are its pieces, `words` is empty where a piece is
    no whole word, and any word is the mean of its pieces.
    """

    words: list[str]
    matrix: np.ndarray
    tokenizer: str | None = None

    def lookup(self, words: Sequence[str]) -> np.ndarray:
        if self.tokenizer is None:
            pieces = [[self._rows[word]] if word in self._rows else [] for word in words]
        else:
            # The space gives the pieces that the word has inside a sentence.
            spaced = [f" {word}" for word in words]
            pieces = [e.ids for e in self._subwords.encode_batch(spaced, add_special_tokens=False)]
        vectors = np.zeros((len(words), self.matrix.shape[1]), dtype=np.float32)
        for position, rows in enumerate(pieces):
            if rows:
                vectors[position] = self.matrix[rows].mean(axis=0, dtype=np.float32)
        return vectors

    def nearest(self, word: str, count: int = 10) -> list[str]:
        """The words closest by cosine, or none if the word is unknown."""
        vector = self.lookup([word])[0]
        if not vector.any():
            return []
        others = [row for other, row in self._rows.items() if other != word]
        candidates = self.matrix[others].astype(np.float32)
        closeness = candidates @ vector / np.linalg.norm(candidates, axis=1).clip(1e-9)
        return [self.words[others[i]] for i in np.argsort(-closeness, kind="stable")[:count]]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words) if word}

    @cached_property
    def _subwords(self) -> Any:
        return require("tokenizers", "encoders").Tokenizer.from_str(self.tokenizer)


@dataclass(frozen=True)
class Sequences:
    """Texts as rows of indices into `table`. Row 0 of the table is the padding, all zeros."""

    ids: np.ndarray
    table: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray) -> "Sequences":
        return Sequences(self.ids[rows], self.table)

    @property
    def lengths(self) -> np.ndarray:
        return np.count_nonzero(self.ids, axis=1)


@dataclass(kw_only=True, eq=False, repr=False)
class VectorSequences:
    """Frozen vectors for a text's first `max_tokens` tokens.

    `mark_aspect` puts one fixed vector in place of the aspect's name, so that two companies in one
    headline can get different scores.
    """

    vectors: WordVectors
    mark_aspect: bool = False
    max_tokens: Annotated[int, Ge(1)] = 200

    @property
    def uses_aspect(self) -> bool:
        return self.mark_aspect

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> Sequences:
        return self.transform(rows)

    def transform(self, rows: pd.DataFrame) -> Sequences:
        words = self._tokens(rows)
        table = self.vectors.lookup(words.names)
        table[0] = 0  # the line end, which no text holds
        if tokens.ASPECT in words.names:
            table[words.names.index(tokens.ASPECT)] = self._mark
        positions = np.arange(len(words.rows)) - np.searchsorted(words.rows, words.rows)
        kept = positions < self.max_tokens
        ids = np.zeros((len(rows), positions[kept].max(initial=0) + 1), dtype=np.int32)
        ids[words.rows[kept], positions[kept]] = words.ids[kept]
        return Sequences(ids, table)

    def split(self, corpus: Corpus, split: Split) -> tuple[Sequences, Sequences]:
        sequences = corpus.remember(
            (self.vectors, self.mark_aspect, self.max_tokens),
            lambda: self.transform(corpus.rows),
            lambda made: made.ids.nbytes + made.table.nbytes,
        )
        return sequences[split.train], sequences[split.held]

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        too_long = np.bincount(self._tokens(rows).rows, minlength=len(rows)) > self.max_tokens
        return unread_parts(too_long, self._alphabet.mostly_lacks(rows["text"]))

    @cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet(self.vectors.words)

    def _tokens(self, rows: pd.DataFrame) -> tokens.Tokens:
        aspects = rows["aspect"].tolist() if self.mark_aspect else None
        return tokens.split_texts(rows["text"].tolist(), aspects).tokens

    @cached_property
    def _mark(self) -> float:
        """Each entry of the aspect's vector. It fills every dimension, so dropout can't hide it."""
        return float(self.vectors.matrix.std(dtype=np.float32))
