"""Shares that are only counted: true labels, or answers that were never tested on such texts."""

from dataclasses import dataclass

import numpy as np

from sentiquant.analysis.scan.basis import Basis, GroupEstimates, ScoredChunk
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.sums import Sizes, Sums

UNCORRECTED, TRUE_LABELS = "uncorrected", "true labels"


@dataclass(frozen=True)
class AnswerSums(Sums):
    answers: np.ndarray

    @property
    def means(self) -> np.ndarray:
        return self.answers / self.rows[:, None]


@dataclass(frozen=True)
class LabelSums(AnswerSums):
    squares: np.ndarray


class UncorrectedBasis(Basis[AnswerSums]):
    name = UNCORRECTED

    def __init__(self, scorer: Scorer, level: float, reason: str = "") -> None:
        """`reason` says why a trained model's own validation doesn't apply."""
        super().__init__(scorer, level)
        self.warning = (
            f"{reason} These {scorer.description.scale.figure_name}s are uncorrected. They only "
            "add up answers whose errors nobody has measured on these texts, so they may be far "
            "off, and their intervals span the whole scale. An audit of about 120 rows corrects "
            "them."
        ).lstrip()

    def row_sums(self, chunk: ScoredChunk) -> AnswerSums:
        sums = AnswerSums(np.ones(len(chunk.answered)), chunk.scores.probabilities)
        return sums.scaled(chunk.survey_weights)

    def estimate(self, sums: AnswerSums, sizes: Sizes) -> GroupEstimates:
        return self._for_every_group(Estimate.unbounded(sums.means, self.level))


class TrueLabelsBasis(Basis[LabelSums]):
    name = TRUE_LABELS

    def row_sums(self, chunk: ScoredChunk) -> LabelSums:
        labels = chunk.scores.probabilities
        return LabelSums(np.ones(len(labels)), labels, labels**2).scaled(chunk.survey_weights)

    def estimate(self, sums: LabelSums, sizes: Sizes) -> GroupEstimates:
        spread = 1.0 if self.scorer.description.scale.ordered else _spread(sums)
        return self._for_every_group(
            Estimate.counted(sums.means, self.level, spread),
            "These are the rows' own labels, so no model's error is in the figures.",
            seen=None,
        )


def _spread(sums: LabelSums) -> float:
    """How much values on a range vary within groups, relative to labels with the same means."""
    squared_means = (sums.answers * sums.means).sum()
    of_labels = sums.answers.sum() - squared_means
    return float((sums.squares.sum() - squared_means) / of_labels) if of_labels > 0 else 1.0
