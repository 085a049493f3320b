"""Findings in plain sentences. Each says only what its intervals or its test support."""

import numpy as np

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.ranking import FEW_ROWS, Ranking
from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.answers.shifts import Shift
from sentiquant.analysis.bases.counted import TRUE_LABELS, UNCORRECTED
from sentiquant.analysis.report.mix import cause_in_words
from sentiquant.analysis.report.periods import over_time, period_name, when
from sentiquant.analysis.report.themes import behind_in_words, most_complaints, trust_in_themes
from sentiquant.analysis.report.wording import capitalised, short
from sentiquant.analysis.scan.grouping import group_names
from sentiquant.analysis.scan.periods import Periods
from sentiquant.analysis.scan.views import NET, side_in_words
from sentiquant.console import listed

_FEWEST_SENTENCES = 3
_NAMES_LISTED = 3
VERBS = {"up": "rose", "down": "fell"}


def opening(findings: Findings) -> list[str]:
    """Three to seven sentences, unless no row was answered. One says how far to trust the rest."""
    result = findings.result
    if not len(findings.overall.estimated):
        return ["No row could be answered, so there are no figures."]
    found = [_overall(result, findings.overall)]
    if result.group_columns:
        found.append(_best_and_worst(result, findings.ranking))
    if findings.shift:
        found.append(_change(result, findings.shift, findings.group_shift))
    elif result.periods:
        found.append(_no_change(result, result.periods))
    if findings.parts and findings.parts.is_marked:
        found.append(cause_in_words(result, findings.parts))
    # "That gap" would have nothing to refer to after a sentence on a change.
    if findings.explanations and (findings.explanations[0].sides.over_time or not findings.shift):
        found.append(behind_in_words(result, findings.explanations[0]))
    if findings.themes:
        found.append(most_complaints(findings.themes))
    trust = [_trust(result), *([trust_in_themes(result)] if findings.themes else [])]
    sentences = [*filter(None, found), " ".join(trust).strip()]
    if len(sentences) < _FEWEST_SENTENCES:
        sentences.append("No groups or dates were named, so there is nothing to tell apart.")
    return sentences


def has_intervals(result: Result) -> bool:
    is_exact = result.census and result.basis.name == TRUE_LABELS
    return not is_exact and result.basis.name != UNCORRECTED


def _overall(result: Result, overall: Breakdown) -> str:
    view, rows = overall.view, int(overall.rows[0])
    figure = _figure(result, overall, 0, f"{100 * result.level:g}% interval ")
    answers = " in the model's uncorrected answers" if result.basis.name == UNCORRECTED else ""
    texts = ("weighted " if result.survey.weight else "") + ("texts" if rows > 1 else "text")
    told = f"Across {rows:,} {texts}, {view.in_words}{answers} is {figure}"
    if view.name == NET and result.scale.ordered:
        shares = result.whole_shares
        sides = view.values(view.of_rows(np.eye(len(shares))))
        above, below = (
            f"{shares @ (sides == side):.0%} {side_in_words(result.scale, sides, side)}"
            for side in (1, -1)
        )
        about = "" if result.basis.name in (TRUE_LABELS, UNCORRECTED) else "about "
        return f"{told}: {about}{above} minus {below}."
    if not view.unit:
        return f"{told}, on a scale from {view.ends[0]:g} to {view.ends[1]:g}."
    return f"{told}."


def _best_and_worst(result: Result, ranking: Ranking) -> str:
    by, view = listed(result.group_columns), ranking.breakdown.view
    if result.basis.name == UNCORRECTED:
        return (
            f"Without an audit, no groups by {by} can be told apart, so their order may be wrong."
        )
    if len(ranking.named) < 2:
        return f"By {by}, there are no two groups to tell apart."
    leaves_some_out = len(ranking.too_small) and not ranking.names_small_groups
    large = f" with at least {FEW_ROWS} texts" if leaves_some_out else ""
    if not ranking.clearest_pair:
        return f"By {by}, no two groups{large} can be told apart, so their order may be chance."

    def name(group: int) -> str:
        return short(group_names(ranking.breakdown.keys.iloc[[group]])[0])

    def figure(group: int) -> str:
        return _figure(result, ranking.breakdown, group)

    worse, better = ranking.clearest_pair
    among = f"By {by}, among groups{large}" if large else f"By {by}"
    if ranking.names_small_groups or (worse, better) != (ranking.named[0], ranking.named[-1]):
        return (
            f"{among}, {name(worse)} at {figure(worse)} differs from {name(better)} at "
            f"{figure(better)}, but the figures are too unsure to name a worst and a best."
        )
    ties = []
    for group in (worse, better):
        close = ranking.close_to(group)
        if len(close) > _NAMES_LISTED:
            ties.append(f"{name(group)} from {len(close):,} others")
        elif len(close):
            ties.append(f"{name(group)} from {listed(list(map(name, close)), 'or')}")
    verb, worst, best = ("does", "worst", "best")
    if not view.has_a_better_end:
        verb, worst, best = ("is", "highest", "lowest")
    told = (
        f"{among}, {name(worse)} {'looks' if ties else verb} {worst} at {figure(worse)}, and "
        f"{name(better)} {best} at {figure(better)}"
    )
    if not ties:
        return f"{told}."
    return f"{told}; that gap is real, but the figures can't tell {', nor '.join(ties)}."


def _no_change(result: Result, periods: Periods) -> str:
    overall, name = result.breakdown(result.views.measure, by_group=False), periods.name
    if (overall.keys.iloc[:, -1] != "").sum() < 2:
        return f"The texts span fewer than two {name}s, so no change can be told."
    figure = result.views.measure.in_words
    if any((each.changes != "").any() for each in (overall, result.breakdown(overall.view))):
        return f"Some {name}s are marked below, but {figure} shows no clear rise or fall."
    return f"No change in {figure} {over_time(periods)} stands out from chance."


def _change(result: Result, shift: Shift, group: Shift | None) -> str:
    told = shift_in_words(result, shift, group)
    return (
        f"For {short(shift.group_name)}, {told}." if shift.group_name else f"{capitalised(told)}."
    )


def shift_in_words(result: Result, shift: Shift, group: Shift | None = None) -> str:
    view, series, periods = shift.breakdown.view, shift.breakdown.series, result.periods
    assert periods
    keys = shift.breakdown.keys.iloc[:, -1].array
    about = "" if result.basis.name == TRUE_LABELS and not shift.gradual else "about "

    def figures(shift: Shift) -> str:
        return f"from {about}{view.text(shift.start)} to {view.text(shift.end)}"

    told, following = (
        f"{view.in_words} {VERBS[shift.direction]} {figures(shift)}",
        shift.after[-1] + 1,
    )
    if shift.gradual:
        first, last = (period_name(periods, keys[at]) for at in (shift.before[0], shift.after[-1]))
        told += f", little by little, between {first} and {last}"
    else:
        told += f" {when(periods, keys[shift.after[0]])}"
    if group:
        told += f", most clearly for {short(str(group.group_name))} ({figures(group)})"
    if not shift.gradual and following < len(series) and series[following] == shift.series:
        again = shift.breakdown.changes[following, view.scale.reported_shares].item()
        told += f", and then {VERBS[again]} {when(periods, keys[following])}"
    return told


def _trust(result: Result) -> str:
    if result.basis.name == TRUE_LABELS and result.census:
        return "The figures count the rows' own labels, so nothing in them is estimated."
    if result.basis.name == TRUE_LABELS:
        return "The figures count the rows' own labels, and the intervals allow for chance in them."
    if result.basis.name == UNCORRECTED:
        return "Nobody has checked the answers on these texts, so every figure may be far off."
    if result.breakdown().estimate.rests_on_labels:
        return "The figures are corrected by an audit: labels given to a random sample of the rows."
    return "No audit was made, so the figures hold only if these texts are like the training texts."


def _figure(result: Result, breakdown: Breakdown, group: int, before_interval: str = "") -> str:
    view, estimate = breakdown.view, breakdown.estimate
    value, low, high = (
        view.text(view.values(shares[[group]]).item())
        for shares in (estimate.shares, estimate.low, estimate.high)
    )
    return f"{value} ({before_interval}{low} to {high})" if has_intervals(result) else value
