"""Shares that rest on the model's validation, and so on new texts being like the training texts."""

from dataclasses import dataclass

import numpy as np

from sentiquant.analysis.basis import Finding
from sentiquant.analysis.scorer import ScoredChunk, Scorer
from sentiquant.quantify.drift import SIGN_COUNT
from sentiquant.quantify.intervals import groups_needed, whole_scale
from sentiquant.quantify.sums import Sums

_HOW_TO_AUDIT = "Label a sample with `sentiquant audit`, and pass it as --audit."


@dataclass(frozen=True)
class VoteSums(Sums):
    votes: np.ndarray
    drift_signs: np.ndarray


class ValidationBasis:
    def __init__(self, scorer: Scorer, level: float, *, watch_drift: bool) -> None:
        self._scorer, self._level = scorer, level
        self._drift = scorer.drift if watch_drift else None
        self._errors = scorer.errors if scorer.errors and scorer.errors.supports(level) else None
        self.name = f"held-out {self._errors.unit}" if self._errors else "too little to calibrate"
        self.quantifier = type(scorer.counting).__name__ if scorer.gives_probabilities else None

    def row_sums(self, chunk: ScoredChunk, number: int) -> VoteSums:
        count = len(chunk.answered)
        if self._drift:
            signs = self._drift.signs(chunk.answered_rows["text"], chunk.outputs.probabilities)
        else:
            signs = np.zeros((count, SIGN_COUNT))
        votes = self._scorer.counting.votes(chunk.outputs)
        return VoteSums(rows=np.ones(count), votes=votes, drift_signs=signs)

    def estimate(self, sums: VoteSums) -> Finding:
        shares = self._scorer.counting.adjust(sums.votes / sums.rows[:, None])
        intervals = f"{100 * self._level:g}% intervals"
        if not self._errors:
            note = f"The {intervals} span the whole scale, because {self._lack()}. {_HOW_TO_AUDIT}"
            return Finding(whole_scale(shares, self._level), [note])

        if self._errors.unit == "groups":
            tested_on = f"{len(self._errors.sizes):,} held-out groups"
        else:
            tested_on = "samples of held-out rows, as there were too few groups to test on"
        note = (
            f"The {intervals} rest on the model's errors on {tested_on}. They assume that these "
            "texts resemble the training texts; an audit would not."
        )
        return Finding(self._errors.estimate(shares, sums.rows, self._level), [note])

    def warning(self, sums: VoteSums) -> str | None:
        rows = sums.rows.sum()
        if not self._drift or not rows:
            return None
        differences = self._drift.differences(sums.drift_signs.sum(axis=0) / rows, rows)
        if not differences:
            return None
        return (
            f"Drift: compared with validation, {' and '.join(differences)}, so the intervals may "
            f"miss. {_HOW_TO_AUDIT}"
        )

    def _lack(self) -> str:
        if not self._scorer.errors:
            return "this model has no record of its errors"
        return (
            f"they need {groups_needed(self._level)} independent held-out groups, and this "
            f"model's validation is worth {self._scorer.errors.independent}"
        )
