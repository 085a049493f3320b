"""A gap or a change, split into what each theme's share adds and what its sentiment adds.

This is Kitagawa's (1955) decomposition. docs/reference/themes.md has the equations.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.comparison import find_pair
from sentiquant.analysis.answers.ranking import Ranking
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.shifts import Shift, clearest_shift
from sentiquant.analysis.scan.grouping import span_name
from sentiquant.analysis.scan.theme_totals import THEME, ThemeTotals
from sentiquant.analysis.themes.matching import OTHER
from sentiquant.errors import InputError
from sentiquant.inference.estimate import z_score

_FEWEST_ROWS = 5  # of a theme on each side, to say that its sentiment differs
_TINY = 1e-12


class Sides(NamedTuple):
    """The keys of some groups or periods, and of those that they are set against."""

    a: pd.DataFrame  # the later periods, or the worse group
    b: pd.DataFrame
    over_time: bool
    picked_among: int = 2  # the groups of which these were picked for their difference

    @classmethod
    def of_shift(cls, shift: Shift) -> Self:
        keys = shift.breakdown.keys
        return cls(keys.iloc[shift.after], keys.iloc[shift.before], over_time=True)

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
        return [span_name(self.a), span_name(self.b)]


@dataclass(frozen=True)
class Explanation:
    """The parts of a difference in the scorer's own answers, as only those add up over rows."""

    sides: Sides
    value_a: float
    value_b: float
    is_clear: bool  # whether those two differ by more than chance
    # A row for each theme, and whether its share and its sentiment differ by more than chance:
    parts: pd.DataFrame
    share_differs: pd.Series
    sentiment_differs: pd.Series

    def table(self) -> pd.DataFrame:
        a, b = self.sides.names
        return self.parts.assign(a=a, b=b)[["a", "b", *self.parts.columns]]


class _Side(NamedTuple):
    """One side's sums for each theme. Its measure runs from 0 to 1."""

    rows: np.ndarray  # the effective number
    totals: np.ndarray
    squares: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        return self.rows / self.rows.sum()

    @property
    def means(self) -> np.ndarray:
        return self.totals / self.rows.clip(_TINY)

    @property
    def whole(self) -> "_Side":
        return _Side(*(sums.sum(keepdims=True) for sums in self))

    @property
    def as_shares(self) -> "_Side":
        """The sums of another measure: whether a row has the theme."""
        return _Side(np.full_like(self.rows, self.rows.sum()), self.rows, self.rows)


def choose_sides(result: Result, pair: Sequence[object] = ()) -> Sides | None:
    """The pair; else the clearest change or the last period; else the worst and the best group."""
    view = result.views.measure
    if pair:
        return _named_sides(result, pair)
    if shift := clearest_shift(result):
        return Sides.of_shift(shift)
    if result.period_column:
        periods = result.breakdown(view, by_group=False).keys
        periods = periods[periods[result.period_column] != ""]
        if len(periods) > 1:
            return Sides(periods.iloc[-1:], periods.iloc[:-1], over_time=True)
    ranking = Ranking.of(result)
    return Sides.of_ranking(ranking) if len(ranking.named) > 1 else None


def explain(result: Result, by_theme: ThemeTotals, sides: Sides) -> Explanation | None:
    """Split the sides' difference among the themes, unless a side has no text."""
    view, names = result.views.measure, by_theme.themes.names
    a, b = _side(result, by_theme, sides.a), _side(result, by_theme, sides.b)
    if not (a.rows.any() and b.rows.any()):
        return None
    # A theme that one side lacks is taken to feel there as it does on the other.
    means_a = np.where(a.rows > 0, a.means, b.means)
    means_b = np.where(b.rows > 0, b.means, a.means)
    whole_a, whole_b = a.whole.means.item(), b.whole.means.item()
    above_the_whole = (means_a + means_b) / 2 - (whole_a + whole_b) / 2

    lowest, span = view.ends[0], np.ptp(view.ends)
    from_share = span * (a.shares - b.shares) * above_the_whole
    from_sentiment = span * (a.shares + b.shares) / 2 * (means_a - means_b)
    parts = pd.DataFrame(
        {
            "theme": pd.array(names, "str"),
            "share_a": a.shares,
            "share_b": b.shares,
            f"{view.name}_a": np.where(a.rows > 0, lowest + span * a.means, np.nan),
            f"{view.name}_b": np.where(b.rows > 0, lowest + span * b.means, np.nan),
            "from_share": from_share,
            "from_sentiment": from_sentiment,
            "total": from_share + from_sentiment,
        }
    )[a.rows + b.rows > 0]

    pairs = math.comb(sides.picked_among, 2)
    is_clear = _differ(a.whole, b.whole, result.level, pairs).item()
    # With no gap to split, what is left to tell is which themes grew.
    importance = parts["total"] * np.sign(whole_a - whole_b)
    if not is_clear:
        importance = parts["share_a"] - parts["share_b"]
    parts = parts.iloc[np.lexsort((-importance, parts["theme"] == OTHER))]
    tests = 2 * len(parts) * pairs
    share_differs = _differ(a.as_shares, b.as_shares, result.level, tests)
    has_enough = np.minimum(a.rows, b.rows) >= _FEWEST_ROWS
    sentiment_differs = _differ(a, b, result.level, tests) & has_enough
    return Explanation(
        sides,
        value_a=lowest + span * whole_a,
        value_b=lowest + span * whole_b,
        is_clear=is_clear,
        parts=parts.reset_index(drop=True),
        share_differs=pd.Series(share_differs[parts.index]),
        sentiment_differs=pd.Series(sentiment_differs[parts.index]),
    )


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


def _side(result: Result, by_theme: ThemeTotals, keys: pd.DataFrame) -> _Side:
    totals, theme_count = by_theme.totals, len(by_theme.themes.names)
    every = pd.MultiIndex.from_frame(totals.keys[list(keys.columns)])
    own = totals[np.flatnonzero(every.isin(pd.MultiIndex.from_frame(keys)))]
    whole = result.evidence(result.views.measure, own.merged([]))
    fraction = (whole.effective_units / whole.sums.rows).sum()
    sums = own.measure_sums
    columns = (sums.rows, sums.totals[:, -1], sums.squares[:, -1])
    return _Side(*(fraction * np.bincount(own.keys[THEME], each, theme_count) for each in columns))


def _differ(a: _Side, b: _Side, level: float, comparisons: int) -> np.ndarray:
    """Whether each theme's means differ. The variance is pooled, as if they didn't."""
    both = _Side(*map(np.add, a, b))
    row_variance = (both.squares / both.rows.clip(_TINY) - both.means**2).clip(_TINY)
    variance = row_variance * (1 / a.rows.clip(_TINY) + 1 / b.rows.clip(_TINY))
    return np.abs(a.means - b.means) > z_score(level, comparisons) * np.sqrt(variance)
