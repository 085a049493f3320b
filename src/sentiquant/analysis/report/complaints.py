"""What an opening says of the complaints: those of the change, of the worst group, and of all."""

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.findings import Findings, ThemeFindings
from sentiquant.analysis.answers.theme_figures import COMPLAINED, ThemeFigures
from sentiquant.analysis.answers.theme_gaps import A
from sentiquant.analysis.report.themes import subject_of
from sentiquant.analysis.report.wording import NOUNS, VERBS, capitalised, share_text, short

_THEMES_NAMED = 2


def complaints_in_words(findings: Findings) -> list[str]:
    themes = findings.themes
    if not (themes and findings.has_themes):
        return []
    change, worst = [], []
    if findings.result.views.measure.has_a_better_end:
        if findings.lead and findings.themes_in_the_change:
            change = _in_the_change(findings.lead, findings.themes_in_the_change)
        if findings.ranking.worst is not None and findings.themes_by_group:
            worst = _of_the_worst(findings, findings.ranking.worst, findings.themes_by_group)
    told = [*change, *worst, *([] if change and worst else _of_all_texts(themes))]
    if told and not themes.counting.audit:
        told.append("These shares are uncorrected, as nobody has checked the texts' themes.")
    return told


def way_of_complaints(course: Course) -> int:
    """1 if the main change is for the worse, so that complaints would rise with it, and else -1."""
    return 1 if (course.main.change < 0) == course.breakdown.view.higher_is_better else -1


def _in_the_change(course: Course, themes: ThemeFindings) -> list[str]:
    """A theme is named only if it moved more than the others, as all move with the whole."""
    gaps, way = themes.complaints, way_of_complaints(course)
    subject, verb = (
        subject_of(themes.figures.result, COMPLAINED),
        VERBS["up" if way > 0 else "down"],
    )
    change = f"the {NOUNS[course.main.direction]}"
    if course.group_name:
        change += f" for {short(course.group_name)}"
    marked = gaps.widest(A, way)
    if not len(marked):
        return [f"No one theme stands out in {change}."]
    if not gaps.stands_out[A, marked[0]]:
        count = _count(len(marked), themes.figures)
        return [f"With {change}, complaints {verb} on {count}, and none stands out from the rest."]

    def moved(theme: int) -> str:
        before, after = share_text(gaps.rest[A, theme]), share_text(gaps.own[A, theme])
        return f"{subject} {_name(themes.figures, theme)} {verb} from {before} to {after}"

    first, *second = marked[gaps.stands_out[A, marked]][:_THEMES_NAMED]
    return [
        f"With {change}, {moved(first)} of the texts.",
        *(f"{capitalised(moved(theme))}." for theme in second),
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
    if len(marked) > 1 and not len(standing_out):
        count = _count(len(marked), themes.figures)
        told.append(f"It does worse on {count}, and none stands out from the rest.")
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


def _count(themes: int, figures: ThemeFigures) -> str:
    return f"{themes} of the {len(figures.names) - 1} themes"
