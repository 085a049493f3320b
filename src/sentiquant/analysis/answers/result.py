"""The shares of one table, as every command, the Python API and the report get them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from sentiquant.analysis.bases.base import Basis, Finding
from sentiquant.analysis.scan.grouping import Grouping, Groups, beside_keys
from sentiquant.analysis.scan.scoring_pass import Counts
from sentiquant.analysis.scan.views import View, Views
from sentiquant.console import listed
from sentiquant.data.rows import fold_case
from sentiquant.inference.changes import Changes, find_changes
from sentiquant.inference.estimate import Estimate

_CHANGE_WORDS = np.array(["down", "", "up"])


@dataclass(frozen=True)
class Breakdown:
    """One view's figures under one way of grouping. A group of blank texts alone has none."""

    view: View
    groups: Groups  # sorted by their keys
    estimated: np.ndarray  # the positions of those that `estimate` and `changes` describe
    estimate: Estimate
    series: np.ndarray  # the same number for all of a group's dated periods
    changes: np.ndarray  # for each share, `up` or `down` from the periods before, or empty
    trends: np.ndarray  # the same, in every period of a series that moved gradually
    could_miss: str | None  # in words, the changes that are too small to be marked
    notes: list[str]
    bases: np.ndarray  # what each estimate rests on
    labels_needed: int | None

    @cached_property
    def keys(self) -> pd.DataFrame:
        """Of the estimated groups."""
        return self.groups.keys.iloc[self.estimated]

    @cached_property
    def rows(self) -> np.ndarray:
        return self.groups.counts.rows[self.estimated].round()


class Result:
    """Each breakdown is estimated once, when it is first asked for."""

    def __init__(
        self,
        counts: Counts,
        views: Views,
        grouping: Grouping,
        basis: Basis,
        level: float,
        about_reading: list[str],
    ) -> None:
        whole = counts.groups.merged([])
        basis = basis.given(whole.sums.scaled(whole.counts.worth))
        self.scale, self.views, self.warning = basis.scorer.scale, views, basis.warning
        self.level, self.every = level, grouping.every
        self.basis, self.quantifier = basis.name, basis.quantifier
        self.examples = counts.examples
        self.group_columns = list(counts.groups.keys.columns)
        self.period_column = self.group_columns.pop() if grouping.periods else None

        self._basis, self.about_reading = basis, about_reading
        self.reads_a_column = bool(basis.scorer.answer_column)
        self.has_a_trained_model = basis.scorer.validated
        settled = partial(self._settled, self._spellings(counts, grouping))
        self._groups = replace(counts.groups, keys=settled(counts.groups.keys))
        self.has_themes = counts.by_theme is not None
        if (themed := counts.by_theme) is not None:
            self.themes = themed.themes
            groups = replace(themed.groups, keys=settled(themed.groups.keys))
            self.by_theme = replace(themed, groups=groups, texts=settled(themed.texts))
        self._found: dict[tuple[str, ...], tuple[Groups, Finding]] = {}
        self._breakdowns: dict[tuple[tuple[str, ...], View], Breakdown] = {}
        self.summary = self._summary(counts)

    @property
    def whole_shares(self) -> np.ndarray:
        """Of the scale's own labels, among all rows."""
        return self._finding(())[1].estimate.shares[0]

    @property
    def notes(self) -> list[str]:
        """What the figures of `table` mean and rest on, and what its marks of change could miss."""
        breakdown = self.breakdown()
        could_miss = filter(None, [breakdown.could_miss])
        return [*self.notes_on(breakdown.view), *breakdown.notes, *could_miss]

    def notes_on(self, view: View) -> list[str]:
        """Those that hold for any table of it."""
        return [*self.about_reading, *filter(None, [view.meaning])]

    def breakdown(
        self, view: View | None = None, *, by_group: bool = True, by_period: bool = True
    ) -> Breakdown:
        """By default, in the view that was asked for."""
        view = view or self.views.asked
        columns = tuple(self.group_columns) if by_group else ()
        if by_period and self.period_column:
            columns += (self.period_column,)
        if (columns, view) not in self._breakdowns:
            self._breakdowns[columns, view] = self._break_down(view, *self._finding(columns))
        return self._breakdowns[columns, view]

    def find(self, groups: Groups) -> Finding:
        """The shares of any groups that each have an answered row."""
        sums = replace(groups.sums, rows=groups.counts.rows)  # weights add up only nearly
        finding = self._basis.estimate(sums, groups.counts.effective_rows)
        if finding.bases is None:
            return finding._replace(bases=np.full(len(groups), self.basis))
        return finding

    def table(self) -> pd.DataFrame:
        """A row for each group, period and label. One number has no labels."""
        breakdown = self.breakdown()
        groups, estimate, scale = breakdown.groups, breakdown.estimate, breakdown.view.scale
        rows_a_group = len(scale.labels) or 1

        def column(values: np.ndarray, missing: float | str = np.nan) -> np.ndarray:
            every = np.full((len(groups), rows_a_group), missing, dtype=values.dtype)
            every[breakdown.estimated] = values
            return every.ravel()

        group = np.repeat(np.arange(len(groups)), rows_a_group)
        table: dict[str, object] = {}
        if scale.ordered:
            table["label"] = scale.display(np.tile(np.arange(rows_a_group), len(groups)))
        table[breakdown.view.name] = column(scale.figures(estimate.shares))
        table["low"] = column(scale.figures(estimate.low))
        table["high"] = column(scale.figures(estimate.high))
        table["rows"] = groups.counts.rows[group].round().astype(int)
        table["blank"] = groups.counts.blank[group].astype(int)
        if self.reads_a_column:
            table["no_label"] = groups.counts.no_label[group].astype(int)
        if groups.counts.unreadable.any():
            table["unreadable"] = groups.counts.unreadable[group].round().astype(int)
        if self.period_column:
            table["change"] = column(breakdown.changes[:, scale.reported_shares], missing="")
        bases = np.full(len(groups), self.basis, dtype=object)
        bases[breakdown.estimated] = breakdown.bases
        table["basis"] = pd.Series(bases[group], dtype="str")
        return beside_keys(groups.keys.iloc[group], table)

    def _finding(self, columns: tuple[str, ...]) -> tuple[Groups, Finding]:
        if columns not in self._found:
            groups = self._groups.merged(columns, sort=True)
            self._found[columns] = groups, self.find(groups[np.flatnonzero(groups.counts.scored)])
        return self._found[columns]

    def _break_down(self, view: View, groups: Groups, finding: Finding) -> Breakdown:
        estimated = np.flatnonzero(groups.counts.scored)
        estimate = view.of_estimate(finding.estimate)
        series = np.arange(len(estimated))  # without periods, each line stands alone
        if self.period_column and self.period_column in groups.keys:
            series = _series(groups.keys.iloc[estimated], self.period_column)
        tables_over_time = 2 if self.group_columns else 1  # a report has one for all rows too
        false_alarms = (1 - self.level) / tables_over_time
        sums = groups.share_sums if view is self.views.shares else groups.measure_sums
        scored = sums[estimated].scaled(groups.counts.worth[estimated])
        found = find_changes(scored, estimate, series, false_alarms)
        assert finding.bases is not None
        return Breakdown(
            view,
            groups,
            estimated,
            estimate,
            series,
            changes=_CHANGE_WORDS[found.marks + 1],
            trends=_CHANGE_WORDS[found.trends + 1],
            could_miss=_could_miss(found, view, in_groups=groups.keys.shape[1] > 1),
            notes=finding.notes,
            bases=finding.bases,
            labels_needed=finding.labels_needed,
        )

    def _spellings(self, counts: Counts, grouping: Grouping) -> dict[str, pd.Series]:
        """For each key as the file has it, its group's one spelling or its period's first day."""
        keys, settled = counts.groups.keys, {}
        for name in self.group_columns:
            settled[name] = _usual_spelling(keys[name], counts.groups.counts.read)
        if self.period_column and (periods := grouping.periods):
            days = keys[self.period_column].drop_duplicates()
            settled[self.period_column] = periods.resolve(days, counts.dates).set_axis(days)
        return settled

    @staticmethod
    def _settled(spellings: dict[str, pd.Series], keys: pd.DataFrame) -> pd.DataFrame:
        keys = keys.copy()
        for name, settled in spellings.items():
            keys[name] = keys[name].map(settled).astype("str")
        return keys

    def _summary(self, counts: Counts) -> str:
        notes = [counts.tally.summary()]
        rows, scored = counts.groups.counts.rows.sum(), counts.groups.counts.scored.sum()
        if scored < rows.round():
            notes.append(f"a random sample of {scored:,.0f} was scored, in place of {rows:,.0f}")
        for name, values in counts.groups.keys.items():
            if empty := int(counts.groups.counts.read[values == ""].sum()):
                notes.append(f"{empty:,} with no {name}, grouped apart")
            if name in self.group_columns:
                joined = values.nunique() - fold_case(values).nunique()
                if joined:
                    notes.append(f"{joined:,} spellings of {name} joined to another")
        if counts.dates.bad:
            notes.append(f"{counts.dates.bad:,} cells that are no date were skipped")
        return "; ".join(notes)


def _could_miss(found: Changes, view: View, *, in_groups: bool) -> str | None:
    if found.detectable is None:
        return None
    sizes = found.detectable.clip(max=1)[view.scale.reported_shares] * np.ptp(view.ends)
    figures = [f"“{label}”" for label in view.scale.labels] or [view.in_words]
    amounts = [f"{max(100 * size, 1):.0f} points" if view.unit else f"{size:.2g}" for size in sizes]
    each = [f"{amount} in {figure}" for amount, figure in zip(amounts, figures, strict=True)]
    where = "In a typical group, a" if in_groups else "A"
    return (
        f"{where} lasting change could have been missed if it is under about {listed(each, 'or')}, "
        "and so could a larger one that is brief or recent."
    )


def _series(keys: pd.DataFrame, period_column: str) -> np.ndarray:
    """Among sorted keys, a number for each group's dated periods. Undated rows stand alone."""
    groups = keys.drop(columns=period_column).to_numpy()
    dated = keys[period_column].to_numpy() != ""
    continues = np.zeros(len(keys), dtype=bool)
    continues[1:] = (groups[:-1] == groups[1:]).all(axis=1) & dated[:-1]
    return np.cumsum(~continues) - 1


def _usual_spelling(values: pd.Series, sizes: np.ndarray) -> pd.Series:
    """`Phone` and `phone ` are one group, under the spelling that most rows have."""
    uses = pd.Series(sizes).groupby(values).sum()
    spellings = uses.sort_values(ascending=False, kind="stable").index.to_series()
    return spellings.groupby(fold_case(spellings)).transform("first")
