"""What an opening says of the complaints: those of the change, of the worst group, and of all."""

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.theme_changes import ThemeChange
from sentiquant.analysis.answers.theme_figures import COMPLAINED, PRAISED, ThemeFigures
from sentiquant.analysis.answers.theme_gaps import A, ThemeFindings
from sentiquant.analysis.report.changes import side_names
from sentiquant.analysis.report.themes import subject_of
from sentiquant.analysis.report.wording import NOUNS, capitalised, group_in_words, share_text, short

_IN_LINE = "That doesn't clearly stand out from the other complaints."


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
    if not ((in_the_change and of_the_worst) or findings.copies_sway_the_whole):
        told += [*_commonest(themes, COMPLAINED), *_commonest(themes, PRAISED)]
    if told and not themes.counting.audit:
        told.append("These shares are uncorrected, as nobody has checked the texts' themes.")
    return told


def surge_in_words(change: ThemeChange) -> list[str]:
    figures, gaps, theme = change.themes.figures, change.themes.complaints, change.named[0]
    subject = f"{subject_of(figures.result, COMPLAINED)} {_name(figures, theme)}"
    if change.group_name:
        subject = f"for {group_in_words(change.group_name)}, {subject}"
    before, after = side_names(figures.result, change)
    return [
        f"{capitalised(subject)} rose from {share_text(gaps.rest[A, theme])} of the texts "
        f"({before}) to {share_text(gaps.own[A, theme])} ({after}).",
        *([] if figures.counting.audit else ["Those shares are uncorrected."]),
    ]


def _in_the_change(change: ThemeChange, course: Course) -> list[str]:
    figures, gaps = change.themes.figures, change.themes.complaints
    what = f"the {NOUNS[course.main.direction]}"
    if course.group_name:
        what += f" for {group_in_words(course.group_name)}"
    if not len(change.named):
        return [f"No one theme stands out in {what}."]

    def shares(theme: int) -> str:
        return f"from {share_text(gaps.rest[A, theme])} to {share_text(gaps.own[A, theme])}"

    first, *second = change.named
    subject = f"{subject_of(figures.result, COMPLAINED)} {_name(figures, first)}"
    verb = "rose" if change.way > 0 else "fell"
    return [
        f"With {what}, {subject} {verb} {shares(first)} of the texts.",
        *(f"{_name(figures, theme)} {verb} too, {shares(theme)}." for theme in second),
        *([] if gaps.stands_out[A, first] else [_IN_LINE]),
    ]


def _of_the_worst(findings: Findings, worst: int, themes: ThemeFindings) -> list[str]:
    figures, gaps = themes.figures, themes.complaints
    name = group_in_words(findings.ranking.names[worst])
    group = figures.group_of(findings.ranking.breakdown.keys)[worst]
    if group < 0:  # its rows have no text
        return []
    if not len(named := gaps.to_name(group, 1)):
        return [f"No theme clearly draws more complaints for {name} than for the others."]

    first, *second = named
    own, rest = (list(map(share_text, each[group])) for each in (gaps.own, gaps.rest))
    subject = f"{capitalised(subject_of(findings.result, COMPLAINED))} {_name(figures, first)}"
    return [
        f"{subject} are more common for {name}: {own[first]} of its texts, against {rest[first]} "
        "for the others.",
        *(f"The same goes for {_name(figures, x)}: {own[x]} against {rest[x]}." for x in second),
        *([] if gaps.stands_out[group, first] else [_IN_LINE]),
    ]


def _commonest(figures: ThemeFigures, figure: str) -> list[str]:
    """Some themes are easier to find than others, so only an audit can say which is commonest."""
    shares, low, high = (each[0, :-1] for each in figures.intervals(figure))
    first, *others = np.argsort(-shares, kind="stable")
    if not shares[first]:
        return []
    subject = f"{capitalised(subject_of(figures.result, figure))} {_name(figures, first)}"
    share = f"{share_text(shares[first])} of all texts"
    if not figures.counting.audit:
        return [f"{subject} turned up most often, in {share}."]
    rivals = [theme for theme in others if high[theme] >= low[first]]
    if not rivals:
        return [f"{subject} came first, in {share}."]
    rival = f"{_name(figures, rivals[0])}, at {share_text(shares[rivals[0]])}"
    return [f"{subject} turned up in {share}.", f"The figures can't tell that from {rival}."]


def _name(figures: ThemeFigures, theme: int) -> str:
    return f"“{short(figures.names[theme])}”"
