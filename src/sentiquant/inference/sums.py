"""All that is kept of rows once they are scored."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse

_TINY = 1e-100


@dataclass(frozen=True)
class Additive:
    """Named arrays that add up over rows.

    The first axis is groups. Scored rows start as groups of one.
    """

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(**{n: np.concatenate([getattr(part, n) for part in parts]) for n in names})

    @classmethod
    def stack(cls, layers: Sequence[Self]) -> Self:
        """Several sums of the same groups, along a new last axis."""
        names = [field.name for field in fields(cls)]
        return cls(**{n: np.stack([getattr(each, n) for each in layers], -1) for n in names})

    def layer(self, number: int) -> Self:
        return self._map(lambda values: values[..., number])

    def __getitem__(self, groups: np.ndarray) -> Self:
        return self._map(lambda values: values[groups])

    def by_group(self, groups: np.ndarray) -> Self:
        """The sums within larger groups, which are numbered from 0."""
        in_group = members(groups)

        def added(values: np.ndarray) -> np.ndarray:
            flat = values.reshape(len(values), math.prod(values.shape[1:]))
            return (in_group @ flat).reshape(in_group.shape[0], *values.shape[1:])

        return self._map(added)

    def scaled(self, factors: np.ndarray) -> Self:
        """The sums as if each group had so many times its rows."""
        return self._map(lambda values: (factors * values.T).T)

    def among_zeros(self, positions: np.ndarray, length: int) -> Self:
        """These groups at the given positions, among empty groups."""
        if len(positions) == length:
            return self

        def place(values: np.ndarray) -> np.ndarray:
            placed = np.zeros((length, *values.shape[1:]))
            placed[positions] = values
            return placed

        return self._map(place)

    def _map(self, change: Callable[[np.ndarray], np.ndarray]) -> Self:
        changed = {field.name: change(getattr(self, field.name)) for field in fields(self)}
        return type(self)(**changed)


@dataclass(frozen=True)
class Sums(Additive):
    """Sums in which each row counts by its weight. Each way of estimating adds its own fields."""

    rows: np.ndarray  # the sum of the weights


@dataclass(frozen=True)
class Sizes(Additive):
    """How large each group is. How many rows were scored is kept apart from what they stand for.

    A scored row's weight is its survey weight, times the rows that it stands for under `--sample`.
    """

    count: np.ndarray  # the scored rows
    rows: np.ndarray  # the rows that they stand for, which the shares are among
    weight: np.ndarray
    squared_weights: np.ndarray
    file_squares: np.ndarray  # what that would be if all the rows were scored
    stock_squares: np.ndarray  # its part from rows with a stock answer or no text

    @classmethod
    def of_rows(cls, stands_for: np.ndarray, survey_weights: np.ndarray, texts: np.ndarray) -> Self:
        weights = stands_for * survey_weights
        return cls(
            count=np.ones(len(weights)),
            rows=stands_for,
            weight=weights,
            squared_weights=weights**2,
            file_squares=weights * survey_weights,
            stock_squares=(texts == 0) * weights**2,
        )

    @property
    def effective_count(self) -> np.ndarray:
        """The size of a simple random sample that is worth as much as the scored rows (Kish)."""
        return self.weight * self.effective_fraction

    @property
    def effective_fraction(self) -> np.ndarray:
        """Weighted sums, scaled by this, are those of such a sample."""
        return self.weight / self.squared_weights.clip(_TINY)


def members(groups: np.ndarray, dtype: type = float) -> sparse.csc_array:
    """The matrix that adds up lines within their groups, which are numbered from 0."""
    lines = len(groups)
    shape = (groups.max(initial=-1) + 1, lines)
    return sparse.csc_array((np.ones(lines, dtype), groups, np.arange(lines + 1)), shape)
