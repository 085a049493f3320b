"""A report's opening. Each sentence says only what its interval or its test supports."""

from typing import NamedTuple

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.audit.corrector import AUDIT
from sentiquant.analysis.bases.counted import TRUE_LABELS, UNCORRECTED
from sentiquant.analysis.notes import Kind
from sentiquant.analysis.report import changes
from sentiquant.analysis.report.complaints import complaints_in_words, surge_in_words
from sentiquant.analysis.report.lines import has_intervals
from sentiquant.analysis.report.who import NAMES_LISTED, who_is_worst
from sentiquant.analysis.report.wording import NOUNS, capitalised, group_in_words, share_text
from sentiquant.analysis.scan.period_names import periods_name
from sentiquant.analysis.scan.views import NET, side_in_words
from sentiquant.console import listed


class Paragraph(NamedTuple):
    topic: str
    sentences: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def title_of(result: Result, title: str | None, source: str) -> str:
    return (title or f"Opinion in {source}") + ", uncorrected" * _is_uncorrected(result)


def notices(result: Result) -> list[str]:
    """The reasons for doubt, which follow the opening."""
    return [*Kind.SYNTHETIC.texts(result.notes), *Kind.DOUBT.texts(result.notes)]


def opening(findings: Findings) -> list[Paragraph]:
    result = findings.result
    if not len(findings.overall.estimated):
        return [Paragraph("Overall", ["No row could be answered, so there are no figures."])]
    first = Paragraph("Overall", _overall(findings))
    if findings.course:
        first = Paragraph("Now", _now(result, findings.course))
    last = Paragraph("How sure", _trust(findings))
    with_repeats = first if findings.copies_sway_the_whole else last
    with_repeats.sentences.extend(Kind.REPEATS.texts(result.notes))
    paragraphs = [
        first,
        Paragraph("Since when", _what_changed(findings) if result.periods else []),
        Paragraph("Who", who_is_worst(result, findings.ranking) if result.group_columns else []),
        Paragraph("About what", complaints_in_words(findings)),
        last,
    ]
    return [each for each in paragraphs if each.sentences]


def _now(result: Result, course: Course) -> list[str]:
    view = result.views.measure
    now, start = (changes.dated_figure(result, span) for span in (course.now, course.start))
    lead = f"{capitalised(_measure(result))} is now {_about(result)}{now}"
    told = [f"{lead}.", f"It started at {start}."]
    if course.whole:
        told = [f"{lead}, {course.whole.direction} from {start}."]
        if view.has_a_better_end and not view.higher_is_better:
            told.append(
                f"That is a change for the {'worse' if course.whole.change > 0 else 'better'}."
            )
    if course.is_at_a_record:
        told.append(f"That is its {'highest' if course.latest.change > 0 else 'lowest'} yet.")
    later = course.breakdown.rows[course.now.lines[-1] + 1 :]
    if result.periods and len(later):
        told.append(f"Later {result.periods.name}s have too few different texts to go by.")
    return [*told, *_meaning(result)]


def _overall(findings: Findings) -> list[str]:
    result, view = findings.result, findings.overall.view
    rows, value = int(findings.overall.rows[0]), findings.overall.intervals.value[0]
    texts = ("weighted " if result.survey.weight else "") + ("texts" if rows > 1 else "text")
    told = f"Across {rows:,} {texts}, {_measure(result)} is {_about(result)}{view.text(value)}."
    if view.name != NET or not result.scale.ordered:
        return [told, *_meaning(result)]
    shares = result.whole_shares
    sides = view.values(view.of_rows(np.eye(len(shares))))
    parts = {side: shares @ (sides == side) for side in (1, -1)}
    above, below = (
        f"{share_text(part)} {side_in_words(result.scale, sides, side)}"
        for side, part in parts.items()
    )
    adds_up = round(100 * parts[1]) - round(100 * parts[-1]) == round(100 * value)
    return [told, f"That is {above} minus {below}{'' if adds_up else ', before rounding'}."]


def _measure(result: Result) -> str:
    """What was measured, as in "the mean rating"."""
    measure = result.views.measure.in_words
    return measure.replace("the ", "the uncorrected ", 1) if _is_uncorrected(result) else measure


def _about(result: Result) -> str:
    return "" if result.basis.name == TRUE_LABELS or _is_uncorrected(result) else "about "


def _meaning(result: Result) -> list[str]:
    view = result.views.measure
    if view.meaning or view.unit:
        return [view.meaning] if view.meaning else []
    worst, best = view.ends if view.higher_is_better else view.ends[::-1]
    return [f"The scale runs from {worst:g}, the worst, to {best:g}, the best."]


def _what_changed(findings: Findings) -> list[str]:
    result, course, lead, parts = findings.result, findings.course, findings.lead, findings.parts
    change = findings.theme_change
    surge = surge_in_words(change) if change and not change.course else []
    if not lead:
        return [*surge, _no_change(result)]
    cause = changes.cause_in_words(result, course.main, parts) if course and parts else []
    if lead is course:
        return [*_the_way(result, lead), *cause, *(surge or _who_moved(findings, lead))]

    told = changes.course_in_words(result, lead)
    if others := len(findings.group_courses) - 1:
        count = f"{others:,} other groups" if others > 1 else "One other group"
        told.append(f"{count} changed too.")
    if not course:
        return [*told, "All the texts together show no clear change."]
    turn = [changes.turn_in_words(result, *course.turn)] if course.turn else []
    has_a_mix = parts and parts.decisive.cause in ("mix", "both")
    return [*turn, *changes.late_turn(result, course), *(cause if has_a_mix else []), *told]


def _the_way(result: Result, course: Course) -> list[str]:
    """How it got from the start to now, whose figures have been told."""
    told = [] if course.whole else [changes.latest_move(result, course.latest)]
    if course.turn:
        told = [changes.turn_in_words(result, *course.turn)]
    return [*told, *changes.late_turn(result, course), *changes.timing(result, course.main)]


def _who_moved(findings: Findings, course: Course) -> list[str]:
    direction, parts = course.main.direction, findings.parts
    names = [
        group_in_words(move.name) for move in findings.group_moves if move.direction == direction
    ]
    if not names or not parts or parts.may_be_the_mix_alone:
        return []
    who = f"{len(names):,} of the {len(findings.group_moves):,} groups"
    if len(names) <= NAMES_LISTED:
        who = listed(names)
    return [f"The {NOUNS[direction]} is clear for {who}."]


def _no_change(result: Result) -> str:
    periods = result.periods
    assert periods
    dated = result.period_keys
    if len(dated) < 2:
        return f"The texts span fewer than two {periods.name}s, so no change can be told."
    when = periods_name(periods, dated[0], dated[-1])
    return f"{capitalised(result.views.measure.in_words)} shows no clear rise or fall ({when})."


def _trust(findings: Findings) -> list[str]:
    result, view = findings.result, findings.overall.view
    told = _basis_in_words(findings)
    if has_intervals(result):
        now = findings.course and findings.course.now
        ends = (now.low, now.high) if now else [x[0] for x in findings.overall.intervals[1:]]
        low, high = map(view.text, ends)
        which = "now" if now else "overall"
        told.append(f"{capitalised(view.in_words)} {which} is likely between {low} and {high}.")
    return told


def _basis_in_words(findings: Findings) -> list[str]:
    result = findings.result
    if result.basis.name == TRUE_LABELS and result.census:
        return ["The figures count the rows' own labels, so nothing in them is estimated."]
    if result.basis.name == TRUE_LABELS:
        return ["The figures count the rows' own labels, and allow for chance in who wrote."]
    if _is_uncorrected(result):
        return ["Nobody has checked the answers on these texts, so every figure may be far off."]
    if result.basis.name != AUDIT:
        return ["No audit was made, so the figures hold only for texts like the model's own."]
    told = ["The figures are corrected by an audit: labels given to a random sample of the texts."]
    if findings.overall.bases[0] != AUDIT:
        told.append("That sample doesn't cover all the texts.")
    return told


def _is_uncorrected(result: Result) -> bool:
    return result.basis.name == UNCORRECTED
