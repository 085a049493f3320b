"""What is said beside the table of `themes`, and in a report's method."""

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.explanation import Explanation, Move
from sentiquant.analysis.answers.result import ByTheme, Result
from sentiquant.analysis.answers.theme_figures import (
    COMPLAINED,
    MEASURE,
    PRAISED,
    SHARE,
    counts_true_labels,
)
from sentiquant.analysis.answers.theme_table import column_of
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.analysis.by_theme.quotes import THEME
from sentiquant.analysis.report.wording import capitalised, share_text, short
from sentiquant.analysis.request import LABELS_FOR_THEMES
from sentiquant.analysis.scan.grouping import beside_keys
from sentiquant.console import first_few

_THEMES_NAMED, _NAMES_SHOWN = 2, 10


def about_themes(result: Result) -> list[str]:
    """Where the themes come from, and what their figures mean."""
    counting, totals = _by_theme(result)
    notes, tones = list(counting.notes), counting.tones
    seen = set(totals.mentions.keys[THEME])
    if unused := [f"“{name}”" for n, name in enumerate(counting.themes.phrases) if n not in seen]:
        notes.append(
            f"No text was matched to these themes: {first_few(unused, _NAMES_SHOWN)}. Give them "
            "phrases that people use, with commas between them."
        )
    notes.append(
        f"A text may have several themes. A complaint is a label of {tones.in_words(-1)}, and "
        f"praise one of {tones.in_words(1)}. Both are given as parts of all the texts."
    )
    if is_of_whole_texts(result):
        notes.append(
            "Each theme gets the label of the whole text, so a bad review that praises one thing "
            "counts against that too. A --model reads the part that is about the theme."
        )
    if without_text := _rows_without_text(result):
        notes.append(
            f"The themes leave out the {without_text:,} rows that have a label and no text."
        )
    if (totals.texts.sizes.count < totals.texts.sizes.rows).any():
        notes.append("The themes' shares are those of the sample that was scored.")
    if audit := counting.audit:
        notes.append(
            f"The themes' figures are corrected by {audit.fresh.sum():,} labelled texts. On those, "
            f"{audit.recall:.0%} of the mentions were found, and {audit.precision:.0%} of the "
            "matches were right."
        )
    return notes


def doubt_of_themes(result: Result) -> str | None:
    counting = _by_theme(result).counting
    if counting.audit:
        return None
    intervals = "their intervals span the whole scale"
    if counts_true_labels(result):
        intervals = (
            "the shares' intervals span the whole scale. That of "
            f"{result.views.measure.in_words} allows only for chance among the matched texts"
        )
    return (
        "These themes' figures are uncorrected. Nobody has checked which texts have which theme, "
        f"so they may be far off, and {intervals}. An audit of about {LABELS_FOR_THEMES} rows, "
        "with the themes filled in on its sheet, corrects them."
    )


def explanation_in_words(
    result: Result, explanation: Explanation, *, blames: bool = True
) -> list[str]:
    """Which figure the parts add up to and, if it `blames` any, the themes that really moved."""
    view = result.views.measure
    name_a, name_b = map(short, explanation.sides.names)
    a, b = view.text(explanation.value_a), view.text(explanation.value_b)
    figure = f"{view.in_words} toward all the themes together"
    if not _by_theme(result).counting.audit:
        figure += ", uncorrected"
    chance = "" if explanation.is_clear else " That difference could be chance."
    if not explanation.is_clear and (groups := explanation.sides.picked_among) > 2:
        chance = (
            f" That difference could be chance, as these are the extremes of {groups:,} groups."
        )
    moves = explanation.behind if explanation.is_clear else explanation.moves
    moved = _moves_in_words(result, explanation, moves or explanation.moves)
    if not blames:
        moved = "no theme is named, as the change may come from the groups' mix alone"
    return [
        f"The parts add up to the difference in {figure}: {a} for {name_a}, against {b} for "
        f"{name_b}.{chance}",
        f"{capitalised(moved or 'no one theme stands out from chance')}.",
        "The parts show where the difference lies, and are not its causes.",
    ]


def for_reading(result: Result, keys: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    """The table of `themes` in a few columns, as all of them are too wide for a terminal."""
    view, is_audited = result.views.measure, _by_theme(result).counting.audit
    marks = {"up": " ▲", "down": " ▼"}

    def written(name: str, *, with_interval: bool) -> list[str]:
        text = view.text if name == MEASURE else share_text
        beside = [column_of(name, what) for what in ("low", "high", "change")]
        cells = lines.reindex(columns=[name, *beside])
        return [
            text(value) + f" ({text(low)} to {text(high)})" * with_interval + marks.get(change, "")
            if not np.isnan(value)
            else ""
            for value, low, high, change in cells.itertuples(index=False)
        ]

    has_intervals = bool(is_audited) or counts_true_labels(result)
    return beside_keys(
        keys,
        {
            "theme": lines["theme"],
            SHARE: written(SHARE, with_interval=bool(is_audited)),
            view.name: written(MEASURE, with_interval=has_intervals),
            **{name: written(name, with_interval=False) for name in (PRAISED, COMPLAINED)},
            "pull": lines["pull"].map(view.step_text),
            "for example": lines["texts"].map(lambda texts: texts[0] if texts else ""),
        },
    )


def subject_of(result: Result, figure: str) -> str:
    """The words before a theme's name, for its complaints or its praise."""
    if is_of_whole_texts(result):
        return f"{'unhappy' if figure == COMPLAINED else 'happy'} texts that mention"
    return "complaints about" if figure == COMPLAINED else "praise of"


def _moves_in_words(result: Result, explanation: Explanation, moves: list[Move]) -> str:
    def told(move: Move) -> str:
        subject = f"{subject_of(result, move.figure)} “{short(move.theme)}”"
        a, b, grew = share_text(move.a), share_text(move.b), move.a > move.b
        if explanation.sides.over_time:
            return f"{subject} {'rose' if grew else 'fell'} from {b} to {a} of the texts"
        verb = "is" if subject.startswith("praise") else "are"
        where = short(explanation.sides.names[0])
        how = "more" if grew else "less"
        return f"{subject} {verb} {how} common for {where} ({a} of the texts, against {b})"

    return ", and ".join(map(told, moves[:_THEMES_NAMED]))


def is_of_whole_texts(result: Result) -> bool:
    """Whether a theme has only its whole text's label, whatever the text says of that theme."""
    counting = _by_theme(result).counting
    return counting.scorer.gives_whole_texts_labels and not counting.audit


def _rows_without_text(result: Result) -> int:
    """Ratings with no review, which are in the overall figures but have no theme."""
    if result.basis.name != TRUE_LABELS:
        return 0
    return round(result.breakdown().rows.sum() - _by_theme(result).totals.texts.sizes.rows.sum())


def _by_theme(result: Result) -> ByTheme:
    assert result.by_theme
    return result.by_theme
