"""The texts that a report quotes, each with its group, its date and the part that matters."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.theme_changes import ThemeChange
from sentiquant.analysis.answers.theme_figures import COMPLAINED, PRAISED, ThemeFigures
from sentiquant.analysis.answers.theme_gaps import ThemeFindings
from sentiquant.analysis.by_theme.quotes import (
    CONTEXT,
    DATE,
    QUOTES_A_THEME,
    SIDE,
    TEXT,
    THEME,
    TYPICALITY,
    in_turns,
)
from sentiquant.analysis.by_theme.tones import COMPLAINT, NEITHER, PRAISE
from sentiquant.analysis.scan.grouping import group_names
from sentiquant.analysis.scan.period_names import day_name
from sentiquant.text.masking import quotation

_GROUP = " group"


class Quote(NamedTuple):
    before: str
    part: str  # the one that is about the theme
    after: str
    is_a_complaint: bool  # or else praise
    theme: str  # empty if it has none
    group: str
    date: str


def kinds_of_quotes(figures: ThemeFigures | None) -> dict[bool, str]:
    """What a quote is called, by whether it is a complaint. A text's label may not fit its part."""
    if figures and figures.counting.scorer.gives_whole_texts_labels:
        return {True: "Unhappy text", False: "Happy text"}
    return {True: "Complaint", False: "Praise"}


class Quotations:
    def __init__(self, figures: ThemeFigures) -> None:
        """`figures` are those of all rows."""
        self._figures, self._result = figures, figures.result
        self._most = figures.counting.quotes_a_side
        quotes = figures.totals.quotes
        quotes = quotes[(quotes[SIDE] != NEITHER) & (quotes[TYPICALITY] > 0)]
        self._ranked = quotes.sort_values(TYPICALITY, ascending=False, kind="stable")

    def by_theme(self) -> dict[int, list[Quote]]:
        """A few for each theme, with a complaint first, and then each side by its size."""
        ranked = self._ranked.drop_duplicates([THEME, TEXT])
        sizes = _sizes(self._figures, ranked, np.zeros(len(ranked), dtype=int))
        is_first = (ranked[SIDE] == COMPLAINT) & ~ranked.duplicated([THEME, SIDE])
        chosen = in_turns(ranked, [THEME, SIDE], sizes + is_first.to_numpy()).groupby(THEME)
        most = min(self._most, QUOTES_A_THEME) if self._figures.counting.themes else self._most
        return self._by(THEME, chosen.head(most))

    def by_group(self, themes: ThemeFindings) -> dict[int, list[Quote]]:
        """Each group's complaints and praise, first on the themes in which it differs."""
        ranked = self._ranked.assign(**{_GROUP: themes.figures.group_of(self._ranked)})
        ranked = ranked.drop_duplicates([_GROUP, THEME, TEXT])
        group, theme = ranked[_GROUP].to_numpy(), ranked[THEME].to_numpy()
        is_marked = (ranked[SIDE] == COMPLAINT) & (themes.complaints.marks[group, theme] > 0)
        has_a_theme = theme < len(themes.figures.names) - 1
        sizes = has_a_theme * _sizes(themes.figures, ranked, group) + is_marked.to_numpy()
        chosen = in_turns(ranked, [_GROUP, THEME, SIDE], sizes).drop_duplicates([_GROUP, CONTEXT])
        return self._by(_GROUP, chosen.groupby([_GROUP, SIDE]).head(self._most))

    def in_the_change(self, change: ThemeChange) -> list[Quote]:
        """Complaints on the themes that are named, from the side that has more of them."""
        keys = change.sides.a if change.way > 0 else change.sides.b
        ranked, themes = self._ranked, change.named
        is_then = pd.MultiIndex.from_frame(ranked[keys.columns]).isin(
            pd.MultiIndex.from_frame(keys)
        )
        ranked = ranked[is_then & (ranked[SIDE] == COMPLAINT) & ranked[THEME].isin(themes)]
        ranked = ranked.drop_duplicates(TEXT)
        return self._quotes(in_turns(ranked, [THEME], np.ones(len(ranked))).head(self._most))

    def _by(self, column: str, chosen: pd.DataFrame) -> dict[int, list[Quote]]:
        found = defaultdict(list)
        for key, quote in zip(chosen[column], self._quotes(chosen), strict=True):
            found[key].append(quote)
        return found

    def _quotes(self, chosen: pd.DataFrame) -> list[Quote]:
        result, themes = self._result, [*self._figures.names[:-1], ""]
        groups = dates = [""] * len(chosen)
        if result.group_columns:
            groups = group_names(chosen[result.group_columns])
        if result.periods:
            days = result.periods.days(chosen[DATE], result.dates)
            dates = [day_name(day) if pd.notna(day) else "" for day in days]
        each = zip(*(chosen[x] for x in (CONTEXT, TEXT, SIDE, THEME)), groups, dates, strict=True)
        return [
            Quote(*_around(text, context), side == COMPLAINT, themes[theme], group, date)
            for context, text, side, theme, group, date in each
        ]


def _sizes(figures: ThemeFigures, quotes: pd.DataFrame, group: np.ndarray) -> np.ndarray:
    """For each quote, the part of its group's texts that are on its theme and its side."""
    praise, complaints = (
        figures.intervals(x).value[group, quotes[THEME]] for x in (PRAISED, COMPLAINED)
    )
    return np.where(quotes[SIDE] == PRAISE, praise, complaints)


def _around(text: str, context: str) -> tuple[str, str, str]:
    """The context is masked whole. If that or its length changes the part, it stands alone."""
    part = quotation(text)
    before, found, after = quotation(context).partition(part)
    return (before, part, after) if found else ("", part, "")
