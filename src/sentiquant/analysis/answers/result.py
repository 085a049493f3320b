"""A run's totals, from which each way of grouping is estimated when it is first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.scan.basis import Basis, GroupEstimates
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.scoring_pass import Scored
from sentiquant.analysis.scan.theme_totals import ThemeTotals
from sentiquant.analysis.scan.totals import Totals
from sentiquant.analysis.scan.views import View, Views
from sentiquant.data.rows import one_spelling_each
from sentiquant.inference.changes import find_changes
from sentiquant.inference.estimate import Estimate

_CHANGE_WORDS = np.array(["down", "", "up"])


@dataclass(frozen=True)
class Breakdown:
    """One view's figures under one way of grouping. A group of blank texts alone has none."""

    view: View
    totals: Totals  # sorted by their keys
    estimated: np.ndarray  # the positions of the groups that the fields below describe
    estimate: Estimate
    bases: np.ndarray  # what each estimate rests on
    notes: Sequence[str]  # the same in words
    labels_needed: int | None
    series: np.ndarray  # the same number for all of a group's dated periods
    changes: np.ndarray  # for each share, `up` or `down` from the periods before, or empty
    trends: np.ndarray  # the same, in every period of a series that moved gradually
    detectable: np.ndarray | None  # for each share, the smallest lasting change that would show

    @cached_property
    def keys(self) -> pd.DataFrame:
        return self.totals.keys.iloc[self.estimated]

    @cached_property
    def rows(self) -> np.ndarray:
        return self.totals.sizes.weight[self.estimated].round()


class Result:
    def __init__(
        self, scored: Scored, views: Views, grouping: Grouping, basis: Basis, notes: list[Note]
    ) -> None:
        totals, whole = scored.totals, scored.totals.merged([])
        self.basis = basis.reconsidered(whole.basis_sums.scaled(whole.sizes.effective_fraction))
        self.scorer = basis.scorer.description
        self.scale, self.views, self.level = self.scorer.scale, views, basis.level
        self.every = grouping.periods.every if grouping.periods else None
        self.group_columns = list(totals.keys.columns)
        self.period_column = self.group_columns.pop() if grouping.periods else None
        self.examples = scored.examples
        self.summary = _summary(scored, self.group_columns)
        self.notes = [*notes, *Kind.DOUBT.notes(self.basis.warning)]  # for any of its tables

        final = grouping.final_keys(totals.keys, totals.row_counts.read, scored.dates)
        self._totals = replace(totals, keys=final(totals.keys))
        self.by_theme: ThemeTotals | None = None
        if themed := scored.by_theme:
            theme_totals = replace(themed.totals, keys=final(themed.totals.keys))
            self.by_theme = ThemeTotals(themed.themes, theme_totals, final(themed.texts))
        self._estimates: dict[tuple[str, ...], tuple[Totals, GroupEstimates]] = {}
        self._breakdowns: dict[tuple[tuple[str, ...], View], Breakdown] = {}

    @property
    def whole_shares(self) -> np.ndarray:
        """The shares of the scale's own labels among all rows."""
        return self._grouped_by(())[1].estimate.shares[0]

    def breakdown(
        self, view: View | None = None, *, by_group: bool = True, by_period: bool = True
    ) -> Breakdown:
        """The figures in a view; by default, in the one that was asked for."""
        view = view or self.views.asked
        columns = tuple(self.group_columns) if by_group else ()
        if by_period and self.period_column:
            columns += (self.period_column,)
        if (columns, view) not in self._breakdowns:
            self._breakdowns[columns, view] = self._break_down(view, *self._grouped_by(columns))
        return self._breakdowns[columns, view]

    def estimate(self, totals: Totals) -> GroupEstimates:
        """The shares of any groups that each have a scored row."""
        # A sample's weights add up to its group's size only to within rounding.
        sums = replace(totals.basis_sums, rows=totals.sizes.weight)
        return self.basis.estimate(sums, totals.sizes)

    def _grouped_by(self, columns: tuple[str, ...]) -> tuple[Totals, GroupEstimates]:
        if columns not in self._estimates:
            totals = self._totals.merged(columns, sort=True)
            scored = totals[np.flatnonzero(totals.sizes.count)]
            self._estimates[columns] = totals, self.estimate(scored)
        return self._estimates[columns]

    def _break_down(self, view: View, totals: Totals, found: GroupEstimates) -> Breakdown:
        estimated = np.flatnonzero(totals.sizes.count)
        estimate = view.of_estimate(found.estimate)
        series = np.arange(len(estimated))  # without periods, each line stands alone
        if self.period_column and self.period_column in totals.keys:
            series = _series(totals.keys.iloc[estimated], self.period_column)
        tables_over_time = 2 if self.group_columns else 1  # a report has one for all rows too
        false_alarms = (1 - self.level) / tables_over_time
        sums = totals.share_sums if view is self.views.shares else totals.measure_sums
        as_samples = sums[estimated].scaled(totals.sizes.effective_fraction[estimated])
        changes = find_changes(as_samples, estimate, series, false_alarms)
        return Breakdown(
            view,
            totals,
            estimated,
            estimate,
            bases=found.bases,
            notes=found.notes,
            labels_needed=found.labels_needed,
            series=series,
            changes=_CHANGE_WORDS[changes.marks + 1],
            trends=_CHANGE_WORDS[changes.trends + 1],
            detectable=changes.detectable,
        )


def _summary(scored: Scored, group_columns: list[str]) -> str:
    totals, parts = scored.totals, [scored.tally.summary()]
    rows, sampled = totals.sizes.weight.sum(), totals.sizes.count.sum()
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


def _series(keys: pd.DataFrame, period_column: str) -> np.ndarray:
    """Among sorted keys, a number for each group's dated periods. Undated rows stand alone."""
    groups = keys.drop(columns=period_column).to_numpy()
    dated = keys[period_column].to_numpy() != ""
    continues = np.zeros(len(keys), dtype=bool)
    continues[1:] = (groups[:-1] == groups[1:]).all(axis=1) & dated[:-1]
    return np.cumsum(~continues) - 1
