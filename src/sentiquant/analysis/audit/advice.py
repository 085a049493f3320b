"""How many more labels would narrow an audit's intervals, or what else stands in the way."""

import math
from functools import partial

import numpy as np

from sentiquant.analysis.audit.sheet import CANT_TELL
from sentiquant.analysis.scan.basis import Advice
from sentiquant.inference.correction import Correction
from sentiquant.inference.recalibration import AuditSums

FEWEST_LABELS = 30  # with fewer, the intervals' width jumps about from one label to the next
_NEARLY_THE_LEAST = 1.25  # times the width that chance leaves; further labels gain little
_STANDARD_ERRORS = 4


def margin(width: float, *, of_shares: bool) -> str:
    """An interval's width in everyday words, as in "±5 points"."""
    half = 50 * width
    number = f"{half:.0f}" if half >= 10 else f"{half:.2g}"
    if not of_shares:
        return f"±{number}% of the scale"
    return f"±{number} {'point' if number == '1' else 'points'}"


def is_steady(sums: AuditSums, width: float) -> bool:
    """Whether the labels can tell how many more would give intervals of this width.

    The part of the rows that nobody can tell adds as much to the width. While that part may well
    be near `width`, one such answer more or less moves the count by thousands.
    """
    undecided = sums.undecided.sum()
    drawn = np.round(sums.labelled.sum() + undecided)
    if drawn >= np.round(sums.rows.sum()):
        return True
    is_clear = abs(width * drawn - undecided) >= _STANDARD_ERRORS * np.sqrt(undecided)
    return bool(drawn >= FEWEST_LABELS and is_clear)


def on_more_labels(
    correction: Correction,
    sums: AuditSums,
    level: float,
    width: float,
    of_the_sample: float,
    of_the_rows: float,
    *,
    of_shares: bool,
) -> Advice:
    """`width` is the aim. The next two are the widths that `--sample` and chance give alone."""
    in_words = partial(margin, of_shares=of_shares)
    has_groups, steady = len(sums.rows) > 1, is_steady(sums, width)

    def labels_for(aim: float) -> int | None:
        left = aim**2 - of_the_sample**2 - of_the_rows**2
        return correction.labels_needed(np.sqrt(left), level) if left > 0 else None

    def more_labels(count: int, aim: float) -> str:
        spread = ", for the groups that have the fewest," if has_groups else ""
        return f"About {count:,} more labels{spread} would make that {in_words(aim)}."

    needed, aim = labels_for(width), f"To make that {in_words(width)}"
    if needed == 0:
        text = f"That is within the aim of {in_words(width)}."
    elif of_the_rows >= width:
        text = (
            "The rows, and not the labels, are the limit: even with every row labelled, that "
            f"would be {in_words(of_the_rows)}, and not {in_words(width)}."
        )
        nearly = _NEARLY_THE_LEAST * of_the_rows
        if is_steady(sums, nearly) and (useful := labels_for(nearly)) is not None:
            text += (
                f" {more_labels(useful, nearly) if useful else 'More labels would gain little.'}"
            )
    elif np.hypot(of_the_sample, of_the_rows) >= width:
        text = f"{aim}, raise --sample first."
    elif not needed and sums.unaudited.sum() > sums.undecided_weights.sum():
        text = f"{aim}, audit the other rows too. `audit --after SHEET` draws from the newer ones."
    elif not steady:
        text = f"It is too early to say how many more labels would make that {in_words(width)}."
        if sums.undecided.sum():
            text += f" It depends on how often the answer is “{CANT_TELL}”."
    elif needed:
        text = f"{more_labels(needed, width)} `audit --extend SHEET` draws a larger sheet."
    else:
        text = f"{aim}, decide some of the rows that are labelled “{CANT_TELL}”."

    estimate = correction.estimate(level)
    now = math.hypot(np.mean(estimate.high - estimate.low), of_the_sample, of_the_rows)
    whose = "On average, a group's" if has_groups else "The"
    known = f"{'shares' if of_shares else 'figures'} are known to about {in_words(min(now, 1))}"
    return Advice(f"{whose} {known}. {text}", needed, of_the_rows)
