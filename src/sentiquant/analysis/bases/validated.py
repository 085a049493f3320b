"""Shares that rest on the model's validation, and so on new texts being like the training texts."""

from dataclasses import dataclass

import numpy as np

from sentiquant.analysis.bases.base import Basis, Finding
from sentiquant.analysis.bases.counted import AnswerSums, UncorrectedBasis
from sentiquant.analysis.scan.reader import Chunk
from sentiquant.analysis.scorers.base import ScoredChunk, Scorer
from sentiquant.console import listed
from sentiquant.inference.copies import copy_signs, distinct_texts
from sentiquant.inference.estimate import Estimate, sampling_error
from sentiquant.inference.intervals import ValidationErrors, groups_needed, whole_scale
from sentiquant.text.word_counts import WordCounts

_HOW_TO_AUDIT = "Label a sample with `sentiquant audit`, and pass it as --audit."
_UNTESTED = (
    "This model was tested too little to trust its intervals. To renew it, run `dvc repro` and "
    "promote the result."
)


@dataclass(frozen=True)
class VoteSums(AnswerSums):
    votes: np.ndarray
    word_marks: np.ndarray
    copy_signs: np.ndarray
    drift_signs: np.ndarray


def trained_basis(scorer: Scorer, level: float) -> Basis:
    if scorer.errors and not scorer.errors.independent:
        return UncorrectedBasis(scorer, level, _UNTESTED)
    return ValidationBasis(scorer, scorer.errors, level)


class ValidationBasis:
    columns = ()

    def __init__(self, scorer: Scorer, errors: ValidationErrors | None, level: float) -> None:
        self.scorer, self._level = scorer, level
        self._errors = errors if errors and errors.independent >= groups_needed(level) else None
        self.name = f"held-out {self._errors.unit}" if self._errors else "too little to calibrate"
        self.quantifier = type(scorer.counting).__name__ if scorer.gives_probabilities else None

    def audited(self, chunk: Chunk) -> np.ndarray:
        return np.zeros(0, dtype=int)

    def row_sums(self, chunk: ScoredChunk) -> VoteSums:
        texts = chunk.answered_rows["text"].to_numpy(object)
        words, answers = WordCounts.of(texts), chunk.outputs.probabilities
        drift, none = self.scorer.drift, np.zeros((len(texts), 0))
        return VoteSums(
            rows=np.ones(len(texts)),
            answers=answers,
            squares=answers**2,
            votes=self.scorer.counting.votes(chunk.outputs),
            word_marks=self._errors.word_marks(words) if self._errors else none,
            copy_signs=copy_signs(texts),
            drift_signs=drift.signs(words, answers) if drift else none,
        )

    def given(self, whole: VoteSums) -> Basis:
        """Validation says nothing about texts that are unlike its own."""
        rows, drift = whole.rows.sum(), self.scorer.drift
        if not (drift and rows):
            return self
        if not (differences := drift.differences(whole.drift_signs.sum(axis=0) / rows, rows)):
            return self
        reason = (
            f"Drift: compared with the texts that the model was tested on, {listed(differences)}."
        )
        return UncorrectedBasis(self.scorer, self._level, reason)

    def estimate(self, sums: VoteSums, effective_rows: np.ndarray) -> Finding:
        """A sample is estimated as a group of its own, from which all the rows differ by chance."""
        rows, sums = sums.rows, sums.scaled(effective_rows / sums.rows)
        shares = self.scorer.counting.from_means(sums.votes / sums.rows[:, None], sums.rows)
        intervals = f"{100 * self._level:g}% intervals"
        if not self._errors:
            note = f"The {intervals} span the whole scale, because {self._lack()}. {_HOW_TO_AUDIT}"
            return Finding(whole_scale(shares, self._level), [note])
        note = (
            f"The {intervals} rest on the model's errors on {_tested_on(self._errors)}. They "
            "assume that these texts resemble the training texts; an audit would not."
        )
        estimate = self._intervals(self._errors, shares, sums)
        chance = sampling_error(shares, rows, effective_rows, estimate.label_spread)
        return Finding(estimate.widened(chance), [note])

    def _intervals(self, errors: ValidationErrors, shares: np.ndarray, sums: VoteSums) -> Estimate:
        return errors.estimate(
            shares,
            answers=sums.answers / sums.rows[:, None],
            word_marks=sums.word_marks / sums.rows[:, None],
            rows=sums.rows,
            distinct_texts=distinct_texts(sums.copy_signs, sums.rows),
            level=self._level,
        )

    @property
    def warning(self) -> str | None:
        scale, errors = self.scorer.scale, self.scorer.errors
        if not (errors and scale.ordered and errors.unseen_labels.any()):
            return None
        labels = [f"“{label}”" for label in scale.display(np.flatnonzero(errors.unseen_labels))]
        return (
            f"No row had the label {listed(labels, 'or')} when the model was trained and tested. "
            "It counts such texts under other labels, so that share is unknown, and not 0. Add "
            f"such rows to its training data, or audit it. {_HOW_TO_AUDIT}"
        )

    def _lack(self) -> str:
        if not self.scorer.errors:
            return "this model has no record of its errors"
        return (
            f"they need {groups_needed(self._level)} independent held-out groups, and this "
            f"model's validation is worth {self.scorer.errors.independent}"
        )


def _tested_on(errors: ValidationErrors) -> str:
    if errors.unit == "groups":
        return f"{errors.real_groups:,} held-out groups"
    real = f"in the {errors.real_groups:,} training groups and " if errors.real_groups else ""
    return f"held-out rows, {real}in groups of similar texts"
