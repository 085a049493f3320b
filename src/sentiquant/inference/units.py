"""Sums for each unit: rows that are one piece of evidence, as they share a respondent or a text.

A row that has both is in three units. Its text's and its respondent's add to a variance, and that
of the pair takes away what they counted twice (Cameron, Gelbach and Miller, 2011).

A file may have as many texts as rows. So past a limit, texts are folded into buckets with random
signs, which keeps every sum of squares right to about 2% (a count sketch).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.data.copies import paired
from sentiquant.inference.sums import members

# A unit's kind is the last two bits of its key.
RESPONDENT, TEXT, _PAIR = 0, 1, 2
_KINDS = 4
_MOST_TEXT_LINES = 2**18
_BUCKETS = 2**13


@dataclass(frozen=True)
class UnitSums:
    """A line for each unit in each group. It is grouped and added like an `Additive`."""

    groups: int
    group: np.ndarray
    unit: np.ndarray
    # Its rows, their weight, and then their weighted answers; in float32, to save room.
    sums: np.ndarray
    is_folded: bool = False

    @classmethod
    def of_rows(cls, respondents: np.ndarray, texts: np.ndarray, sums: np.ndarray) -> Self:
        """Each row is a group of one. Its keys are 0 where it has no respondent or no such text."""
        pairs = np.zeros_like(texts)
        has_both = (respondents != 0) & (texts != 0)
        pairs[has_both] = paired(texts[has_both], respondents[has_both])
        keys = np.stack([respondents, texts, pairs])
        kind, row = np.nonzero(keys)
        unit = keys[kind, row] // _KINDS * _KINDS + kind.astype(np.uint64)
        return cls(len(sums), row, unit, sums.astype(np.float32)[row])

    @property
    def kind(self) -> np.ndarray:
        return self.unit.astype(np.uint8) % _KINDS

    @property
    def signs(self) -> np.ndarray:
        """Whether each line adds to a variance, or takes from it."""
        return np.where(self.kind == _PAIR, -1.0, 1.0)

    @property
    def rows(self) -> np.ndarray:
        return self.sums[:, 0].astype(float)

    @property
    def weights(self) -> np.ndarray:
        return self.sums[:, 1].astype(float)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Each line's weighted total, if each of the answers has one of these values."""
        return (self.sums @ np.r_[0, 0, values].astype(np.float32)).astype(float)

    def with_answers(self, columns: slice) -> Self:
        """The sums of only some of the answers."""
        return replace(self, sums=np.c_[self.sums[:, :2], self.sums[:, 2:][:, columns]])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        is_folded = any(part.is_folded for part in parts)
        parts = [part._folded() if is_folded else part for part in parts]
        starts = np.cumsum([0, *(part.groups for part in parts)])
        return cls(
            groups=starts[-1],
            group=np.concatenate([part.group + starts[n] for n, part in enumerate(parts)]),
            unit=np.concatenate([part.unit for part in parts]),
            sums=np.concatenate([part.sums for part in parts]),
            is_folded=is_folded,
        )

    def __getitem__(self, groups: np.ndarray) -> Self:
        places = np.full(self.groups, -1)
        places[groups] = np.arange(len(groups))
        moved = replace(self, groups=len(groups), group=places[self.group])
        return moved._lines(moved.group >= 0)

    def among_zeros(self, positions: np.ndarray, length: int) -> Self:
        return replace(self, groups=length, group=positions[self.group])

    def by_group(self, groups: np.ndarray) -> Self:
        """The sums within larger groups, which are numbered from 0."""
        merged = replace(self, groups=groups.max(initial=-1) + 1, group=groups[self.group])._added()
        if merged.is_folded or (merged.kind != RESPONDENT).sum() <= _MOST_TEXT_LINES:
            return merged
        return merged._folded()._added()

    def _lines(self, kept: np.ndarray) -> Self:
        if kept.all():
            return self
        return replace(self, group=self.group[kept], unit=self.unit[kept], sums=self.sums[kept])

    def _added(self) -> Self:
        """One line for each unit in each group."""
        line, distinct = pd.factorize(paired(self.unit, self.group), size_hint=len(self.unit))
        if len(distinct) == len(line):
            return self
        source = np.empty(len(distinct), dtype=int)
        source[line] = np.arange(len(line))
        sums = members(line, np.float32) @ self.sums
        return replace(self, group=self.group[source], unit=self.unit[source], sums=sums)

    def _folded(self) -> Self:
        if self.is_folded:
            return self
        is_folded = self.kind != RESPONDENT
        signs = np.where(is_folded & (self.unit >= 2**63), -1, 1).astype(np.float32)
        unit = np.where(is_folded, self.unit % (_BUCKETS * _KINDS), self.unit)
        return replace(self, unit=unit, sums=signs[:, None] * self.sums, is_folded=True)
