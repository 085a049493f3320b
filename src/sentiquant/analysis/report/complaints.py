"""What an opening says of the complaints: those of the change, of the worst group, and of all."""

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.theme_changes import ThemeChange
from sentiquant.analysis.answers.theme_figures import COMPLAINED, ThemeFigures
from sentiquant.analysis.answers.theme_gaps import A, ThemeFindings
from sentiquant.analysis.report.changes import side_names
from sentiquant.analysis.report.themes import subject_of
from sentiquant.analysis.report.wording import NOUNS, capitalised, share_text, short

_THEMES_NAMED = 2


def complaints_in_words(findings: Findings) -> list[str]:
    themes, change, worst = findings.themes, findings.theme_change, findings.ranking.worst
    if not (themes and findings.has_themes):
        return []
    in_the_change = _in_the_change(change, change.course) if change and change.course else []
    of_the_worst = []
    has_a_better_end = findings.result.views.measure.has_a_better_end
    if worst is not None and findings.themes_by_group and has_a_better_end:
        of_the_worst = _of_the_worst(findings, worst, findings.themes_by_group)
    told = [*in_the_change, *of_the_worst]
    if not (in_the_change and of_the_worst):
        told += _of_all_texts(themes)
    if told and not themes.counting.audit:
        told.append("These shares are uncorrected, as nobody has checked the texts' themes.")
    return told


def surge_in_words(change: ThemeChange) -> list[str]:
    figures, gaps, theme = change.themes.figures, change.themes.complaints, change.standing_out[0]
    subject = f"{subject_of(figures.result, COMPLAINED)} {_name(figures, theme)}"
    if change.group_name:
        subject = f"for {short(change.group_name)}, {subject}"
    before, after = side_names(figures.result, change)
    return [
        f"{capitalised(subject)} rose from {share_text(gaps.rest[A, theme])} of the texts "
        f"({before}) to {share_text(gaps.own[A, theme])} ({after}).",
        *([] if figures.counting.audit else ["Those shares are uncorrected."]),
    ]


def _in_the_change(change: ThemeChange, course: Course) -> list[str]:
    """A theme is named only if it moved more than the others, as all move with the whole."""
    figures, gaps = change.themes.figures, change.themes.complaints
    what = f"the {NOUNS[course.main.direction]}"
    if course.group_name:
        what += f" for {short(course.group_name)}"
    if not len(change.standing_out):
        return [f"No one theme stands out in {what}."]

    def shares(theme: int) -> str:
        return f"from {share_text(gaps.rest[A, theme])} to {share_text(gaps.own[A, theme])}"

    first, *second = change.standing_out[:_THEMES_NAMED]
    subject = f"{subject_of(figures.result, COMPLAINED)} {_name(figures, first)}"
    verb = "rose" if change.way > 0 else "fell"
    return [
        f"With {what}, {subject} {verb} {shares(first)} of the texts.",
        *(f"{_name(figures, theme)} {verb} too, {shares(theme)}." for theme in second),
    ]


def _of_the_worst(findings: Findings, worst: int, themes: ThemeFindings) -> list[str]:
    ranking, gaps = findings.ranking, themes.complaints
    name, group = (
        short(ranking.names[worst]),
        themes.figures.group_of(ranking.breakdown.keys)[worst],
    )
    if group < 0:  # its rows have no text
        return []
    marked = gaps.widest(group, 1)
    if not len(marked):
        return [f"No theme clearly draws more complaints for {name} than for the others."]

    def shares(theme: int) -> tuple[str, str]:
        return share_text(gaps.own[group, theme]), share_text(gaps.rest[group, theme])

    subject, (own, rest) = capitalised(subject_of(findings.result, COMPLAINED)), shares(marked[0])
    told = [
        f"{subject} {_name(themes.figures, marked[0])} are more common for {name}: {own} of its "
        f"texts, against {rest} for the others."
    ]
    standing_out = marked[gaps.stands_out[group, marked]]
    for theme in standing_out[1:_THEMES_NAMED]:
        own, rest = shares(theme)
        told.append(f"The same goes for {_name(themes.figures, theme)}: {own} against {rest}.")
    if not len(standing_out):
        told.append("That theme doesn't clearly stand out from its other complaints.")
    return told


def _of_all_texts(figures: ThemeFigures) -> list[str]:
    """Some themes are easier to find than others, so only an audit can put them in order."""
    shares, low, high = (each[0, :-1] for each in figures.intervals(COMPLAINED))
    order = [theme for theme in np.argsort(-shares, kind="stable") if shares[theme] > 0]
    if not order:
        return []
    first, *others = order
    subject, share = capitalised(subject_of(figures.result, COMPLAINED)), share_text(shares[first])
    name = _name(figures, first)
    if figures.counting.audit and (low[first] > high[others]).all():
        return [f"{subject} {name} are the most common, at {share} of all texts."]
    told = [f"{subject} {name} were found most often, in {share} of all texts."]
    for theme in others[: _THEMES_NAMED - 1]:
        told.append(f"Next is {_name(figures, theme)}, with {share_text(shares[theme])}.")
    return [*told, "That order could be chance."] if figures.counting.audit else told


def _name(figures: ThemeFigures, theme: int) -> str:
    return f"“{short(figures.names[theme])}”"
