"""How wide the intervals are with the labels so far. It is worked out beside the labelling."""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.data.rows import is_blank
from sentiquant.errors import InputError

_LONGEST_REST = 10  # seconds


class Widths:
    """The intervals' width. No share is shown, as that would sway the labels and when they end."""

    def __init__(self, estimate: Callable[[Sheet], Result], aim: float) -> None:
        self.aim = aim
        self.latest: dict[str, Any] | None = None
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

    def _measure(self, sheet: Sheet) -> dict[str, Any] | None:
        if not (labels := int((~is_blank(sheet.labels)).sum())):
            return None
        try:
            breakdown = self._estimate(sheet).breakdown()
        except (InputError, OSError) as error:
            return {"problem": str(error)}
        assert breakdown.advice
        return {
            "labels": labels,
            "width": float(np.mean(breakdown.estimate.high - breakdown.estimate.low)),
            "needed": breakdown.advice.labels_needed,
            "least": breakdown.advice.least_width,
            "of_shares": breakdown.view.scale.ordered,
        }
