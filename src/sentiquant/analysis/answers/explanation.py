"""A gap or a change, split into what each theme's share adds and what its sentiment adds.

This is Kitagawa's (1955) decomposition. docs/reference/themes.md has the equations.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.margins import of_the_answers
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.sides import Sides
from sentiquant.analysis.answers.theme_figures import (
    COMPLAINED,
    LEAST_MOVE,
    MEASURE,
    PRAISED,
    SHARE,
    ThemeFigures,
    measure_evidence,
)
from sentiquant.analysis.by_theme.totals import ThemeTotals
from sentiquant.analysis.themes.frame import OTHER
from sentiquant.inference.estimate import Estimate

_SIDE = " side of the difference"  # no group column can have this name, as those are stripped
_A, _B = 0, 1


class Move(NamedTuple):
    """Complaints about a theme, or praise of it, that differ by more than chance."""

    theme: str
    figure: str  # `COMPLAINED` or `PRAISED`
    a: float
    b: float

    @property
    def is_for_the_worse(self) -> bool:
        return (self.a > self.b) == (self.figure == COMPLAINED)


@dataclass(frozen=True)
class Explanation:
    sides: Sides
    # The measure toward all the themes together, whose difference the parts add up to:
    value_a: float
    value_b: float
    is_clear: bool  # whether those two differ by more than chance
    parts: pd.DataFrame
    moves: list[Move]  # the largest first
    behind: list[Move]  # those of them that go the same way as the whole texts

    def table(self) -> pd.DataFrame:
        a, b = self.sides.names
        return self.parts.assign(a=a, b=b)[["a", "b", *self.parts.columns]]


def explain(result: Result, sides: Sides) -> Explanation | None:
    """Split the sides' difference among the themes, unless a side has no text."""
    assert result.by_theme
    totals = _by_side(result.by_theme.totals, sides)
    if totals.texts.keys[_SIDE].tolist()[:2] != [_A, _B]:
        return None
    figures, view = ThemeFigures(result, totals), result.views.measure
    pairs = math.comb(sides.picked_among, 2)
    value_a, value_b = figures.over_all_mentions[[_A, _B]]
    of_mentions = of_the_answers(
        measure_evidence(result, totals.mentions.merged([_SIDE], sort=True)), result.level
    )
    is_clear = _direction(of_mentions, pairs) * (value_a - value_b) > 0

    # A gap that is real was not picked by chance, so its themes needn't allow for that.
    moves = sorted(
        _moves(figures, sides, 1 if is_clear else pairs), key=lambda move: -abs(move.a - move.b)
    )
    of_texts = result.evidence(view, totals.texts).means[:, -1]
    is_worse = (of_texts[_A] < of_texts[_B]) == view.higher_is_better
    behind = [move for move in moves if move.is_for_the_worse == is_worse]

    parts = _parts(figures)
    parts["moved"] = parts["theme"].isin([move.theme for move in moves])
    # With no gap to split, what is left to tell is which complaints grew.
    importance = parts["total"] * np.sign(value_a - value_b)
    if not is_clear:
        importance = parts[f"{COMPLAINED}_a"] - parts[f"{COMPLAINED}_b"]
    order = np.lexsort((-importance, parts["theme"] == OTHER))
    parts = parts.iloc[order].reset_index(drop=True)
    return Explanation(sides, value_a, value_b, bool(is_clear), parts, moves, behind)


def _by_side(totals: ThemeTotals, sides: Sides) -> ThemeTotals:
    """The two sides come first. Other groups stay apart, so an audit's figures are the table's."""
    columns = list(sides.a.columns)
    groups = pd.MultiIndex.from_frame(totals.texts.keys[columns]).unique()
    is_on = [groups.isin(pd.MultiIndex.from_frame(side)) for side in (sides.a, sides.b)]
    numbers = np.select(is_on, [_A, _B], _B + 1 + np.arange(len(groups)))

    def numbered(keys: pd.DataFrame) -> pd.DataFrame:
        own = groups.get_indexer(pd.MultiIndex.from_frame(keys[columns]))
        return keys.assign(**{_SIDE: numbers[own]})

    return totals.with_keys(numbered).merged([_SIDE])


def _parts(figures: ThemeFigures) -> pd.DataFrame:
    names = {SHARE: SHARE, MEASURE: figures.result.views.measure.name}
    sides = {
        f"{names.get(figure, figure)}_{letter}": figures.intervals(figure).value[side]
        for figure in (SHARE, MEASURE, PRAISED, COMPLAINED)
        for letter, side in zip("ab", (_A, _B), strict=True)
    }
    measures = figures.intervals(MEASURE).value[[_A, _B]]
    share_a, share_b = figures.intervals(SHARE).value[[_A, _B]] * ~np.isnan(measures)
    # A theme that one side lacks is taken to feel there as it does on the other.
    measure_a, measure_b = np.nan_to_num(np.where(np.isnan(measures), measures[::-1], measures))
    above_the_whole = (measure_a + measure_b) / 2 - figures.over_all_mentions[[_A, _B]].mean()
    mentions_a_text = figures.mentions_a_text[[_A, _B]].mean()

    from_share = (share_a - share_b) * above_the_whole / mentions_a_text
    from_sentiment = (share_a + share_b) / 2 * (measure_a - measure_b) / mentions_a_text
    parts = pd.DataFrame({"theme": pd.array(figures.names, "str"), **sides}).assign(
        from_share=from_share, from_sentiment=from_sentiment, total=from_share + from_sentiment
    )
    return parts[share_a + share_b > 0].copy()


def _moves(figures: ThemeFigures, sides: Sides, pairs: int) -> Iterator[Move]:
    """A matcher may err differently in two groups, so an audit's figures must show their gap.

    Otherwise the test is that of the marks of change: the answers moved, and the figures agree.
    """
    names, level = figures.names[:-1], figures.result.level
    comparisons = 2 * len(names) * pairs
    for figure in (COMPLAINED, PRAISED):
        for name, (view, _, estimate, evidence) in zip(
            names, figures.each_theme(figure), strict=False
        ):
            a, b = view.values(estimate.shares)[[_A, _B]]
            shows_the_gap = estimate.rests_on_labels and not sides.over_time
            tested = estimate if shows_the_gap else of_the_answers(evidence, level)
            if _direction(tested, comparisons) * (a - b) >= LEAST_MOVE:
                yield Move(name, figure, a, b)


def _direction(estimate: Estimate, comparisons: int) -> int:
    """1 if the first side is clearly the higher, -1 if the second is, and else 0."""
    apart = estimate.difference(np.array([0.0, 1.0]), np.array([_A]), np.array([_B]), comparisons)
    return int(np.sign(apart.value.item())) * bool(apart.excludes_zero.item())
