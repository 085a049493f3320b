"""Each theme's figures in some groups: its share, its measure, its praise and its complaints."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.margins import of_the_answers
from sentiquant.analysis.answers.result import Result, is_thin
from sentiquant.analysis.bases.counted import TRUE_LABELS, UNCORRECTED
from sentiquant.analysis.by_theme.quotes import THEME
from sentiquant.analysis.by_theme.tones import COMPLAINT, PRAISE
from sentiquant.analysis.by_theme.totals import ThemeCounting, ThemeTotals
from sentiquant.analysis.scan.basis import GroupEstimates
from sentiquant.analysis.scan.totals import Totals
from sentiquant.analysis.scan.views import View
from sentiquant.inference.estimate import Estimate, Interval
from sentiquant.inference.evidence import Evidence
from sentiquant.inference.subsets import evidence_of_a_part
from sentiquant.scales import ContinuousScale

SHARE, MEASURE, PRAISED, COMPLAINED = "share", "measure", "praise", "complaint"
FIGURES = (SHARE, MEASURE, PRAISED, COMPLAINED)

PART_VIEW = View("share", ContinuousScale(0, 1), in_words="the share")
_SIDES = {PRAISED: PRAISE, COMPLAINED: COMPLAINT}
_TINY = 1e-12


class Figure(NamedTuple):
    """One figure of one theme."""

    view: View
    groups: np.ndarray  # the positions of those that have it; the measure needs a mention
    estimate: Estimate
    evidence: Evidence


class _Theme(NamedTuple):
    figures: dict[str, Figure]
    rows: np.ndarray  # that mention it, in each group
    bases: np.ndarray


@dataclass(frozen=True)
class ThemeFigures:
    """Arrays are shaped (groups, themes). The last theme is `other`."""

    result: Result
    totals: ThemeTotals  # merged, with a line for each group

    @property
    def counting(self) -> ThemeCounting:
        assert self.result.by_theme
        return self.result.by_theme.counting

    @property
    def keys(self) -> pd.DataFrame:
        return self.totals.texts.keys

    @property
    def names(self) -> list[str]:
        return self.counting.themes.names

    def each_theme(self, figure: str) -> list[Figure]:
        return [theme.figures[figure] for theme in self._themes]

    def intervals(self, figure: str) -> Interval:
        """NaN where a group lacks the figure."""
        ends = np.full((3, len(self.keys), len(self.names)), np.nan)
        for theme, (view, groups, estimate, _) in enumerate(self.each_theme(figure)):
            shares = estimate.shares, estimate.low, estimate.high
            ends[:, groups, theme] = [view.values(each) for each in shares]
        return Interval(*ends)

    @property
    def rows(self) -> np.ndarray:
        return np.column_stack([theme.rows for theme in self._themes])

    @property
    def bases(self) -> np.ndarray:
        return np.column_stack([theme.bases for theme in self._themes])

    @property
    def is_thin(self) -> np.ndarray:
        """For each group."""
        return is_thin(self._of_all_texts.units_in_the_file)

    @cached_property
    def mentions_a_text(self) -> np.ndarray:
        """For each group, the sum of the shares of the themes that have a measure."""
        return self._weights.sum(axis=1)

    @cached_property
    def over_all_mentions(self) -> np.ndarray:
        """Each group's measure toward all its themes together."""
        totals = np.nansum(self._weights * self.intervals(MEASURE).value, axis=1)
        return totals / self.mentions_a_text.clip(_TINY)

    @property
    def pulls(self) -> np.ndarray:
        distances = self.intervals(MEASURE).value - self.over_all_mentions[:, None]
        return np.nan_to_num(self._weights * distances)

    def group_of(self, keys: pd.DataFrame) -> np.ndarray:
        """The position of each line's group."""
        if self.keys.columns.empty:
            return np.zeros(len(keys), dtype=int)
        own = pd.MultiIndex.from_frame(keys[list(self.keys.columns)])
        return pd.MultiIndex.from_frame(self.keys).get_indexer(own)

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.intervals(SHARE).value * ~np.isnan(self.intervals(MEASURE).value)

    @cached_property
    def _of_all_texts(self) -> Evidence:
        return self.result.evidence(self.result.views.measure, self.totals.texts)

    @cached_property
    def _themes(self) -> list[_Theme]:
        mentions = self.totals.mentions
        groups, themes = self.group_of(mentions.keys), mentions.keys[THEME].to_numpy()
        lines = (np.flatnonzero(themes == theme) for theme in range(len(self.names)))
        return [self._theme(n, mentions[own], groups[own]) for n, own in enumerate(lines)]

    def _theme(self, number: int, mentions: Totals, groups: np.ndarray) -> _Theme:
        texts, found = self.totals.texts, self._corrected(number)
        in_all_groups = mentions.among(self.keys, groups)
        figures = {MEASURE: self._measure(number, mentions, groups, found)} | {
            name: self._part(in_all_groups, _SIDES.get(name), found)
            for name in (SHARE, PRAISED, COMPLAINED)
        }
        if not found:
            return _Theme(figures, in_all_groups.sizes.rows, np.full(len(texts), UNCORRECTED))
        return _Theme(figures, texts.sizes.rows * (1 - found.estimate.shares[:, 0]), found.bases)

    def _corrected(self, theme: int) -> GroupEstimates | None:
        """The shares of the classes of `ThemeAudit`, if there is one."""
        audit, sums = self.counting.audit, self.totals.audit_sums
        if not (audit and sums):
            return None
        sizes, level = self.totals.texts.sizes, self.result.level
        return audit.correctors[theme].estimate(sums.layer(theme), sizes, level)

    def _part(self, mentions: Totals, side: int | None, found: GroupEstimates | None) -> Figure:
        """The part of all texts that mention the theme: in any way, or on one side."""
        texts, tones, level = self.totals.texts, self.counting.tones, self.result.level
        unit_column = None if side is None else tones.scale.share_count + side
        evidence = evidence_of_a_part(
            self._of_all_texts, mentions.share_sums, side, mentions.unit_sums, unit_column
        )
        estimate = Estimate.unbounded(evidence.means[:, :-1], level)
        if found:
            counts = np.r_[0, np.ones(len(tones.sides)) if side is None else tones.by_side[:, side]]
            in_two = _projected(found, np.c_[1 - counts, counts])
            estimate = self.result.in_view(PART_VIEW, in_two, evidence)
        return Figure(PART_VIEW, np.arange(len(texts)), estimate, evidence)

    def _measure(
        self, theme: int, mentions: Totals, groups: np.ndarray, found: GroupEstimates | None
    ) -> Figure:
        result, view = self.result, self.result.views.measure
        evidence = measure_evidence(result, mentions)
        means = evidence.means[:, :-1]
        if found and (audit := self.counting.audit) and len(groups):
            among_mentions = found._replace(
                estimate=found.estimate[groups].without_first_label(audit.widenings[theme]),
                label_weights=np.asarray(found.label_weights)[1:],
            )
            on_the_scale = _projected(among_mentions, self.counting.tones.as_shares)
            estimate = result.in_view(view, on_the_scale, evidence)
        elif not counts_true_labels(result):
            estimate = Estimate.unbounded(means, result.level)
        elif result.census:
            estimate = Estimate.counted(means, result.level)
        else:
            estimate = of_the_answers(evidence, result.level)
        return Figure(view, groups, estimate, evidence)


def measure_evidence(result: Result, mentions: Totals) -> Evidence:
    """What the answers show of the measure, among some of `ThemeTotals.mentions`."""
    units = mentions.unit_sums.with_answers(slice(result.scale.share_count))
    as_any_rows = replace(mentions, share_sums=mentions.measure_sums, unit_sums=units)
    return result.evidence(result.views.measure, as_any_rows)


def counts_true_labels(result: Result) -> bool:
    """Whether a theme's measure is that of the true labels of the texts that mention it."""
    is_of_whole_texts = result.by_theme and result.by_theme.counting.scorer.gives_whole_texts_labels
    return bool(is_of_whole_texts) and result.basis.name == TRUE_LABELS


def theme_figures(result: Result, columns: list[str]) -> ThemeFigures:
    assert result.by_theme
    return ThemeFigures(result, result.by_theme.totals.merged(columns))


def _projected(found: GroupEstimates, matrix: np.ndarray) -> GroupEstimates:
    label_weights = found.label_weights @ matrix / matrix.sum(axis=0).clip(_TINY)
    return found._replace(estimate=found.estimate.projected(matrix), label_weights=label_weights)
