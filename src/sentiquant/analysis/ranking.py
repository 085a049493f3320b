"""Groups from the worst to the best, and which ends of that order can be trusted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.analysis.comparing import MOST_GROUPS, differences, excludes_zero, pair_count
from sentiquant.analysis.result import Breakdown, Result

FEW_ROWS = 30  # a smaller group is at an end of the order mostly by chance


@dataclass(frozen=True)
class Ranking:
    """Groups are positions among the breakdown's estimates."""

    breakdown: Breakdown
    ranked: np.ndarray  # the worst first
    too_small: np.ndarray  # likewise
    named: np.ndarray  # those of `ranked` that a sentence may name
    differ: np.ndarray  # for each two of `named`, as `compare` would say

    @classmethod
    def of(cls, result: Result) -> Self:
        view = result.views.measure
        breakdown = result.breakdown(view, by_period=False)
        values = view.values(breakdown.estimate.shares)
        order = np.argsort(values if view.higher_is_better else -values, kind="stable")
        is_large = breakdown.rows[order] >= FEW_ROWS
        has_a_name = (breakdown.keys != "").any(axis=1).to_numpy()[order]
        named = both_ends(order[is_large & has_a_name], MOST_GROUPS)

        first, second = np.triu_indices(len(named), k=1)
        apart = differences(breakdown, named[first], named[second], max(pair_count(len(order)), 1))
        differ = np.zeros((len(named), len(named)), dtype=bool)
        differ[first, second] = differ[second, first] = excludes_zero(apart)
        return cls(breakdown, order[is_large], order[~is_large], named, differ)

    @property
    def clearest_pair(self) -> tuple[int, int] | None:
        """The worst group that differs from any, and the best of those."""
        if not self.differ.any():
            return None
        worse = np.flatnonzero(self.differ.any(axis=1))[0]
        better = np.flatnonzero(self.differ[worse])[-1]
        return self.named[worse], self.named[better]

    def close_to(self, group: int) -> np.ndarray:
        """The others that can't be told apart from it."""
        is_itself = self.named == group
        return self.named[~self.differ[is_itself][0] & ~is_itself]


def both_ends(order: np.ndarray, most: int) -> np.ndarray:
    return order if len(order) <= most else np.r_[order[: most // 2], order[-(most // 2) :]]
