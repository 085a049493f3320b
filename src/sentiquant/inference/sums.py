"""All that is kept of rows once they are scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Sums:
    """Named arrays that add up over rows. Each method of estimating shares adds fields of its own.

    The first axis is groups. Scored rows start as groups of one.
    """

    rows: np.ndarray

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(**{n: np.concatenate([getattr(part, n) for part in parts]) for n in names})

    def __getitem__(self, groups: np.ndarray) -> Self:
        return self._map(lambda values: values[groups])

    def by_group(self, groups: np.ndarray) -> Self:
        """Added up within larger groups, which are numbered from 0."""
        lines = len(groups)
        shape = (groups.max(initial=-1) + 1, lines)
        members = sparse.csc_array((np.ones(lines), groups, np.arange(lines + 1)), shape)
        return self._map(lambda values: members @ values)

    def scaled(self, factors: np.ndarray) -> Self:
        """As if each group had so many times its rows."""
        return self._map(lambda values: (factors * values.T).T)

    def among_zeros(self, positions: np.ndarray, length: int) -> Self:
        """At these positions, among empty groups."""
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
