"""In words, whether a change is in who writes or in what they feel."""

from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.console import listed, shortened
from sentiquant.inference.estimate import Interval

_LONGEST_NAME = 60


def mix_in_words(result: Result, parts: MixAndWithin) -> str:
    view, by, mover = result.views.measure, listed(result.group_columns), parts.mover

    def amount(part: Interval) -> str:
        value, low, high = (view.step_text(float(each)) for each in part)
        return f"{value}{' points' if view.unit else ''} ({low} to {high})"

    moved = (
        f"{shortened(mover.name, _LONGEST_NAME)} went from {mover.before:.0%} to "
        f"{mover.after:.0%} of the rows"
    )
    verdict = {
        "mix": f"The change is in who writes, by {by}: {moved}.",
        "within": f"The change is in what people feel, and not in the mix by {by}.",
        "both": f"The change is both in what people feel and in who writes, by {by}: {moved}.",
        "unclear": f"Neither the mix by {by} nor the change within each stands out from chance.",
    }[parts.cause]
    is_of_labels = parts.is_corrected or result.basis.name == TRUE_LABELS
    whose = "" if is_of_labels else " of the model's own answers"
    by_chance = ", which could be chance" if parts.cause == "mix" else ""
    return (
        f"{verdict} The mix moves {view.in_words}{whose} by {amount(parts.mix)}, and the change "
        f"within the groups by {amount(parts.within)}{by_chance}."
    )
