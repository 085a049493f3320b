"""Shares that are only counted: true labels, or answers that were never tested on such texts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sentiquant.analysis.bases.base import Finding
from sentiquant.analysis.scorers.base import ScoredChunk, Scorer
from sentiquant.inference.estimate import sampling_variance
from sentiquant.inference.intervals import whole_scale
from sentiquant.inference.sums import Sums

UNCORRECTED, TRUE_LABELS = "uncorrected", "true labels"


@dataclass(frozen=True)
class AnswerSums(Sums):
    answers: np.ndarray
    squares: np.ndarray


class _Counted:
    quantifier: str | None = None
    columns = ()

    def __init__(self, scorer: Scorer, level: float) -> None:
        self.scorer, self._level = scorer, level

    def audited(self, chunk: object) -> np.ndarray:
        return np.zeros(0, dtype=int)

    def row_sums(self, chunk: ScoredChunk) -> AnswerSums:
        answers = chunk.outputs.probabilities
        return AnswerSums(np.ones(len(answers)), answers, answers**2)

    def given(self, whole: AnswerSums) -> Self:
        return self


class UncorrectedBasis(_Counted):
    name: str = UNCORRECTED

    def __init__(self, scorer: Scorer, level: float, reason: str = "") -> None:
        """`reason` says why a trained model's own validation doesn't serve."""
        super().__init__(scorer, level)
        self.warning = (
            f"{reason} These {scorer.scale.figure_name}s are uncorrected. They only add up answers "
            "whose errors nobody has measured on these texts, so they may be far off, and their "
            "intervals span the whole scale. An audit of about 120 rows corrects them."
        ).lstrip()

    def estimate(self, sums: AnswerSums, effective_rows: np.ndarray) -> Finding:
        return Finding(whole_scale(sums.answers / sums.rows[:, None], self._level), [])


class LabelsBasis(_Counted):
    name: str = TRUE_LABELS
    warning = None

    def estimate(self, sums: AnswerSums, effective_rows: np.ndarray) -> Finding:
        shares = sums.answers / sums.rows[:, None]
        spread = 1.0 if self.scorer.scale.ordered else _spread(sums, shares)
        exact = replace(
            whole_scale(shares, self._level),
            low=shares,
            high=shares,
            own_variance=np.zeros_like(shares),
            sampling_variance=sampling_variance(shares, sums.rows, spread),
            label_spread=spread,
        )
        note = "These are the rows' own labels, so nothing is estimated and no interval has width."
        return Finding(exact, [note])


def _spread(sums: AnswerSums, shares: np.ndarray) -> float:
    """How much values on a range vary within groups, beside labels with the same means."""
    squared_means = (sums.answers * shares).sum()
    of_labels = sums.answers.sum() - squared_means
    return float((sums.squares.sum() - squared_means) / of_labels) if of_labels > 0 else 1.0
