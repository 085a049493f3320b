"""The report of `quantify`: plain HTML and SVG, so that it opens anywhere and can be searched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.ranking import FEW_ROWS, Ranking, both_ends
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.share_table import about_chance, could_miss
from sentiquant.analysis.answers.shifts import Shift, find_shifts
from sentiquant.analysis.answers.theme_figures import PART_VIEW, counts_true_labels
from sentiquant.analysis.answers.theme_table import theme_lines
from sentiquant.analysis.bases.counted import UNCORRECTED
from sentiquant.analysis.notes import Kind
from sentiquant.analysis.report import sentences
from sentiquant.analysis.report.charts import Axis, TimeAxis
from sentiquant.analysis.report.lines import Figure, Line, lines_of
from sentiquant.analysis.report.mix import parts_in_words
from sentiquant.analysis.report.style import legend, render, script
from sentiquant.analysis.report.themes import about_themes, doubt_of_themes, explanation_in_words
from sentiquant.analysis.report.wording import capitalised, share_text
from sentiquant.analysis.scan.grouping import group_names, span_name
from sentiquant.scales import Scale

_MOST_GROUPS = 2500  # that are ranked, and as many that are too small to be
_GROUPS_OVER_TIME = 12
_MOST_CHANGES = 100
_SHORT_NAME = 30  # characters


class ChangeLine(NamedTuple):
    where: str
    direction: str  # up or down
    what: str


class Trend(NamedTuple):
    time: TimeAxis
    periods: list[Line]  # of all rows; the undated ones too
    groups: dict[str, list[Line]]  # the dated periods of some, by their names
    changes: list[ChangeLine]  # in the measure
    label_changes: list[ChangeLine]
    could_miss: list[str]


def report_page(
    result: Result, title: str | None, source: str, next_steps: Sequence[str] = ()
) -> str:
    findings, scorer = Findings.of(result), result.scorer
    ranking = findings.ranking
    has_intervals = sentences.has_intervals(result)

    def groups(order: np.ndarray) -> list[Line]:
        shown = both_ends(order, _MOST_GROUPS) if result.group_columns else order[:0]
        return lines_of(result, by_group=True, by_period=False, only=shown)

    def axis(figures: Sequence[Figure]) -> Axis:
        return Axis.around(figures, with_intervals=has_intervals)

    sorting, sorting_hash = script("sorting.js")
    return render(
        "shares.html",
        title=title or f"Opinion in {source}",
        source=source,
        result=result,
        view=result.views.measure,
        measure_heading=capitalised(result.views.measure.in_words.removeprefix("the ")),
        level=f"{100 * result.level:g}%",
        has_intervals=has_intervals,
        uncorrected=result.basis.name == UNCORRECTED,
        notices=[*Kind.SYNTHETIC.texts(result.notes), *Kind.DOUBT.texts(result.notes)],
        about_reading=Kind.READING.texts(result.notes),
        opening=sentences.opening(findings),
        overall=lines_of(result, by_group=False, by_period=False),
        ranked=groups(ranking.ranked),
        too_small=groups(ranking.too_small),
        group_count=len(ranking.breakdown.estimated),
        long_names=any(len(name) > _SHORT_NAME for name in group_names(ranking.breakdown.keys)),
        few_rows=FEW_ROWS,
        trend=_trend(result, ranking, findings.shift),
        parts=parts_in_words(result, findings.parts) if findings.parts else "",
        most_changes=_MOST_CHANGES,
        themes=theme_lines(findings.themes)[1].to_dict("records") if findings.themes else [],
        explanations=[(e, explanation_in_words(result, e)) for e in findings.explanations],
        about_themes=about_themes(result) if result.by_theme else [],
        doubt_of_themes=doubt_of_themes(result) if findings.themes else None,
        themes_count_true_labels=counts_true_labels(result),
        examples=_examples(result.examples, result.scale),
        scorer=scorer.name if scorer.inputs.answer_column else f"the model {scorer.name}",
        about_intervals=[*result.breakdown().notes, *about_chance(result)],
        about_scorer=Kind.SCORER.texts(result.notes),
        next_steps=next_steps,
        axis=axis,
        figure=Figure,
        part_view=PART_VIEW,
        share_text=share_text,
        sorting=sorting,
        sorting_hash=sorting_hash,
    )


def _trend(result: Result, ranking: Ranking, clearest: Shift | None) -> Trend | None:
    if not result.periods:
        return None
    periods = lines_of(result, by_group=False, by_period=True)
    days = [line.keys[-1] for line in periods if line.keys[-1]]
    if not days:
        return None
    views = result.views
    groupings = (False, True) if result.group_columns else (False,)
    measure, shares = (
        [result.breakdown(view, by_group=by_group) for by_group in groupings]
        for view in (views.measure, views.shares)
    )
    changes, label_changes = (
        [_change(shift) for each in both for shift in find_shifts(each)]
        for both in (measure, shares if result.scale.ordered else [])
    )
    return Trend(
        time=TimeAxis.of(days, result.periods),
        periods=periods,
        groups=_groups_over_time(result, ranking, clearest) if result.group_columns else {},
        changes=changes,
        label_changes=label_changes,
        could_miss=list(filter(None, map(could_miss, measure))),
    )


def _change(shift: Shift) -> ChangeLine:
    view, keys = shift.breakdown.view, shift.breakdown.keys
    figure = f"“{view.scale.labels[shift.figure]}”" if view.scale.ordered else view.in_words
    moved = f"{figure} {sentences.VERBS[shift.direction]}"
    start, end = view.text(shift.start), view.text(shift.end)
    if shift.gradual:
        where = span_name(keys.iloc[np.r_[shift.before, shift.after]])
        return ChangeLine(where, shift.direction, f"{moved} gradually, from about {start} to {end}")
    where = span_name(keys.iloc[shift.after[:1]])
    return ChangeLine(where, shift.direction, f"{moved} to {end}, from {start}")


def _groups_over_time(
    result: Result, ranking: Ranking, shift: Shift | None
) -> dict[str, list[Line]]:
    """The worst group, the one that changed most clearly, and the largest; the worst first."""
    names = pd.MultiIndex.from_frame(ranking.breakdown.keys)
    keys = result.breakdown(result.views.measure).keys
    group = names.get_indexer(pd.MultiIndex.from_frame(keys[result.group_columns]))
    wanted = [*ranking.ranked[:1]]
    if shift and shift.group_name:
        wanted.append(group[shift.after[0]])
    wanted += [*np.argsort(-ranking.breakdown.rows, kind="stable")[:_GROUPS_OVER_TIME]]
    order = np.r_[ranking.ranked, ranking.too_small]
    shown = order[np.isin(order, list(dict.fromkeys(wanted))[:_GROUPS_OVER_TIME])]

    is_dated = (keys[result.period_column] != "").to_numpy()
    wholes = lines_of(result, by_group=True, by_period=False, only=shown)
    return {
        whole.name: lines_of(result, by_group=True, by_period=True, only=own)
        for position, whole in zip(shown, wholes, strict=True)
        if len(own := np.flatnonzero(is_dated & (group == position)))
    }


def _examples(examples: pd.DataFrame, scale: Scale) -> list[tuple[str, str, list[dict[str, Any]]]]:
    if examples.empty:
        return []
    found = {rank: rows.to_dict("records") for rank, rows in examples.groupby("rank")}
    return [(*entry, found[rank]) for rank, entry in enumerate(legend(scale)) if rank in found]
