"""Groups from the worst to the best, and which ends of that order can be trusted."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sentiquant.analysis.answers.comparison import MOST_GROUPS, differences
from sentiquant.analysis.answers.result import FEW_ROWS, Breakdown, Result
from sentiquant.analysis.scan.grouping import group_names

_PRIOR_ROWS = 10


@dataclass(frozen=True)
class Ranking:
    """Groups are positions among the breakdown's estimates."""

    breakdown: Breakdown
    ranked: np.ndarray  # the worst first
    too_small: np.ndarray  # likewise
    named: np.ndarray  # those that a sentence may name: the ranked, if there are two
    differ: np.ndarray  # for each two of `named`; only where `compare` would say so too

    @classmethod
    def of(cls, result: Result) -> Self:
        view = result.views.measure
        breakdown = result.breakdown(view, by_period=False)
        values = breakdown.intervals.value
        rows, is_large = breakdown.rows, breakdown.rows >= FEW_ROWS
        # One bad review says less than twenty, so a small group is drawn toward the whole.
        whole = np.average(values, weights=breakdown.weights) if len(values) else 0
        drawn_in = (rows * values + _PRIOR_ROWS * whole) / (rows + _PRIOR_ROWS)
        merit = np.where(is_large, values, drawn_in) * (1 if view.higher_is_better else -1)
        order = np.argsort(merit, kind="stable")

        named = order[(breakdown.keys != "").any(axis=1).to_numpy()[order]]
        if is_large[named].sum() > 1:
            named = named[is_large[named]]
        named = both_ends(named, MOST_GROUPS)

        first, second = np.triu_indices(len(named), k=1)
        # With dates, the claims of a change have the other half of the chance of a false one.
        comparisons = math.comb(len(order), 2) * (2 if result.periods else 1)
        apart = differences(breakdown, named[first], named[second], comparisons)
        differ = np.zeros((len(named), len(named)), dtype=bool)
        differ[first, second] = differ[second, first] = apart.excludes_zero
        return cls(breakdown, order[is_large[order]], order[~is_large[order]], named, differ)

    @property
    def clearest_pair(self) -> tuple[int, int] | None:
        """The worst group that differs from any, and the best of those."""
        if not self.differ.any():
            return None
        worse = np.flatnonzero(self.differ.any(axis=1))[0]
        better = np.flatnonzero(self.differ[worse])[-1]
        return self.named[worse], self.named[better]

    @property
    def worst(self) -> int | None:
        """The first of the order, if it is large enough to rank and differs from any other."""
        is_known = self.differ[:1].any() and not self.names_small_groups
        return self.named[0] if is_known else None

    @cached_property
    def names(self) -> list[str]:
        return group_names(self.breakdown.keys)

    @property
    def names_small_groups(self) -> bool:
        return bool(np.isin(self.named, self.too_small).any())

    def close_to(self, group: int) -> np.ndarray:
        """The other groups that can't be told apart from this one."""
        is_itself = self.named == group
        return self.named[~self.differ[is_itself][0] & ~is_itself]


def both_ends(order: np.ndarray, most: int) -> np.ndarray:
    return order if len(order) <= most else np.r_[order[: most // 2], order[-(most // 2) :]]
