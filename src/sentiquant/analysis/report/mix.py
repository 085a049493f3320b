"""In words, whether a change is in who writes or in what they feel."""

from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.console import listed, shortened
from sentiquant.inference.estimate import Interval

_LONGEST_NAME = 60


def cause_in_words(result: Result, parts: MixAndWithin) -> str:
    by, mover = listed(result.group_columns), parts.mover
    moved = (
        f"{shortened(mover.name, _LONGEST_NAME)} went from {mover.before:.0%} to "
        f"{mover.after:.0%} of the rows"
    )
    within, mix = "a change within the groups", f"the mix by {by}"
    besides = "No change within the groups is clear"
    if parts.within.excludes_zero:
        besides = "Within the groups, it went the other way"
    how_much = "mostly" if parts.is_mostly_within else "partly"
    return {
        "mix": f"That comes from {mix}, as {moved}. {besides}.",
        "within": f"That is {within}, and {mix} doesn't explain it.",
        "both": f"That is {how_much} {within}, and partly {mix}: {moved}.",
        "unclear": f"The figures can't tell whether that comes from {mix} or from {within}.",
    }[parts.cause]


def parts_in_words(result: Result, parts: MixAndWithin) -> str:
    view = result.views.measure

    def amount(part: Interval) -> str:
        value, low, high = (view.step_text(float(each)) for each in part)
        return f"{value}{' points' if view.unit else ''} ({low} to {high})"

    is_of_labels = parts.is_corrected or result.basis.name == TRUE_LABELS
    whose = "" if is_of_labels else " of the model's own answers"
    return (
        f"Comparing “{parts.after}” with “{parts.before}”, the groups' mix moves {view.in_words}"
        f"{whose} by {amount(parts.mix)}, and the change within them by {amount(parts.within)}."
    )
