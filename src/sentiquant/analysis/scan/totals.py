"""All that is kept of the scored rows: sums for each group and period."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sentiquant.inference.evidence import ProbabilitySums
from sentiquant.inference.sums import Additive, Sizes, Sums
from sentiquant.inference.units import RESPONDENT, UnitSums


@dataclass(frozen=True)
class RowCounts(Additive):
    """The rows that were read, and those of them that are left out of the figures."""

    read: np.ndarray
    blank: np.ndarray
    no_label: np.ndarray
    unreadable: np.ndarray


@dataclass(frozen=True)
class Design(Additive):
    """What each scored row stands for, and which units it is in. Its fields are never added."""

    stands_for: np.ndarray
    survey_weights: np.ndarray
    respondents: np.ndarray  # keys, which are 0 for none
    texts: np.ndarray


@dataclass(frozen=True)
class Totals:
    """A line for each group. Until they are merged, several lines may have the same keys."""

    keys: pd.DataFrame  # the group columns and then the period, as text; empty where there is none
    row_counts: RowCounts
    sizes: Sizes
    # Sums over the scored rows, each times its weight:
    basis_sums: Sums
    share_sums: ProbabilitySums  # for the view of shares
    measure_sums: ProbabilitySums  # for the view of the measure
    unit_sums: UnitSums

    @classmethod
    def of_rows(
        cls,
        keys: pd.DataFrame,
        design: Design,
        basis_sums: Sums,
        answers: np.ndarray,
        in_views: tuple[np.ndarray, np.ndarray],
    ) -> Self:
        """A line for each scored row. `in_views` are its answers as shares, and as the measure."""
        respondents, texts = design.respondents, design.texts
        sizes = Sizes.of_rows(design.stands_for, design.survey_weights, texts)
        of_units = np.column_stack([sizes.rows, sizes.weight, sizes.weight[:, None] * answers])
        is_lone = (respondents == 0) & (texts == 0)
        shares, measure = (ProbabilitySums.of_rows(x, sizes.weight, is_lone) for x in in_views)
        row_counts = RowCounts(np.ones(len(keys)), *np.zeros((3, len(keys))))
        units = UnitSums.of_rows(respondents, texts, of_units)
        return cls(keys, row_counts, sizes, basis_sums, shares, measure, units)

    def among(self, keys: pd.DataFrame, places: np.ndarray) -> Self:
        """These lines at the given places among those keys. The other lines are empty."""
        return self._with(keys, lambda name, sums: sums.among_zeros(places, len(keys)))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, lines: np.ndarray) -> Self:
        return self._with(self.keys.iloc[lines], lambda name, sums: sums[lines])

    def __add__(self, later: Self) -> Self:
        keys = pd.concat([self.keys, later.keys], ignore_index=True)
        both = self._with(keys, lambda name, sums: sums.concatenate([sums, getattr(later, name)]))
        return both.merged()

    def with_key(self, name: str, values: np.ndarray) -> Self:
        return replace(self, keys=self.keys.assign(**{name: values}))

    @property
    def respondents(self) -> float:
        """How many there are in all. A row that names none is its own."""
        named = self.unit_sums.kind == RESPONDENT
        unnamed = self.sizes.rows.sum() - self.unit_sums.rows[named].sum()
        return len(pd.unique(self.unit_sums.unit[named])) + unnamed

    @property
    def size(self) -> int:
        """How costly they are to add to."""
        return len(self) + len(self.unit_sums.unit)

    def merged(self, columns: Sequence[str] | None = None, *, sort: bool = False) -> Self:
        """One line for each combination of values in these columns; by default, in all."""
        keys = self.keys if columns is None else self.keys[list(columns)]
        group = group_numbers(keys, sort=sort)
        _, first_lines = np.unique(group, return_index=True)
        keys = keys.iloc[first_lines].reset_index(drop=True)
        return self._with(keys, lambda name, sums: sums.by_group(group))

    def _with(self, keys: pd.DataFrame, change: Callable[[str, Any], Any]) -> Self:
        changed = {name: change(name, sums) for name, sums in vars(self).items() if name != "keys"}
        return replace(self, keys=keys, **changed)


def group_numbers(keys: pd.DataFrame, *, sort: bool = False) -> np.ndarray:
    """For each line, the one that `Totals.merged` adds it to."""
    if keys.columns.empty:
        return np.zeros(len(keys), dtype=int)
    return keys.groupby(list(keys.columns), sort=sort).ngroup().to_numpy()
