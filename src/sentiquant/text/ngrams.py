"""Counting n-grams with NumPy, with no Python loop over them.

An n-gram's key is a 64-bit polynomial hash of its name. That hash composes, so the keys of a whole
batch follow from the hashes of its distinct tokens, and names are spelt out only when a vocabulary
is learnt. Models store the names, never the keys.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sentiquant.text.tokens import Tokens, code_points

_BASE = np.uint64(0x9E3779B97F4A7C15)
_SLOTS_PER_KEY, _MOST_BITS = 8, 24
_EMPTY, _SHARED = -1, -2


class _Hashes(NamedTuple):
    """The hashes of some names. Both parts wrap at 2**64."""

    value: np.ndarray
    shift: np.ndarray  # the factor that moves another hash past the name

    def followed_by(self, other: "_Hashes") -> "_Hashes":
        return _Hashes(self.value * other.shift + other.value, self.shift * other.shift)


@dataclass(frozen=True)
class Ngrams:
    """Every run of `n` tokens within a text, named `prefix + joiner.join(tokens)`."""

    tokens: Tokens
    n: int = 1
    prefix: str = ""
    joiner: str = " "

    def keys(self) -> np.ndarray:
        """The key of the n-gram at each position, even if it runs on into the next text."""
        count = max(len(self.tokens.ids) - self.n + 1, 0)
        prefix, joiner = _hash([self.prefix]), _hash([self.joiner])
        token = _hashes_of(self.tokens)
        keys = prefix.followed_by(token).value.take(self.tokens.ids[:count])
        if self.n > 1:
            value, shift = (part.take(self.tokens.ids) for part in joiner.followed_by(token))
            for offset in range(1, self.n):
                keys *= shift[offset : offset + count]
                keys += value[offset : offset + count]
        return keys

    def within_a_text(self) -> np.ndarray:
        """Whether each n-gram of `keys` lies within one text."""
        rows = self.tokens.rows
        return rows[: max(len(rows) - self.n + 1, 0)] == rows[self.n - 1 :]

    def spell(self, starts: np.ndarray) -> pa.Array:
        names = pa.array(self.tokens.names, pa.string())
        parts = [names.take(self.tokens.ids[starts + offset]) for offset in range(self.n)]
        joined = pc.binary_join_element_wise(*parts, self.joiner)
        return pc.binary_join_element_wise(self.prefix, joined, "").cast(pa.large_string())


Batch = tuple[int, list[Ngrams]]  # the number of texts, and their n-grams of each kind


class Vocabulary:
    """A hash table from n-grams' keys to their columns, which is quicker than pandas' own.

    The few keys that share a slot are left to pandas.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.size, self._keys = len(names), _hash(names).value
        self._bits = min((_SLOTS_PER_KEY * self.size).bit_length(), _MOST_BITS)
        slots = self._slots(self._keys)
        shared = np.bincount(slots)[slots] > 1
        self._table = np.full(2**self._bits, _EMPTY, dtype=np.int32)
        self._table[slots] = np.where(shared, _SHARED, np.arange(self.size))
        self._sharing_columns = np.flatnonzero(shared)
        self._sharing = pd.Index(self._keys[shared])

    def find(self, keys: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions, among those marked, of the known keys, and their columns."""
        columns = self._table.take(self._slots(keys))
        positions = np.flatnonzero((columns != _EMPTY) & among)
        keys, columns = keys.take(positions), columns.take(positions)
        if len(shared := np.flatnonzero(columns == _SHARED)):
            columns[shared] = self._sharing_columns[self._sharing.get_indexer(keys[shared])]
        known = np.flatnonzero(self._keys.take(columns) == keys)
        return positions.take(known), columns.take(known)

    def _slots(self, keys: np.ndarray) -> np.ndarray:
        return ((keys * _BASE) >> np.uint64(64 - self._bits)).view(np.int64)


def count_known(batches: Iterable[Batch], vocabulary: Vocabulary) -> sparse.csr_array:
    """Count the n-grams of the vocabulary, and ignore the rest."""
    blocks = []
    for size, kinds in batches:
        rows, columns = [], []
        for ngrams in kinds:
            starts, found = vocabulary.find(ngrams.keys(), ngrams.within_a_text())
            rows.append(ngrams.tokens.rows.take(starts))
            columns.append(found)
        blocks.append(_matrix(rows, columns, (size, vocabulary.size)))
    return sparse.vstack(blocks, format="csr")


def count_all(batches: Iterable[Batch]) -> tuple[sparse.csr_array, pa.Array]:
    """Count every n-gram. Returns the counts and the columns' names, which are sorted."""
    blocks, all_keys, all_names = [], [], []
    seen = 0
    for size, kinds in batches:
        rows, columns = [], []
        for ngrams in kinds:
            starts = np.flatnonzero(ngrams.within_a_text())
            keys = ngrams.keys()[starts]
            codes, examples = _distinct(keys)
            rows.append(ngrams.tokens.rows[starts])
            columns.append(codes + seen)
            all_keys.append(keys[examples])
            all_names.append(ngrams.spell(starts[examples]))
            seen += len(examples)
        blocks.append(_matrix(rows, columns, (size, seen)))

    # Each batch numbered its n-grams alone: merge them into one vocabulary.
    codes, examples = _distinct(np.concatenate(all_keys))
    names = pa.concat_arrays(all_names).take(examples)
    order = pc.sort_indices(names).to_numpy()
    column = np.argsort(order).astype(np.int32)[codes]
    merged = [
        sparse.csr_array((b.data, column[b.indices], b.indptr), (b.shape[0], len(names)))
        for b in blocks
    ]
    counts = sparse.vstack(merged, format="csr")
    counts.sort_indices()
    return counts, names.take(order)


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code for each key, and for each code one position that has it."""
    codes, uniques = pd.factorize(keys)
    examples = np.empty(len(uniques), dtype=int)
    examples[codes] = np.arange(len(codes))
    return codes, examples


def _matrix(
    rows: list[np.ndarray], columns: list[np.ndarray], shape: tuple[int, int]
) -> sparse.csr_array:
    # liblinear takes 32-bit indices only.
    row, column = (np.concatenate(parts, dtype=np.int32) for parts in (rows, columns))
    return sparse.coo_array((np.ones(len(row), np.float32), (row, column)), shape).tocsr()


@lru_cache(maxsize=1)  # words are asked for once for each length of n-gram
def _hashes_of(tokens: Tokens) -> _Hashes:
    return _hash(tokens.names)


def _hash(names: Sequence[str]) -> _Hashes:
    lengths = np.fromiter(map(len, names), int, len(names))
    ends = np.cumsum(lengths)
    powers = np.cumprod(np.r_[np.uint64(1), np.full(lengths.max(initial=0), _BASE)])
    points = code_points("".join(names)) + np.uint64(1)
    terms = points * powers[np.repeat(ends - 1, lengths) - np.arange(len(points))]
    sums = np.r_[np.uint64(0), np.cumsum(terms)]
    return _Hashes(value=sums[ends] - sums[ends - lengths], shift=powers[lengths])
