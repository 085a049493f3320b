"""What `quantify`, `compare` and `themes` answer with, on the command line and in Python."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.answers.comparison import about_comparing, compare
from sentiquant.analysis.answers.explanation import choose_sides, explain
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.theme_figures import ThemeFigures, about_themes
from sentiquant.analysis.report.sentences import explanation_in_words
from sentiquant.analysis.scan.views import View
from sentiquant.errors import InputError
from sentiquant.files.cells import DECIMAL, PERCENT
from sentiquant.text.masking import WHAT_IS_MASKED


class Answer(NamedTuple):
    table: pd.DataFrame
    notes: list[str]
    number_formats: dict[str, str]  # for a spreadsheet, by column


def shares_answer(result: Result) -> Answer:
    view = result.views.asked
    return Answer(result.table(), result.notes, _formats(view, view.name, "low", "high"))


def comparison_answer(result: Result, pair: Sequence[object]) -> Answer:
    table = compare(result, pair)
    formats = _formats(result.views.measure, "difference", "low", "high")
    return Answer(table, about_comparing(result, table), formats)


def themes_answer(result: Result, pair: Sequence[object], *, in_parts: bool) -> Answer:
    """Each group's themes, or with `in_parts` or a `pair`, the parts of one difference."""
    view = result.views.measure
    if not len(result.by_theme):
        raise InputError("No row has a text that can be answered, so there are no themes.")
    notes = [*result.notes_on(view), *about_themes(result)]
    sides = choose_sides(result, pair)
    explanation = explain(result, sides) if sides else None
    in_words = explanation_in_words(result, explanation) if explanation else []
    if in_parts or pair:
        if not explanation:
            raise InputError(
                "--explain needs two groups of --by, or two periods of --date, each with texts."
            )
        figures = (f"{view.name}_a", f"{view.name}_b", "from_share", "from_sentiment", "total")
        formats = {"share_a": PERCENT, "share_b": PERCENT, **_formats(view, *figures)}
        return Answer(explanation.table(), [*notes, *in_words], formats)

    themes = ThemeFigures.of(result, list(result.breakdown(view).keys.columns))
    notes += themes.notes
    notes.append(f"A theme's pull is how far it moves {view.in_words} of its group.")
    notes.append(WHAT_IS_MASKED)
    if in_words:
        notes += [*in_words, "--explain lists the parts."]
    formats = {"share": PERCENT, **_formats(view, view.name, "low", "high", "pull")}
    return Answer(themes.table(), notes, formats)


def _formats(view: View, *columns: str) -> dict[str, str]:
    return dict.fromkeys(columns, PERCENT if view.unit else DECIMAL)
