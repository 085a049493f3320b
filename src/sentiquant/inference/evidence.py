"""What the scorer's own answers show in each group, given the rows' weights and their units.

Variances are by linearisation. docs/reference/intervals.md has the equations.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.inference.sums import Sizes, Sums
from sentiquant.inference.units import TEXT, UnitSums

_NO_VARIATION = 1e-12


@dataclass(frozen=True)
class ProbabilitySums(Sums):
    """The columns are each label's probability, and then the expected rank, from 0 to 1."""

    totals: np.ndarray
    squares: np.ndarray
    # Over the rows that are in no unit, each times its squared weight:
    lone_rows: np.ndarray
    lone_totals: np.ndarray
    lone_squares: np.ndarray

    @classmethod
    def of_rows(cls, probabilities: np.ndarray, weights: np.ndarray, is_lone: np.ndarray) -> Self:
        values, lone_rows = _with_rank(probabilities), is_lone * weights**2
        squares = values**2
        return cls(
            rows=weights,
            totals=weights[:, None] * values,
            squares=weights[:, None] * squares,
            lone_rows=lone_rows,
            lone_totals=lone_rows[:, None] * values,
            lone_squares=lone_rows[:, None] * squares,
        )


class SharedUnits(NamedTuple):
    """The lines of the units that are in several groups."""

    lines: np.ndarray
    number: np.ndarray  # of each line's unit, from 0
    signs: np.ndarray  # of each unit


@dataclass(frozen=True)
class Evidence:
    """The answers in one view, for groups that each have a scored row."""

    sums: ProbabilitySums
    sizes: Sizes
    units: UnitSums
    matrix: np.ndarray  # how each of the units' answers counts toward each of the view's

    @classmethod
    def of_rows(cls, probabilities: np.ndarray, groups: np.ndarray) -> Self:
        """The evidence of rows that are independent and count alike."""
        ones, none = np.ones(len(groups)), np.zeros(len(groups), dtype=np.uint64)
        sums = ProbabilitySums.of_rows(probabilities, ones, is_lone=ones)
        sizes = Sizes.of_rows(ones, ones, none)
        units = UnitSums.of_rows(none, none, np.column_stack([ones, ones, probabilities]))
        same = np.eye(probabilities.shape[1])
        return cls(sums.by_group(groups), sizes.by_group(groups), units.by_group(groups), same)

    @cached_property
    def means(self) -> np.ndarray:
        return self.sums.totals / self.sums.rows[:, None]

    @cached_property
    def row_variance(self) -> np.ndarray:
        variance = self.sums.squares / self.sums.rows[:, None] - self.means**2
        return np.where(variance > _NO_VARIATION, variance, 0)

    @cached_property
    def squared_weights(self) -> np.ndarray:
        """The sum of the units' squared weights."""
        squares = self.sums.lone_rows + self._over_units(self.units.weights**2)
        return np.maximum(squares, self.sizes.squared_weights)

    @cached_property
    def effective_units(self) -> np.ndarray:
        """Kish's effective number of rows, where a unit's rows count as one."""
        return self.sums.rows**2 / self.squared_weights

    @cached_property
    def of_the_file(self) -> np.ndarray:
        """The part of the chance that is not of `--sample`, but in which rows the file has."""
        return 1 - (self.sizes.squared_weights - self.sizes.file_squares) / self.squared_weights

    @cached_property
    def units_in_the_file(self) -> np.ndarray:
        """What `effective_units` would be if all the rows were scored."""
        return self.effective_units / self.of_the_file

    @cached_property
    def effective_texts(self) -> np.ndarray:
        """`effective_units` where only copies count as one, and a respondent's rows don't."""
        of_texts = self._over_units((self.units.kind == TEXT) * self.units.weights**2)
        squares = np.maximum(self.sizes.stock_squares + of_texts, self.sizes.squared_weights)
        return self.sums.rows**2 / squares

    @cached_property
    def relative_variance(self) -> np.ndarray:
        """The variance of each mean over that of a row. With no variation, a unit is one row."""
        variance = self.deviations(self.means) / self.sums.rows[:, None] ** 2
        as_units = np.broadcast_to(1 / self.effective_units[:, None], variance.shape).copy()
        return np.divide(variance, self.row_variance, out=as_units, where=self.row_variance > 0)

    def deviations(self, centres: np.ndarray) -> np.ndarray:
        """The sum of the units' squared weighted deviations from each group's centres."""
        sums = self.sums
        lone = sums.lone_squares - centres * (
            2 * sums.lone_totals - centres * sums.lone_rows[:, None]
        )
        columns = range(centres.shape[1])
        of_units = [self._over_units(self.residuals(centres, column) ** 2) for column in columns]
        return (lone + np.column_stack(of_units)).clip(0)

    def residuals(self, centres: np.ndarray, column: int) -> np.ndarray:
        """Each line's weighted deviation from its group's centre."""
        units = self.units
        totals = units.totals(_with_rank(self.matrix)[:, column])
        return totals - units.weights * centres[units.group, column]

    @cached_property
    def shared_units(self) -> SharedUnits:
        lines = np.flatnonzero(pd.Series(self.units.unit).duplicated(keep=False))
        number, distinct = pd.factorize(self.units.unit[lines])
        signs = np.ones(len(distinct))
        signs[number] = self._signs[lines]
        return SharedUnits(lines, number, signs)

    def by_shared_unit(self, values: np.ndarray) -> sparse.csr_array:
        """A value of each line, shaped (groups, shared units)."""
        lines, number, signs = self.shared_units
        places = (self.units.group[lines], number)
        return sparse.csr_array((values[lines], places), (self.units.groups, len(signs)))

    @cached_property
    def _signs(self) -> np.ndarray:
        return self.units.signs

    def _over_units(self, squares: np.ndarray) -> np.ndarray:
        return np.bincount(self.units.group, self._signs * squares, self.units.groups)


def _with_rank(probabilities: np.ndarray) -> np.ndarray:
    ranks = np.linspace(0, 1, probabilities.shape[1])
    return np.column_stack([probabilities, probabilities @ ranks])
