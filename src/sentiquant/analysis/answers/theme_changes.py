"""How the themes changed: along with the measure, or in a surge of complaints on one of them."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.explanation import figures_by_side
from sentiquant.analysis.answers.result import FEW_ROWS, Breakdown, Result
from sentiquant.analysis.answers.sides import Sides
from sentiquant.analysis.answers.stages import trimmed
from sentiquant.analysis.answers.theme_figures import COMPLAINED, PRAISED
from sentiquant.analysis.answers.theme_gaps import A, ThemeFindings, ThemeGaps
from sentiquant.analysis.by_theme.quotes import THEME
from sentiquant.analysis.by_theme.tones import COMPLAINT
from sentiquant.analysis.scan.grouping import series_name
from sentiquant.analysis.scan.totals import Totals

_TINY = 1e-12


class ThemeChange(NamedTuple):
    sides: Sides  # the later periods and the earlier ones, of one group or of all rows
    way: int  # 1 if complaints are expected to rise, and -1 if to fall
    themes: ThemeFindings
    course: Course | None  # whose main change it goes with; a surge has none

    @classmethod
    def of_course(cls, result: Result, course: Course) -> Self | None:
        is_worse = (course.main.change < 0) == course.breakdown.view.higher_is_better
        return cls.between(result, Sides.of_course(course), 1 if is_worse else -1, course, 1)

    @classmethod
    def between(
        cls, result: Result, sides: Sides, way: int, course: Course | None, comparisons: int
    ) -> Self | None:
        if not (figures := figures_by_side(result, sides)):
            return None
        complaints, praise = (
            ThemeGaps.between_sides(figures, name, over_time=True, comparisons=comparisons)
            for name in (COMPLAINED, PRAISED)
        )
        return cls(sides, way, ThemeFindings(figures, complaints, praise), course)

    @property
    def group_name(self) -> str | None:
        return series_name(self.sides.a)

    @property
    def named(self) -> np.ndarray:
        return self.themes.complaints.to_name(A, self.way)


def find_surge(result: Result, overall: Course | None) -> ThemeChange | None:
    """A lasting rise in the complaints on one theme, which the measure may be too blunt to show.

    A quick search picks the likeliest, and the usual test then allows for all that were tried.
    Beside a change in all rows, a surge is told only if it is one group's own, and the clearer.
    """
    tables = result.breakdowns_over_time
    searched = [(each, _rises(result, each)) for each in tables]
    breakdown, rises = max(searched, key=lambda each: each[1].max())
    if overall and (breakdown is overall.breakdown or rises.max() <= overall.strength):
        return None

    last_before = int(rises.argmax())
    if rises[last_before] <= 0:
        return None
    periods = breakdown.periods_of(breakdown.series[last_before])
    before, after = (
        breakdown.keys.iloc[trimmed(breakdown, own)]
        for own in np.split(periods, [last_before + 1 - periods[0]])
    )
    if not (len(before) and len(after)):
        return None
    tried = sum(len(each.series) - len(np.unique(each.series)) for each in tables)
    surge = ThemeChange.between(result, Sides(after, before, over_time=True), 1, None, tried)
    return surge if surge and surge.themes.complaints.stands_out[A, surge.named].any() else None


def _rises(result: Result, breakdown: Breakdown) -> np.ndarray:
    """For each line, the largest z of a theme's complaints after it, against those up to it."""
    assert result.by_theme
    totals = result.by_theme.totals.merged(list(breakdown.keys.columns))
    lines = pd.MultiIndex.from_frame(breakdown.keys)

    def line_of(own: Totals) -> np.ndarray:
        return lines.get_indexer(pd.MultiIndex.from_frame(own.keys[breakdown.keys.columns]))

    mentions, themes = totals.mentions, len(result.by_theme.counting.themes)
    weights = np.zeros((len(lines), themes + 1))
    weights[line_of(mentions), mentions.keys[THEME]] = mentions.share_sums.totals[:, COMPLAINT]
    weights[:, -1] = 0  # in place of `other`, the weight of all the texts
    weights[line_of(totals.texts), -1] = totals.texts.sizes.weight
    units = weights * (breakdown.evidence.effective_units / breakdown.weights)[:, None]

    by_series = pd.DataFrame(units).groupby(breakdown.series)
    whole, before = by_series.transform("sum").to_numpy(), by_series.cumsum().to_numpy()
    after = whole - before
    share, early, late = (x[:, :-1] / x[:, -1:].clip(_TINY) for x in (whole, before, after))
    sizes = np.c_[before[:, -1], after[:, -1]]
    variance = share * (1 - share) * (1 / sizes.clip(_TINY)).sum(axis=1, keepdims=True)
    rises = ((late - early) / np.sqrt(variance.clip(_TINY))).max(axis=1)
    return rises * (sizes.min(axis=1) >= FEW_ROWS)
