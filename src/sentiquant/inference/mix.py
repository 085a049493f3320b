"""A change in all rows, split into the change within the groups and the rest, which is their mix.

The first is a mean of the groups' own changes, with Mantel and Haenszel's weights. So a group that
one side hardly has counts for little.
"""

from typing import NamedTuple

import numpy as np

from sentiquant.inference.chance import t_score
from sentiquant.inference.estimate import Estimate, Interval

_PARTS = 2  # their intervals hold together
_TINY = 1e-12


class Split(NamedTuple):
    """The two parts of the change in the last share, and the groups' parts of each side's rows."""

    mix: Interval
    within: Interval
    before: np.ndarray
    after: np.ndarray
    mix_by_group: np.ndarray


def split_change(
    estimate: Estimate, group: np.ndarray, side: np.ndarray, comparisons: int = 1
) -> Split | None:
    """`estimate` has a line for each group and `side`: 0 before, 1 after, and -1 for neither.

    The intervals allow for the sides being the best of so many `comparisons`. None if no group is
    on both sides.
    """
    chance, counts = estimate.chance, side >= 0
    assert chance

    def by_side(values: np.ndarray) -> np.ndarray:
        table = np.zeros((2, group.max() + 1))
        table[side[counts], group[counts]] = values[counts]
        return table

    weights, values = by_side(chance.evidence.sums.rows), by_side(estimate.shares[:, -1])
    side_weights = weights.sum(axis=1, keepdims=True)
    parts, way = weights / side_weights, np.array([[-1], [1]])
    balance = parts / parts.sum(axis=0).clip(_TINY)
    overlap = parts[0] * balance[1]
    if not overlap.any():
        return None
    units = side_weights[:, 0] ** 2 / by_side(chance.evidence.squared_weights).sum(axis=1)
    reach = t_score(units.min(), (1 - estimate.level) / _PARTS / comparisons)

    def interval(of_values: np.ndarray, of_parts: np.ndarray) -> Interval:
        """The arguments say how far a sum moves with each of `values`, and with each of `parts`."""
        centred = of_parts - (parts * of_parts).sum(axis=1, keepdims=True)
        of_shares = counts * of_values[side, group]
        of_weights = counts * (centred / side_weights)[side, group]
        variance = estimate.variance_of_sum(of_shares)
        margin = reach * np.sqrt(variance + chance.variance_of_sum(of_shares, of_weights))
        value = (of_values * values).sum()
        return Interval(value, *np.clip([value - margin, value + margin], -2, 2))

    changes, emphasis = values[1] - values[0], overlap / overlap.sum()
    of_values = way * emphasis
    of_parts = balance[::-1] ** 2 * (changes - emphasis @ changes) / overlap.sum()
    pooled = (balance * values).sum(axis=0)
    return Split(
        mix=interval(way * parts - of_values, way * values - of_parts),
        within=interval(of_values, of_parts),
        before=parts[0],
        after=parts[1],
        mix_by_group=(parts[1] - parts[0]) * (pooled - parts.mean(axis=0) @ pooled),
    )
