"""How many more labels would narrow an audit's intervals, or what else stands in the way."""

import numpy as np

from sentiquant.analysis.audit.sheet import CANT_TELL
from sentiquant.analysis.scan.basis import Advice
from sentiquant.inference.correction import Correction
from sentiquant.inference.recalibration import AuditSums

_WIDTH = "the intervals' mean width"
_NEARLY_THE_LEAST = 1.25  # times the width that chance leaves; further labels gain little


def on_more_labels(
    correction: Correction,
    sums: AuditSums,
    level: float,
    width: float,
    of_the_sample: float,
    of_the_rows: float,
) -> Advice:
    """`width` is the aim. The last two are the widths that `--sample` and chance give alone."""

    def labels_for(aim: float) -> int | None:
        left = aim**2 - of_the_sample**2 - of_the_rows**2
        return correction.labels_needed(np.sqrt(left), level) if left > 0 else None

    def more_labels(count: int, aim: float) -> str:
        spread = ", spread over the groups," if len(sums.rows) > 1 else ""
        return f"About {count:,} more labels{spread} would bring {_WIDTH} to {aim:.2g}."

    needed, aim = labels_for(width), f"To bring {_WIDTH} to {width:g}"
    if needed == 0:
        text = f"The intervals' mean width is within {width:g}."
    elif needed:
        text = more_labels(needed, width)
    elif of_the_rows >= width:
        text = (
            "The rows, and not the labels, are the limit: even with every row labelled, the "
            f"intervals' mean width would be {of_the_rows:.2g}, and not {width:g}."
        )
        nearly = _NEARLY_THE_LEAST * of_the_rows
        if (useful := labels_for(nearly)) is not None:
            text += (
                f" {more_labels(useful, nearly) if useful else 'More labels would gain little.'}"
            )
    elif np.hypot(of_the_sample, of_the_rows) >= width:
        text = f"{aim}, raise --sample first."
    elif sums.unaudited.sum() > sums.undecided_weights.sum():
        text = f"{aim}, audit the other rows too. `audit --after SHEET` draws from the newer ones."
    else:
        text = f"{aim}, decide some of the rows that are labelled “{CANT_TELL}”."
    return Advice(text, needed, of_the_rows)
