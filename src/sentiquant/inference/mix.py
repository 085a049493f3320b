"""A change in all rows, split into the groups' mix and the change within them (Kitagawa, 1955)."""

from typing import NamedTuple

import numpy as np

from sentiquant.inference.chance import t_score
from sentiquant.inference.estimate import Estimate, Interval

_PARTS = 2  # their intervals hold together


class Split(NamedTuple):
    """The two parts of the change in the last share, and the groups' parts of each side's rows."""

    mix: Interval
    within: Interval
    before: np.ndarray
    after: np.ndarray
    mix_by_group: np.ndarray


def split_change(estimate: Estimate, group: np.ndarray, side: np.ndarray) -> Split:
    """`estimate` has a line for each group and `side`: 0 before, 1 after, and -1 for neither."""
    chance, counts = estimate.chance, side >= 0
    assert chance

    def by_side(values: np.ndarray) -> np.ndarray:
        table = np.zeros((2, group.max() + 1))
        table[side[counts], group[counts]] = values[counts]
        return table

    weights = by_side(chance.evidence.sums.rows)
    side_weights = weights.sum(axis=1)
    parts = weights / side_weights[:, None]
    # A group that one side lacks is taken to feel there as it does on the other.
    is_on_both = (weights > 0).all(axis=0)
    values = by_side(estimate.shares[:, -1])
    values = np.where(weights > 0, values, values[::-1])
    growth, middle = parts[1] - parts[0], values.mean(axis=0)
    change, way = values[1] - values[0], 2 * side - 1

    def interval(of_shares: np.ndarray, of_parts: np.ndarray) -> Interval:
        """`of_parts` is how far the sum moves with each group's part of each side."""
        centred = of_parts - (parts * of_parts).sum(axis=1, keepdims=True)
        of_weights = counts * (centred / side_weights[:, None])[side, group]
        of_shares = counts * of_shares
        variance = estimate.variance_of_sum(of_shares)
        variance += chance.variance_of_sum(of_shares, of_weights)
        units = side_weights**2 / by_side(chance.evidence.squared_weights).sum(axis=1)
        margin = t_score(units.min(), (1 - estimate.level) / _PARTS) * np.sqrt(variance)
        value = of_shares @ estimate.shares[:, -1]
        return Interval(value, *np.clip([value - margin, value + margin], -1, 1))

    return Split(
        mix=interval((growth / (1 + is_on_both))[group], np.stack([-middle, middle])),
        within=interval(
            way * (is_on_both * parts.mean(axis=0))[group], np.stack([change, change]) / 2
        ),
        before=parts[0],
        after=parts[1],
        mix_by_group=growth * (middle - parts.mean(axis=0) @ middle),
    )
