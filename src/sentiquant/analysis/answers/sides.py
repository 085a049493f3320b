"""The two sides of a gap or a change: which groups or periods are set against which."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import pandas as pd

from sentiquant.analysis.answers.comparison import find_pair
from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.ranking import Ranking
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.scan.grouping import name_of_keys
from sentiquant.errors import InputError


class Sides(NamedTuple):
    """The keys of some groups or periods, and of those that they are set against."""

    a: pd.DataFrame  # the later periods, or the worse group
    b: pd.DataFrame
    over_time: bool
    picked_among: int = 2  # the groups of which these were picked for their difference

    @classmethod
    def of_course(cls, course: Course) -> Self:
        keys, leg = course.breakdown.keys, course.main
        return cls(keys.iloc[leg.after.lines], keys.iloc[leg.before.lines], over_time=True)

    @classmethod
    def of_groups(cls, keys: pd.DataFrame, a: int, b: int) -> Self:
        return cls(keys.iloc[[a]], keys.iloc[[b]], over_time=False)

    @classmethod
    def of_ranking(cls, ranking: Ranking) -> Self:
        """The ranking's clearest pair, or else its worst and its best group."""
        keys = ranking.breakdown.keys
        pair = ranking.clearest_pair or ranking.named[[0, -1]]
        return cls.of_groups(keys, *pair)._replace(picked_among=len(keys))

    @property
    def names(self) -> list[str]:
        return [name_of_keys(self.a), name_of_keys(self.b)]


def choose_sides(result: Result, course: Course | None, pair: Sequence[object]) -> Sides | None:
    """The pair; else the main change or the last period; else the worst and the best group."""
    view = result.views.measure
    if pair:
        return _named_sides(result, pair)
    if course:
        return Sides.of_course(course)
    if result.period_column:
        periods = result.breakdown(view, by_group=False).keys
        periods = periods[periods[result.period_column] != ""]
        if len(periods) > 1:
            return Sides(periods.iloc[-1:], periods.iloc[:-1], over_time=True)
    ranking = Ranking.of(result)
    return Sides.of_ranking(ranking) if len(ranking.named) > 1 else None


def _named_sides(result: Result, pair: Sequence[object]) -> Sides:
    """Two groups, two periods, or two of a group's periods."""
    refusals = []
    for by_group, by_period in [(True, False), (False, True), (True, True)]:
        keys = result.breakdown(result.views.measure, by_group=by_group, by_period=by_period).keys
        if keys.columns.empty:
            continue
        try:
            a, b = find_pair(keys, pair)
        except InputError as error:
            refusals.append(error)
        else:
            return Sides.of_groups(keys, a, b)
    raise refusals[0]
