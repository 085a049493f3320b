"""A population's true figures, for the groups and months that a sentence names."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.claims.stories import FIRST_MONTH, KINDS, NETS, Population

ALL = slice(None)
Groups = slice | list[int]


def months_in(name: str) -> slice:
    """The months of a name such as "May 2023" or "March to May 2023"."""
    first, _, last = name.rpartition(" to ")
    first = first or last
    if not re.search(r"\d", first):
        first += last[-5:]
    start, end = ((pd.Period(each, "M") - FIRST_MONTH).n for each in (first, last))
    return slice(start, end + 1)


def group_in(name: str) -> int:
    return int(name.removeprefix("Shop "))


def sign(difference: float) -> int:
    return int(np.sign(round(difference, 9)))


@dataclass(frozen=True)
class Truth:
    population: Population

    @property
    def groups(self) -> range:
        return range(len(self.population.nets))

    def shares(self, groups: Groups = ALL, months: slice = ALL) -> np.ndarray:
        weights = self.population.weights[groups, months]
        return (
            np.einsum("gm,gmk->k", weights, self.population.shares[groups, months]) / weights.sum()
        )

    def net(self, groups: Groups = ALL, months: slice = ALL) -> float:
        return float(self.shares(groups, months) @ NETS)

    def by_month(self, groups: Groups) -> np.ndarray:
        months = range(self.population.nets.shape[1])
        return np.array([self.net(groups, slice(month, month + 1)) for month in months])

    def by_group(self, months: slice = ALL) -> np.ndarray:
        return np.array([self.net([group], months) for group in self.groups])

    def mix_and_within(self, before: slice, after: slice) -> tuple[float, float]:
        weights = [self.population.weights[:, months].sum(axis=1) for months in (before, after)]
        parts = sum(each / each.sum() for each in weights) / 2
        within = parts @ (self.by_group(after) - self.by_group(before))
        return self.net(ALL, after) - self.net(ALL, before) - within, within

    def others(self, group: int) -> list[int]:
        return [each for each in self.groups if each != group]


def theme_gap(own: np.ndarray, rest: np.ndarray, theme: str) -> tuple[int, int]:
    """Whether a theme's share is higher in `own`, and whether by more than all complaints' is."""
    ratios = own[KINDS.index(theme)] / rest[KINDS.index(theme)]
    return sign(ratios - 1), sign(ratios - own[NETS < 0].sum() / rest[NETS < 0].sum())
