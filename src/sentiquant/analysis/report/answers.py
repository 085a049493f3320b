"""What `quantify`, `compare` and `themes` answer with, on the command line and in Python."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.answers.comparison import about_comparing, compare
from sentiquant.analysis.answers.explanation import choose_sides, explain
from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.share_table import about_chance, could_miss, share_table
from sentiquant.analysis.answers.shifts import overall_shift
from sentiquant.analysis.answers.theme_figures import ThemeFigures, about_themes
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.report.mix import cause_in_words, parts_in_words
from sentiquant.analysis.report.sentences import explanation_in_words, shift_in_words
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.views import View
from sentiquant.errors import InputError
from sentiquant.files.cells import DECIMAL, PERCENT
from sentiquant.text.masking import WHAT_IS_MASKED


class Answer(NamedTuple):
    table: pd.DataFrame
    notes: list[Note]
    number_formats: dict[str, str]  # for a spreadsheet, by column
    parts: MixAndWithin | None  # of a change in all rows


def answer_to(request: Request, result: Result) -> Answer:
    if request.command == "compare":
        return _comparison(request, result)
    if request.command == "themes":
        return _themes(request, result)
    breakdown = result.breakdown()
    view, notes = breakdown.view, [*breakdown.notes, *about_chance(result), could_miss(breakdown)]
    figures = [view.name, "low", "high", "standard_error"]
    return _answer(result, view, share_table(result), notes, figures)


def _comparison(request: Request, result: Result) -> Answer:
    table, view = compare(result, request.pair), result.views.measure
    notes = [*result.breakdown(view).notes, *about_chance(result), *about_comparing(result, table)]
    return _answer(result, view, table, notes, ["difference", "low", "high"])


def _themes(request: Request, result: Result) -> Answer:
    """Each group's themes or, with `--explain` or `--pair`, the parts of one difference."""
    view, by_theme = result.views.measure, result.by_theme
    if not (by_theme and len(by_theme.totals)):
        raise InputError("No row has a text that can be answered, so there are no themes.")
    notes = about_themes(result, by_theme)
    sides = choose_sides(result, request.pair)
    explanation = explain(result, by_theme, sides) if sides else None
    parts = None if request.pair else MixAndWithin.of(result)
    blames = not (parts and parts.is_marked and parts.may_be_the_mix_alone)
    in_words = explanation_in_words(result, explanation, blames=blames) if explanation else []
    if request.explain_by_themes or request.pair:
        if not explanation:
            raise InputError(
                "--explain needs two groups of --by, or two periods of --date, each with texts."
            )
        figures = [f"{view.name}_a", f"{view.name}_b", "from_share", "from_sentiment", "total"]
        table, shares = explanation.table(), ["share_a", "share_b"]
        return _answer(result, view, table, [*notes, *in_words], figures, shares)

    themes = ThemeFigures.of(result, by_theme, list(result.breakdown(view).keys.columns))
    notes += [*themes.notes, *about_chance(result)]
    notes += [f"A theme's pull is how far it moves {view.in_words} of its group.", WHAT_IS_MASKED]
    if in_words:
        notes += [*in_words, "--explain lists the parts."]
    figures = [view.name, "low", "high", "pull"]
    return _answer(result, view, themes.table(), notes, figures, ["share"])


def _answer(
    result: Result,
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
    if parts := MixAndWithin.of(result):
        measure, shift = result.views.measure, overall_shift(result)
        if shift:
            told = shift_in_words(result, shift)
            notes.append(f"Among all rows, {told}. {cause_in_words(result, parts)}")
        notes += [parts_in_words(result, parts), None if measure is view else measure.meaning]
    return Answer(table, [*result.notes, *Kind.FIGURES.notes(*notes)], formats, parts)
