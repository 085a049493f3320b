"""Changes over time in words. A figure over several periods always names them."""

from sentiquant.analysis.answers.course import Course, Leg
from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.spans import Span
from sentiquant.analysis.answers.theme_changes import ThemeChange
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.analysis.report.wording import NOUNS, VERBS, capitalised, group_in_words, share_text
from sentiquant.analysis.scan.period_names import next_period, period_name, periods_name
from sentiquant.console import listed
from sentiquant.inference.estimate import Interval


def span_name(result: Result, span: Span) -> str:
    assert result.periods
    return periods_name(result.periods, span.first, span.last)


def side_names(result: Result, change: ThemeChange) -> list[str]:
    """The periods before a change in the themes, and those after."""
    periods, sides = result.periods, (change.sides.b, change.sides.a)
    assert periods
    return [periods_name(periods, keys.iloc[0, -1], keys.iloc[-1, -1]) for keys in sides]


def dated_figure(result: Result, span: Span) -> str:
    return f"{result.views.measure.text(span.value)} ({span_name(result, span)})"


def course_in_words(result: Result, course: Course, *, is_named: bool = True) -> list[str]:
    """A whole course, for a reader who has been told none of its figures."""
    whose = f"For {group_in_words(course.group_name)}" if course.group_name else "Among all rows"
    first = course.turn[0] if course.turn else course.main
    before, after = (dated_figure(result, span) for span in (first.before, first.after))
    measure = result.views.measure.in_words
    subject = f"{whose}, {measure}" if is_named else capitalised(measure)
    told = [f"{subject} {VERBS[first.direction]} from {before} to {after}."]
    if course.turn:
        back = course.turn[1]
        told.append(f"It then {VERBS[back.direction]} to {dated_figure(result, back.after)}.")
    return [*told, *late_turn(result, course), *timing(result, course.main)]


def turn_in_words(result: Result, there: Leg, back: Leg) -> str:
    extreme = {"up": "high", "down": "low"}[there.direction]
    figure = dated_figure(result, there.after)
    return (
        f"On the way, it {VERBS[there.direction]} to a {extreme} of {figure}, and then "
        f"{VERBS[back.direction]}."
    )


def late_turn(result: Result, course: Course) -> list[str]:
    return [latest_move(result, course.late_turn)] if course.late_turn else []


def latest_move(result: Result, leg: Leg) -> str:
    before, after = (dated_figure(result, span) for span in (leg.before, leg.after))
    return f"Its latest move was a {NOUNS[leg.direction]}, from {before} to {after}."


def timing(result: Result, leg: Leg) -> list[str]:
    """When a change came, as nearly as can be told. `--split-at` leaves nothing to say."""
    periods, change = result.periods, f"The {NOUNS[leg.direction]}"
    if not periods or periods.split_at:
        return []
    if leg.is_gradual:
        return [f"{change} came little by little."]
    if not leg.step:
        return [f"The figures can't tell whether {change.lower()} was sudden or gradual."]
    earliest, latest = next_period(periods, leg.step.after), leg.step.by
    when = f"{'on' if periods.every == 'day' else 'in'} {period_name(periods, latest)}"
    if earliest != latest:
        when = f"between {period_name(periods, earliest)} and {period_name(periods, latest)}"
    return [f"{change if leg.step.is_alone else f'The largest step {leg.direction}'} came {when}."]


def cause_in_words(result: Result, leg: Leg, parts: MixAndWithin) -> list[str]:
    """Whether a change is in who writes or in what they feel."""
    parts = parts.decisive
    change, mover = f"the {NOUNS[leg.direction]}", parts.mover
    subject = change.capitalize()
    within, mix = "a change within the groups", f"the mix by {listed(result.group_columns)}"
    before, after = share_text(mover.before), share_text(mover.after)
    moved = f"{group_in_words(mover.name)} went from {before} to {after} of the texts"
    besides = "No change within the groups is clear."
    if parts.within.excludes_zero:
        besides = "Within the groups, it went the other way."
    from_the_mix = subject if parts.is_mostly_mix else f"Part of {change}"
    how_much = "mostly" if parts.is_mostly_within else "partly"
    return {
        "mix": [f"{from_the_mix} comes from {mix}: {moved}.", besides],
        "within": [f"{subject} is {within}, and {mix} doesn't explain it."],
        "both": [f"{subject} is {how_much} {within}.", f"Part of it is {mix}: {moved}."],
        "unclear": [f"The figures can't tell whether {change} comes from {mix} or from {within}."],
    }[parts.cause]


def parts_in_words(result: Result, parts: MixAndWithin) -> str:
    view = result.views.measure

    def amount(part: Interval) -> str:
        value, low, high = (view.step_text(float(each)) for each in part)
        return f"{value}{' points' if view.unit else ''} ({low} to {high})"

    is_of_labels = parts.is_corrected or result.basis.name == TRUE_LABELS
    whose = "" if is_of_labels else " of the model's own answers"
    return (
        f"The groups' mix moves {view.in_words}{whose} by {amount(parts.mix)}, and the change "
        f"within them by {amount(parts.within)}."
    )
