"""How wide the intervals are with the labels so far. It is worked out beside the labelling."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.audit.advice import FEWEST_LABELS, is_steady, margin
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.data.rows import is_blank
from sentiquant.errors import InputError
from sentiquant.inference.recalibration import AuditSums

_LONGEST_REST = 10  # seconds


class Widths:
    """The intervals' width. No share is shown, as that would sway the labels and when they end."""

    def __init__(self, estimate: Callable[[Sheet], Result], aim: float) -> None:
        self._aim = aim
        self.latest: dict[str, Any] = {}
        self._estimate = estimate
        self._sheet: Sheet | None = None
        self._has_changed = threading.Event()

    def update(self, sheet: Sheet) -> None:
        if sheet is not self._sheet:
            self._sheet = sheet
            self._has_changed.set()

    def follow(self) -> None:
        """Keep `latest` current until Ctrl-C.

        It needs the main thread, as an encoder can be stopped in no other."""
        while self._has_changed.wait():
            self._has_changed.clear()
            started = time.perf_counter()
            assert self._sheet is not None
            self.latest = self._measure(self._sheet)
            # Resting as long as it worked leaves the processor to the saving of labels.
            time.sleep(min(time.perf_counter() - started, _LONGEST_REST))

    def _measure(self, sheet: Sheet) -> dict[str, Any]:
        """What the page says, which is nothing while it would jump from one label to the next."""
        labels = int((~is_blank(sheet.labels)).sum())
        fewest = min(FEWEST_LABELS, len(sheet.table))
        too_early = {"labels_to_start": fewest}
        if not labels:
            return too_early
        try:
            result = self._estimate(sheet)  # even if it is early, so that the scores are ready
            breakdown = result.breakdown()
        except (InputError, OSError) as error:
            return too_early if labels < fewest else {"problem": str(error)}
        if labels < fewest:
            return too_early

        assert breakdown.advice
        needed, least = breakdown.advice.labels_needed, breakdown.advice.least_width
        in_words = partial(margin, of_shares=breakdown.view.scale.ordered)
        width = float(np.mean(breakdown.estimate.high - breakdown.estimate.low))
        sums = result.whole.basis_sums
        assert isinstance(sums, AuditSums)
        steady = needed == 0 or is_steady(sums.with_mean_weight_one(), self._aim)
        return {
            "labels": labels,
            "known": f"{_what_is_known(breakdown)} known to about {in_words(width)}",
            "aim": in_words(self._aim),
            "at_best": in_words(least) if least >= self._aim else None,
            "is_steady": steady,
            "needed": needed if steady else None,
        }


def _what_is_known(breakdown: Breakdown) -> str:
    """As in "each airline’s shares are"."""
    figures = "shares are" if breakdown.view.scale.ordered else "mean is"
    columns = list(breakdown.keys.columns)
    if not columns:
        return f"the {figures}"
    return f"each {columns[0] if len(columns) == 1 else 'group'}’s {figures}"
