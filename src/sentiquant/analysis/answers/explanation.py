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
    MEASURE,
    PRAISED,
    SHARE,
    ThemeFigures,
    measure_evidence,
)
from sentiquant.analysis.answers.theme_gaps import A, B, ThemeGaps
from sentiquant.analysis.by_theme.totals import ThemeTotals
from sentiquant.analysis.themes.frame import OTHER

_SIDE = " side of the difference"  # no group column can have this name, as those are stripped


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
    if not (figures := figures_by_side(result, sides)):
        return None
    totals, view = figures.totals, result.views.measure
    pairs = math.comb(sides.picked_among, 2)
    value_a, value_b = figures.over_all_mentions[[A, B]]
    of_mentions = of_the_answers(
        measure_evidence(result, totals.mentions.merged([_SIDE], sort=True)), result.level
    )
    apart = of_mentions.difference(view.ends, np.array([A]), np.array([B]), pairs)
    is_clear = apart.excludes_zero.item() and apart.value.item() * (value_a - value_b) > 0

    # A gap that is real was not picked by chance, so its themes needn't allow for that.
    moves = sorted(
        _moves(figures, sides, 1 if is_clear else pairs), key=lambda move: -abs(move.a - move.b)
    )
    of_texts = result.evidence(view, totals.texts).means[:, -1]
    is_worse = (of_texts[A] < of_texts[B]) == view.higher_is_better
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


def figures_by_side(result: Result, sides: Sides) -> ThemeFigures | None:
    """The themes' figures, with the sides as lines `A` and `B`. None if a side has no text."""
    assert result.by_theme
    totals = _by_side(result.by_theme.totals, sides)
    return ThemeFigures(result, totals) if totals.texts.keys[_SIDE].tolist()[:2] == [A, B] else None


def _by_side(totals: ThemeTotals, sides: Sides) -> ThemeTotals:
    """The two sides come first. Other groups stay apart, so an audit's figures are the table's."""
    columns = list(sides.a.columns)
    groups = pd.MultiIndex.from_frame(totals.texts.keys[columns]).unique()
    is_on = [groups.isin(pd.MultiIndex.from_frame(side)) for side in (sides.a, sides.b)]
    numbers = np.select(is_on, [A, B], B + 1 + np.arange(len(groups)))

    def numbered(keys: pd.DataFrame) -> pd.DataFrame:
        own = groups.get_indexer(pd.MultiIndex.from_frame(keys[columns]))
        return keys.assign(**{_SIDE: numbers[own]})

    return totals.with_keys(numbered).merged([_SIDE])


def _parts(figures: ThemeFigures) -> pd.DataFrame:
    names = {SHARE: SHARE, MEASURE: figures.result.views.measure.name}
    sides = {
        f"{names.get(figure, figure)}_{letter}": figures.intervals(figure).value[side]
        for figure in (SHARE, MEASURE, PRAISED, COMPLAINED)
        for letter, side in zip("ab", (A, B), strict=True)
    }
    measures = figures.intervals(MEASURE).value[[A, B]]
    share_a, share_b = figures.intervals(SHARE).value[[A, B]] * ~np.isnan(measures)
    # A theme that one side lacks is taken to feel there as it does on the other.
    measure_a, measure_b = np.nan_to_num(np.where(np.isnan(measures), measures[::-1], measures))
    above_the_whole = (measure_a + measure_b) / 2 - figures.over_all_mentions[[A, B]].mean()
    mentions_a_text = figures.mentions_a_text[[A, B]].mean()

    from_share = (share_a - share_b) * above_the_whole / mentions_a_text
    from_sentiment = (share_a + share_b) / 2 * (measure_a - measure_b) / mentions_a_text
    parts = pd.DataFrame({"theme": pd.array(figures.names, "str"), **sides}).assign(
        from_share=from_share, from_sentiment=from_sentiment, total=from_share + from_sentiment
    )
    return parts[share_a + share_b > 0].copy()


def _moves(figures: ThemeFigures, sides: Sides, pairs: int) -> Iterator[Move]:
    for figure in (COMPLAINED, PRAISED):
        gaps = ThemeGaps.between_sides(
            figures, figure, over_time=sides.over_time, comparisons=pairs
        )
        for theme in np.flatnonzero(gaps.marks[A]):
            yield Move(figures.names[theme], figure, gaps.own[A, theme], gaps.own[B, theme])
