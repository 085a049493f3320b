"""The shares of one table, as every command, the Python API and the report get them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Basis
from sentiquant.analysis.counts import Counts
from sentiquant.analysis.grouping import Grouping, Groups
from sentiquant.console import listed
from sentiquant.data.rows import fold_case
from sentiquant.quantify.changes import Changes, find_changes
from sentiquant.quantify.estimates import Estimate
from sentiquant.scales import Scale

_CHANGE_WORDS = np.array(["down", "", "up"])


@dataclass(frozen=True)
class Breakdown:
    """The shares under one way of grouping. A group of blank texts alone has no estimate."""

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


class Result:
    """Each breakdown is estimated once, when it is first asked for."""

    def __init__(
        self,
        counts: Counts,
        scale: Scale,
        grouping: Grouping,
        basis: Basis,
        level: float,
        about_reading: list[str],
    ) -> None:
        self.scale, self.level, self.every = scale, level, grouping.every
        self.basis, self.quantifier = basis.name, basis.quantifier
        self.examples = counts.examples
        self.group_columns = list(counts.groups.keys.columns)
        self.period_column = self.group_columns.pop() if grouping.periods else None

        self._basis, self.about_reading = basis, about_reading
        self._reads_a_column = bool(basis.scorer.answer_column)
        self._groups = self._settled(counts, grouping)
        self._breakdowns: dict[tuple[str, ...], Breakdown] = {}
        self.summary = self._summary(counts)
        whole = counts.groups.merged([])
        self.warning = basis.warning(whole.sums.scaled(whole.counts.worth))

    @property
    def notes(self) -> list[str]:
        """What the intervals of `table` rest on, and what its marks of change could miss."""
        breakdown = self.breakdown()
        return [*self.about_reading, *breakdown.notes, *filter(None, [breakdown.could_miss])]

    def breakdown(self, *, by_group: bool = True, by_period: bool = True) -> Breakdown:
        columns = tuple(self.group_columns) if by_group else ()
        if by_period and self.period_column:
            columns += (self.period_column,)
        if columns not in self._breakdowns:
            self._breakdowns[columns] = self._estimate(columns)
        return self._breakdowns[columns]

    def table(self) -> pd.DataFrame:
        """A row for each group, period and label. On a range there are no labels."""
        breakdown = self.breakdown()
        groups, estimate = breakdown.groups, breakdown.estimate
        rows_a_group = len(self.scale.labels) or 1

        def column(values: np.ndarray, missing: float | str = np.nan) -> np.ndarray:
            every = np.full((len(groups), rows_a_group), missing, dtype=values.dtype)
            every[breakdown.estimated] = values
            return every.ravel()

        group = np.repeat(np.arange(len(groups)), rows_a_group)
        table = groups.keys.iloc[group].reset_index(drop=True)
        if self.scale.ordered:
            table["label"] = self.scale.display(np.tile(np.arange(rows_a_group), len(groups)))
        table[self.scale.figure_name] = column(self.scale.figures(estimate.shares))
        table["low"] = column(self.scale.figures(estimate.low))
        table["high"] = column(self.scale.figures(estimate.high))
        table["rows"] = groups.counts.rows[group].astype(int)
        table["blank"] = groups.counts.blank[group].astype(int)
        if self._reads_a_column:
            table["no_label"] = groups.counts.no_label[group].astype(int)
        if self.period_column:
            table["change"] = column(breakdown.changes[:, self.scale.reported_shares], missing="")
        bases = np.full(len(groups), self.basis, dtype=object)
        bases[breakdown.estimated] = breakdown.bases
        table["basis"] = pd.Series(bases[group], dtype="str")
        return table

    def _estimate(self, columns: Sequence[str]) -> Breakdown:
        groups = self._groups.merged(columns, sort=True)
        estimated = np.flatnonzero(groups.counts.rows > 0)
        counts = groups.counts[estimated]
        sums = replace(groups.sums[estimated], rows=counts.rows)  # weights add up only nearly
        finding = self._basis.estimate(sums, counts.effective_rows)
        estimate = finding.estimate
        series = np.arange(len(estimated))  # without periods, each line stands alone
        if self.period_column and self.period_column in columns:
            series = _series(groups.keys.iloc[estimated], self.period_column)
        tables_over_time = 2 if self.group_columns else 1  # a report has one for all rows too
        false_alarms = (1 - self.level) / tables_over_time
        scored = groups.probability_sums[estimated].scaled(counts.worth)
        found = find_changes(scored, estimate, series, false_alarms)
        return Breakdown(
            groups,
            estimated,
            estimate,
            series,
            changes=_CHANGE_WORDS[found.marks + 1],
            trends=_CHANGE_WORDS[found.trends + 1],
            could_miss=self._could_miss(found, in_groups=len(columns) > 1),
            notes=finding.notes,
            bases=np.full(len(estimated), self.basis) if finding.bases is None else finding.bases,
            labels_needed=finding.labels_needed,
        )

    def _could_miss(self, found: Changes, *, in_groups: bool) -> str | None:
        if found.detectable is None:
            return None
        sizes = found.detectable.clip(max=1)[self.scale.reported_shares]
        if self.scale.ordered:
            by_label = [
                f"{max(100 * size, 1):.0f} points in “{label}”"
                for label, size in zip(self.scale.labels, sizes, strict=True)
            ]
            smallest = listed(by_label, "or")
        else:
            smallest = f"{sizes.item() * (self.scale.high - self.scale.low):.2g} in the mean"
        where = "In a typical group, a" if in_groups else "A"
        return (
            f"{where} lasting change could have been missed if it is under about {smallest}, and "
            "so could a larger one that is brief or recent."
        )

    def _settled(self, counts: Counts, grouping: Grouping) -> Groups:
        """With one spelling for each group, and each period as its first day."""
        keys = counts.groups.keys.copy()
        for name in self.group_columns:
            keys[name] = _usual_spelling(keys[name], counts.groups.counts.read)
        if periods := grouping.periods:
            days = keys[self.period_column]
            keys[self.period_column] = periods.resolve(days, counts.dates)
        return replace(counts.groups, keys=keys)

    def _summary(self, counts: Counts) -> str:
        notes = [counts.tally.summary()]
        rows, scored = counts.groups.counts.rows.sum(), counts.groups.counts.scored.sum()
        if scored < rows:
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
    usual = spellings.groupby(fold_case(spellings)).transform("first")
    return values.map(usual)
