"""Shares that rest on the model's validation, and so on new texts being like the training texts."""

import numpy as np

from sentiquant.analysis.reader import Answered
from sentiquant.predictor import Predictor
from sentiquant.quantify.drift import SIGNS
from sentiquant.quantify.estimates import Estimate, checked_level
from sentiquant.quantify.intervals import no_intervals

_AUDIT = "Label a sample with `sentiquant audit`, and pass it as --audit."


class ValidationBasis:
    def __init__(self, predictor: Predictor, level: float, *, watch_drift: bool = True) -> None:
        self.predictor, self.level, errors = predictor, checked_level(level), predictor.errors
        self._errors = errors if errors and errors.supports(level) else None
        self.name = f"held-out {self._errors.unit}" if self._errors else "too little to calibrate"
        self._drift = predictor.drift if watch_drift else None

    def tally(self, result: Answered, chunk: int) -> np.ndarray:
        """For each answered row, its signs of drift and then its votes."""
        signs = np.zeros((len(result.answered), SIGNS))
        if self._drift:
            texts = result.rows["text"].iloc[result.answered]
            signs = self._drift.signs(texts, result.outputs.probabilities)
        return np.hstack([signs, self.predictor.counting.votes(result.outputs)])

    def estimate(self, sums: np.ndarray, rows: np.ndarray) -> Estimate:
        shares, errors = (
            self.predictor.counting.adjust(sums[:, SIGNS:] / rows[:, None]),
            self._errors,
        )
        return errors.estimate(shares, rows, self.level) if errors else no_intervals(shares)

    def notes(self, sums: np.ndarray, rows: np.ndarray) -> list[str]:
        level, intervals = self.level, f"{100 * self.level:g}% intervals"
        if errors := self._errors:
            basis = f"{len(errors.sizes):,} held-out groups"
            if errors.unit != "groups":
                basis = "samples of held-out rows, for want of ten held-out groups"
            return [
                f"The {intervals} rest on the model's errors on {basis}. They assume that these "
                "texts resemble the training texts; an audit would not."
            ]
        lack = "this model has no record of its errors"
        if errors := self.predictor.errors:
            lack = (
                f"they need {max(np.ceil(level / (1 - level) - 1e-9), 3):.0f} independent held-out "
                f"groups, and this model's validation is worth {errors.independent}"
            )
        return [f"The {intervals} span the whole scale, because {lack}. {_AUDIT}"]

    def warning(self, sums: np.ndarray, rows: np.ndarray) -> str | None:
        if not self._drift or not rows.any():
            return None
        found = self._drift.differences(sums[:, :SIGNS].sum(axis=0) / rows.sum(), rows.sum())
        said = f"Drift: compared with validation, {' and '.join(found)}, so the intervals may miss."
        return f"{said} {_AUDIT}" if found else None
