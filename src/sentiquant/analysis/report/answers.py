"""What `quantify`, `compare` and `themes` answer with, on the command line and in Python."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.answers.comparison import about_comparing, compare
from sentiquant.analysis.answers.explanation import explain
from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.share_table import about_chance, could_miss, share_table
from sentiquant.analysis.answers.sides import choose_sides
from sentiquant.analysis.answers.theme_figures import (
    COMPLAINED,
    MEASURE,
    PRAISED,
    SHARE,
    theme_figures,
)
from sentiquant.analysis.answers.theme_table import (
    compare_themes,
    figure_columns,
    theme_lines,
    theme_table,
)
from sentiquant.analysis.bases.counted import UNCORRECTED
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.report.changes import cause_in_words, course_in_words, parts_in_words
from sentiquant.analysis.report.themes import (
    about_themes,
    doubt_of_themes,
    explanation_in_words,
    for_reading,
)
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.views import View
from sentiquant.errors import InputError
from sentiquant.files.cells import DECIMAL, PERCENT
from sentiquant.text.masking import WHAT_IS_MASKED

_PARTS_OF_THE_TEXTS = (SHARE, PRAISED, COMPLAINED)


class Answer(NamedTuple):
    table: pd.DataFrame
    notes: list[Note]
    number_formats: dict[str, str]  # for a spreadsheet, by column
    parts: MixAndWithin | None  # of a change in all rows
    for_reading: Callable[[], pd.DataFrame] | None = None  # if a terminal should show another table


def answer_to(request: Request, findings: Findings) -> Answer:
    result = findings.result
    if request.needs_themes and request.command != "quantify":
        return _on_themes(request, findings)
    if request.command == "compare":
        return _comparison(request, findings)
    breakdown = result.breakdown()
    view, notes = breakdown.view, [*breakdown.notes, *about_chance(result), could_miss(breakdown)]
    figures = [view.name, "low", "high", "standard_error"]
    return _answer(findings, view, share_table(result), notes, figures)


def _comparison(request: Request, findings: Findings) -> Answer:
    result = findings.result
    table, view = compare(result, request.pair), result.views.measure
    notes = [*result.breakdown(view).notes, *about_chance(result), *about_comparing(result, table)]
    return _answer(findings, view, table, notes, ["difference", "low", "high"])


def _on_themes(request: Request, findings: Findings) -> Answer:
    """The doubts of the texts' own figures give way to those of the themes'."""
    result, by_theme = findings.result, findings.result.by_theme
    if not (by_theme and len(by_theme.totals.texts)):
        raise InputError("No row has a text that can be answered, so there are no themes.")
    answer = (_theme_comparison if request.command == "compare" else _themes)(request, findings)
    is_said_twice = result.basis.name == UNCORRECTED and not result.scorer.predictor
    left_out = Kind.DOUBT.notes(result.basis.warning) if is_said_twice else []
    notes = [note for note in answer.notes if note not in left_out]
    return answer._replace(notes=[*notes, *Kind.DOUBT.notes(doubt_of_themes(result))])


def _theme_comparison(request: Request, findings: Findings) -> Answer:
    result = findings.result
    table = compare_themes(result, request.pair)
    notes = [*about_themes(result), *about_chance(result), *about_comparing(result, table)]
    return _answer(findings, result.views.measure, table, notes, [])


def _themes(request: Request, findings: Findings) -> Answer:
    """Each group's themes or, with `--explain` or `--pair`, the parts of one difference."""
    result = findings.result
    view, notes = result.views.measure, about_themes(result)
    lead = None if request.pair else findings.lead
    sides = choose_sides(result, lead, request.pair)
    explanation = explain(result, sides) if sides else None
    parts = findings.parts if lead and lead is findings.course else None
    blames = not (parts and parts.may_be_the_mix_alone)
    in_words = explanation_in_words(result, explanation, blames=blames) if explanation else []
    if request.explain_by_themes or request.pair:
        if not explanation:
            raise InputError(
                "--explain needs two groups of --by, or two periods of --date, each with texts."
            )
        figures = [f"{view.name}_a", f"{view.name}_b", "from_share", "from_sentiment", "total"]
        shares = [f"{name}_{side}" for name in _PARTS_OF_THE_TEXTS for side in "ab"]
        return _answer(findings, view, explanation.table(), [*notes, *in_words], figures, shares)

    keys, lines = theme_lines(theme_figures(result, result.key_columns))
    notes += about_chance(result)
    notes += [
        f"A theme's pull is how far it moves {view.in_words} toward all its group's themes.",
        WHAT_IS_MASKED,
    ]
    if in_words:
        notes += [*in_words, "--explain lists the parts."]
    figures = [*figure_columns(MEASURE, result), "pull"]
    shares = [column for name in _PARTS_OF_THE_TEXTS for column in figure_columns(name, result)]
    answer = _answer(findings, view, theme_table(result, keys, lines), notes, figures, shares)
    return answer._replace(for_reading=partial(for_reading, result, keys, lines))


def _answer(
    findings: Findings,
    view: View,
    table: pd.DataFrame,
    notes: Sequence[str | None],
    figures: Sequence[str],
    shares: Sequence[str] = (),
) -> Answer:
    """`figures` are the columns that are in the view's unit."""
    formats = dict.fromkeys(shares, PERCENT)
    formats |= dict.fromkeys(figures, PERCENT if view.unit else DECIMAL)
    notes = [view.meaning, *notes]
    result, parts = findings.result, findings.parts
    if parts:
        measure = result.views.measure
        if course := findings.course:
            told = [*course_in_words(result, course), *cause_in_words(result, course.main, parts)]
            notes.append(" ".join(told))
        notes += [parts_in_words(result, parts), None if measure is view else measure.meaning]
    return Answer(table, [*result.notes, *Kind.FIGURES.notes(*notes)], formats, parts)
