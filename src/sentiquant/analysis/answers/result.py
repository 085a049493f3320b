"""A run's totals, from which each way of grouping is estimated when it is first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.large_units import about_large_units
from sentiquant.analysis.answers.margins import for_the_population, width_from_chance
from sentiquant.analysis.by_theme.totals import ThemeCounting, ThemeTotals
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.basis import Advice, GroupEstimates
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.scoring_pass import Scored, Scoring
from sentiquant.analysis.scan.survey import Survey
from sentiquant.analysis.scan.totals import Totals
from sentiquant.analysis.scan.views import View
from sentiquant.data.rows import one_spelling_each
from sentiquant.inference.changes import find_changes
from sentiquant.inference.estimate import Estimate, Interval
from sentiquant.inference.evidence import Evidence

FEW_ROWS = 30  # a figure of fewer is mostly chance
CHANGE_WORDS = np.array(["down", "", "up"])


def is_thin(units: np.ndarray) -> np.ndarray:
    """Whether each line has few independent rows, which it may have among many copies."""
    return units.round() < FEW_ROWS


@dataclass(frozen=True)
class Breakdown:
    """One view's figures under one way of grouping. A group of blank texts alone has none."""

    view: View
    totals: Totals  # sorted by their keys
    estimated: np.ndarray  # the positions of the groups that the fields below describe
    estimate: Estimate
    evidence: Evidence
    bases: np.ndarray  # what each estimate rests on
    about_bases: Sequence[str]  # the same in words
    advise: Callable[[], Advice | None]
    series: np.ndarray  # the same number for all of a group's dated periods
    changes: np.ndarray  # for each share, `up` or `down` from the periods before, or empty
    detectable: np.ndarray | None  # for each share, the smallest lasting change that would show

    @cached_property
    def keys(self) -> pd.DataFrame:
        return self.totals.keys.iloc[self.estimated]

    @cached_property
    def rows(self) -> np.ndarray:
        return self.evidence.sizes.rows.round()

    @property
    def weights(self) -> np.ndarray:
        return self.evidence.sizes.weight

    @cached_property
    def intervals(self) -> Interval:
        """Each line's one number, in the view of a measure."""
        estimate = self.estimate
        return Interval(*map(self.view.values, (estimate.shares, estimate.low, estimate.high)))

    @cached_property
    def is_thin(self) -> np.ndarray:
        return is_thin(self.evidence.units_in_the_file)

    def periods_of(self, series: int) -> np.ndarray:
        return np.arange(*np.searchsorted(self.series, [series, series + 1]))

    @cached_property
    def advice(self) -> Advice | None:
        """On more labels, if there is an audit."""
        return self.advise()

    @property
    def notes(self) -> list[str]:
        return [*self.about_bases, *([self.advice.text] if self.advice else [])]


class ByTheme(NamedTuple):
    counting: ThemeCounting
    totals: ThemeTotals


class _Grouped(NamedTuple):
    totals: Totals  # sorted by their keys
    estimated: np.ndarray  # the positions of the groups that have a scored row
    scored: Totals  # those groups


class Result:
    def __init__(
        self,
        request: Request,
        scoring: Scoring,
        scored: Scored,
        by_theme: tuple[ThemeCounting, ThemeTotals] | None,
        grouping: Grouping,
        notes: list[Note],
    ) -> None:
        totals, basis, views = scored.totals, scoring.basis, scoring.views
        self.scorer = basis.scorer.description
        self.scale, self.views, self.level = self.scorer.scale, views, basis.level
        self.census, self.survey = request.census, Survey(request.weight, request.respondent)
        self.periods = grouping.periods
        self.group_columns = list(totals.keys.columns)
        self.period_column = self.group_columns.pop() if grouping.periods else None
        self.dates = scored.dates
        self.summary = _summary(scored, self.group_columns)

        final = grouping.final_keys(totals.keys, totals.row_counts.read, scored.dates)
        self._totals = replace(totals, keys=final(totals.keys))
        self.by_theme = ByTheme(by_theme[0], by_theme[1].with_keys(final)) if by_theme else None
        self._groupings: dict[tuple[str, ...], _Grouped] = {}
        self._estimates: dict[tuple[str, ...], GroupEstimates] = {}
        self._breakdowns: dict[tuple[tuple[str, ...], View], Breakdown] = {}

        self.whole = whole = self._grouped_by(()).scored  # it has no line if no row was scored
        self.basis = basis.reconsidered(whole.basis_sums.scaled(whole.sizes.effective_fraction))
        groupings = (self._columns(by_group=True, by_period=each) for each in (False, True))
        by_group, by_period = (self._grouped_by(each).scored for each in groupings)
        large_units = about_large_units(by_group, by_period, self.periods)
        doubts = Kind.DOUBT.notes(self.basis.warning)
        self.notes = [*notes, *Kind.REPEATS.notes(*large_units), *doubts]  # for any of its tables

    @property
    def whole_shares(self) -> np.ndarray:
        """The shares of the scale's own labels among all rows."""
        return self._estimated_by(()).estimate.shares[0]

    @property
    def key_columns(self) -> list[str]:
        """The group columns, and then any period's."""
        return list(self._columns(by_group=True, by_period=True))

    @property
    def period_keys(self) -> list[str]:
        """Those of the periods that have a figure, in order. Undated rows are left out."""
        if not self.period_column:
            return []
        keys = self.breakdown(self.views.measure, by_group=False).keys[self.period_column]
        return [key for key in keys if key]

    @property
    def breakdowns_over_time(self) -> list[Breakdown]:
        """The measure's: that of all rows, and then that of any groups."""
        groupings = (False, True) if self.group_columns else (False,)
        return [self.breakdown(self.views.measure, by_group=each) for each in groupings]

    def breakdown(
        self, view: View | None = None, *, by_group: bool = True, by_period: bool = True
    ) -> Breakdown:
        """The figures in a view; by default, in the one that was asked for."""
        view = view or self.views.asked
        columns = self._columns(by_group=by_group, by_period=by_period)
        if (columns, view) not in self._breakdowns:
            self._breakdowns[columns, view] = self._break_down(view, columns)
        return self._breakdowns[columns, view]

    def estimate(self, totals: Totals) -> GroupEstimates:
        """The shares of any groups that each have a scored row."""
        return self.basis.estimate(totals.basis_sums, totals.sizes)

    def evidence(self, view: View, totals: Totals) -> Evidence:
        sums = totals.share_sums if view is self.views.shares else totals.measure_sums
        matrix = view.of_rows(np.eye(self.scale.share_count))
        return Evidence(sums, totals.sizes, totals.unit_sums, matrix)

    def in_view(self, view: View, found: GroupEstimates, evidence: Evidence) -> Estimate:
        """The figures to report: for the population, unless a census was asked for."""
        if self.census:
            return view.of_estimate(found.estimate)
        return for_the_population(found, view, evidence, self.scale)

    def series(self, keys: pd.DataFrame) -> np.ndarray:
        """Among sorted keys, a number for each group's dated periods. Other lines stand alone."""
        if not (self.period_column and self.period_column in keys):
            return np.arange(len(keys))
        groups = keys.drop(columns=self.period_column).to_numpy()
        dated = keys[self.period_column].to_numpy() != ""
        continues = np.zeros(len(keys), dtype=bool)
        continues[1:] = (groups[:-1] == groups[1:]).all(axis=1) & dated[:-1]
        return np.cumsum(~continues) - 1

    def _columns(self, *, by_group: bool, by_period: bool) -> tuple[str, ...]:
        columns = tuple(self.group_columns) if by_group else ()
        return (*columns, self.period_column) if by_period and self.period_column else columns

    def _grouped_by(self, columns: tuple[str, ...]) -> _Grouped:
        if columns not in self._groupings:
            totals = self._totals.merged(columns, sort=True)
            estimated = np.flatnonzero(totals.sizes.count)
            self._groupings[columns] = _Grouped(totals, estimated, totals[estimated])
        return self._groupings[columns]

    def _estimated_by(self, columns: tuple[str, ...]) -> GroupEstimates:
        if columns not in self._estimates:
            self._estimates[columns] = self.estimate(self._grouped_by(columns).scored)
        return self._estimates[columns]

    def _break_down(self, view: View, columns: tuple[str, ...]) -> Breakdown:
        (totals, estimated, scored), found = self._grouped_by(columns), self._estimated_by(columns)
        evidence = self.evidence(view, scored)
        estimate = self.in_view(view, found, evidence)

        def advise() -> Advice | None:
            if not found.advice:
                return None
            shares = self.views.shares
            least = width_from_chance(self.in_view(shares, found, self.evidence(shares, scored)))
            return found.advice(least)

        series = self.series(totals.keys.iloc[estimated])
        tables_over_time = 2 if self.group_columns else 1  # a report has one for all rows too
        false_alarms = (1 - self.level) / tables_over_time
        changes = find_changes(evidence, estimate, series, false_alarms)
        return Breakdown(
            view,
            totals,
            estimated,
            estimate,
            evidence,
            bases=found.bases,
            about_bases=found.notes,
            advise=advise,
            series=series,
            changes=CHANGE_WORDS[changes.marks + 1],
            detectable=changes.detectable,
        )


def _summary(scored: Scored, group_columns: list[str]) -> str:
    totals, parts = scored.totals, [scored.tally.summary()]
    rows, sampled = totals.sizes.rows.sum(), totals.sizes.count.sum()
    if sampled < rows.round():
        parts.append(f"a random sample of {sampled:,.0f} was scored, in place of {rows:,.0f}")
    for name, values in totals.keys.items():
        if empty := int(totals.row_counts.read[values == ""].sum()):
            parts.append(f"{empty:,} with no {name}, grouped apart")
        if name in group_columns and (
            joined := values.nunique() - one_spelling_each(values).nunique()
        ):
            parts.append(f"{joined:,} spellings of {name} joined to another")
    if scored.dates.bad:
        parts.append(f"{scored.dates.bad:,} of those have a date that can't be read")
    return "; ".join(parts)
