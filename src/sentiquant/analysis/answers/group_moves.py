"""Each group's figures on either side of a change in all rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.course import Leg
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.spans import Span, Spans
from sentiquant.analysis.scan.grouping import group_names


class GroupMove(NamedTuple):
    name: str
    before: Span | None  # None if it has no rows then
    after: Span | None
    direction: str  # up or down, if it clearly changed

    @property
    def change(self) -> float:
        return self.after.value - self.before.value if self.before and self.after else 0


def group_moves(result: Result, leg: Leg) -> list[GroupMove]:
    """The groups that clearly changed come first, and of those, the ones that changed most.

    The dates are settled already, so this finds changes that a group's own series is too thin for.
    """
    view = result.views.measure
    cells, days = result.breakdown(view), result.breakdown(view, by_group=False).keys.iloc[:, -1]
    is_on = [cells.keys.iloc[:, -1].isin(days.iloc[x.lines]) for x in (leg.before, leg.after)]
    side = np.select(is_on, [0, 1], default=-1)
    kept = np.flatnonzero(side >= 0)
    cuts = 1 + np.flatnonzero(np.diff(2 * cells.series[kept] + side[kept]))
    spans = Spans(result, cells, np.split(kept, cuts))

    first_lines = kept[np.r_[0, cuts]]
    group, _ = pd.factorize(cells.series[first_lines])
    numbers = np.full((group.max() + 1, 2), -1)
    numbers[group, side[first_lines]] = np.arange(len(group))
    has_both, differs = (numbers >= 0).all(axis=1), np.zeros(len(numbers), dtype=bool)
    if has_both.any():
        earlier, later = numbers[has_both].T
        differs[has_both] = spans.differ(earlier, later, comparisons=len(earlier))

    names, moves = group_names(cells.keys.iloc[first_lines[numbers.max(axis=1)], :-1]), []
    for name, own, is_clear in zip(names, numbers, differs, strict=True):
        before, after = (spans[number] if number >= 0 else None for number in own)
        move = GroupMove(name, before, after, "")
        moves.append(
            move._replace(direction="up" if move.change > 0 else "down") if is_clear else move
        )
    return sorted(moves, key=lambda move: (not move.direction, -abs(move.change)))
