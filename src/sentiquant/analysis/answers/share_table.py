"""The table of `quantify`: each group's shares, or its measure."""

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.bases.counted import UNCORRECTED
from sentiquant.analysis.scan.grouping import beside_keys
from sentiquant.console import listed

_NEARLY_ALL = 0.9


def share_table(result: Result) -> pd.DataFrame:
    """A row for each group, period and label. A measure has no labels."""
    breakdown = result.breakdown()
    totals, estimate, scale = breakdown.totals, breakdown.estimate, breakdown.view.scale
    rows_a_group = len(scale.labels) or 1

    def column(values: np.ndarray, missing: float | str = np.nan) -> np.ndarray:
        every = np.full((len(totals), rows_a_group), missing, dtype=values.dtype)
        every[breakdown.estimated] = values
        return every.ravel()

    group = np.repeat(np.arange(len(totals)), rows_a_group)
    table: dict[str, object] = {}
    if scale.ordered:
        table["label"] = scale.display(np.tile(np.arange(rows_a_group), len(totals)))
    table[breakdown.view.name] = column(scale.figures(estimate.shares))
    table["low"] = column(scale.figures(estimate.low))
    table["high"] = column(scale.figures(estimate.high))
    if result.survey.columns:
        errors = estimate.standard_errors(result.whole.respondents)[:, scale.reported_shares]
        table["standard_error"] = column(errors * np.ptp(breakdown.view.ends))
    table["rows"] = totals.sizes.rows[group].round().astype(int)
    if result.survey.columns:
        table["effective_rows"] = column(breakdown.evidence.units_in_the_file[:, None], missing=0)
    table["blank"] = totals.row_counts.blank[group].astype(int)
    if result.scorer.inputs.answer_column or result.scorer.llm:
        table["no_label"] = totals.row_counts.no_label[group].round().astype(int)
    if totals.row_counts.unreadable.any():
        table["unreadable"] = totals.row_counts.unreadable[group].round().astype(int)
    if result.period_column:
        table["change"] = column(breakdown.changes[:, scale.reported_shares], missing="")
    bases = np.full(len(totals), result.basis.name, dtype=object)
    bases[breakdown.estimated] = breakdown.bases
    table["basis"] = pd.Series(bases[group], dtype="str")
    return beside_keys(totals.keys.iloc[group], table)


def about_chance(result: Result) -> list[str]:
    """Notes on whom the intervals are for, and on how many rows they rest on."""
    if result.basis.name == UNCORRECTED or not len(result.whole):
        return []
    if result.census:
        return ["With --census, the figures are for the file's own rows, and allow for no chance."]
    note = (
        "The rows are taken as a sample, so the intervals allow for chance. If no other rows "
        "matter, add --census."
    )
    whole = result.evidence(result.views.measure, result.whole)
    causes = {
        "their weights": result.survey.weight,
        "rows from one respondent": result.survey.respondent,
        "rows with one text": whole.effective_texts < _NEARLY_ALL * whole.sizes.effective_count,
    }
    if not (named := [cause for cause, holds in causes.items() if holds]):
        return [note]
    return [
        note,
        f"Allowing for {listed(named)}, the {whole.sizes.rows.item():,.0f} rows count as "
        f"{whole.units_in_the_file.item():,.0f} independent ones.",
    ]


def could_miss(breakdown: Breakdown) -> str | None:
    """A note on the changes that are too small to be marked."""
    view = breakdown.view
    if breakdown.detectable is None:
        return None
    sizes = breakdown.detectable.clip(max=1)[view.scale.reported_shares] * np.ptp(view.ends)
    figures = [f"“{label}”" for label in view.scale.labels] or [view.in_words]
    amounts = [f"{max(100 * size, 1):.0f} points" if view.unit else f"{size:.2g}" for size in sizes]
    each = [f"{amount} in {figure}" for amount, figure in zip(amounts, figures, strict=True)]
    where = "In a typical group, a" if breakdown.keys.shape[1] > 1 else "A"
    return (
        f"{where} lasting change could have been missed if it is under about {listed(each, 'or')}, "
        "and so could a larger one that is brief or recent."
    )
