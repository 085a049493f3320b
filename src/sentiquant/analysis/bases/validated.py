"""Shares that rest on the model's validation, and so on new texts being like the training texts."""

from dataclasses import dataclass

import numpy as np

from sentiquant.analysis.bases.counted import AnswerSums, UncorrectedBasis
from sentiquant.analysis.scan.basis import Basis, GroupEstimates, ScoredChunk
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.console import listed
from sentiquant.inference.copies import copy_signs, distinct_texts
from sentiquant.inference.estimate import Estimate, sampling_error
from sentiquant.inference.intervals import ValidationErrors, groups_needed
from sentiquant.inference.sums import Sizes
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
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


def trained_basis(scorer: Scorer, predictor: Predictor, level: float) -> Basis:
    if teacher := predictor.model.teacher:
        reason = f"This model learnt from the labels of {teacher}, and so from its mistakes too."
        return UncorrectedBasis(scorer, level, reason)
    if predictor.errors and not predictor.errors.independent:
        return UncorrectedBasis(scorer, level, _UNTESTED)
    return ValidationBasis(scorer, predictor, level)


class ValidationBasis(Basis[VoteSums]):
    def __init__(self, scorer: Scorer, predictor: Predictor, level: float) -> None:
        super().__init__(scorer, level)
        self._predictor, errors = predictor, predictor.errors
        self._errors = errors if errors and errors.independent >= groups_needed(level) else None
        self.name = f"held-out {self._errors.unit}" if self._errors else "too little to calibrate"
        self.warning = _about_unseen_labels(predictor)
        if predictor.gives_probabilities:
            self.quantifier = type(predictor.quantifier_in_use).__name__

    def row_sums(self, chunk: ScoredChunk) -> VoteSums:
        texts = chunk.answered_rows["text"].to_numpy(object)
        words, answers = WordCounts.of(texts), chunk.scores.probabilities
        drift, none = self._predictor.drift, np.zeros((len(texts), 0))
        return VoteSums(
            rows=np.ones(len(texts)),
            answers=answers,
            votes=self._predictor.quantifier_in_use.votes(Outputs(chunk.scores.labels, answers)),
            word_marks=self._errors.word_marks(words) if self._errors else none,
            copy_signs=copy_signs(texts),
            drift_signs=drift.signs(words, answers) if drift else none,
        ).scaled(chunk.survey_weights)

    def reconsidered(self, whole: VoteSums) -> Basis:
        """Give way to uncorrected shares if the texts are unlike those of the validation."""
        rows, drift = whole.rows.sum(), self._predictor.drift
        if not (drift and rows):
            return self
        if not (differences := drift.differences(whole.drift_signs.sum(axis=0) / rows, rows)):
            return self
        reason = (
            f"Drift: compared with the texts that the model was tested on, {listed(differences)}."
        )
        return UncorrectedBasis(self.scorer, self.level, reason)

    def estimate(self, sums: VoteSums, sizes: Sizes) -> GroupEstimates:
        """Estimate a sample as a group of its own, from which all the rows differ by chance."""
        sums = sums.scaled(sizes.effective_count / sums.rows)
        shares = self._predictor.quantifier_in_use.adjust(sums.votes / sums.rows[:, None])
        intervals = f"{100 * self.level:g}% intervals"
        if not self._errors:
            note = f"The {intervals} span the whole scale, because {self._lack()}. {_HOW_TO_AUDIT}"
            return self._for_every_group(Estimate.unbounded(shares, self.level), note)
        estimate = self._errors.estimate(
            shares,
            answers=sums.means,
            word_marks=sums.word_marks / sums.rows[:, None],
            rows=sums.rows,
            distinct_texts=distinct_texts(sums.copy_signs, sums.rows),
            level=self.level,
        )
        note = (
            f"The {intervals} rest on the model's errors on {_tested_on(self._errors)}. They "
            "assume that these texts resemble the training texts; an audit would not."
        )
        chance = sampling_error(shares, sizes, estimate.label_spread)
        seen = float(self._errors.slopes.mean().clip(0, 1))
        return self._for_every_group(estimate.widened(chance), note, seen=seen)

    def _lack(self) -> str:
        if not self._predictor.errors:
            return "this model has no record of its errors"
        return (
            f"they need {groups_needed(self.level)} independent held-out groups, and this "
            f"model's validation is worth {self._predictor.errors.independent}"
        )


def _about_unseen_labels(predictor: Predictor) -> str | None:
    scale, errors = predictor.scale, predictor.errors
    if not (errors and scale.ordered and errors.unseen_labels.any()):
        return None
    labels = [f"“{label}”" for label in scale.display(np.flatnonzero(errors.unseen_labels))]
    return (
        f"No row had the label {listed(labels, 'or')} when the model was trained and tested. "
        "It counts such texts under other labels, so that share is unknown, and not 0. Add "
        "such rows to its training data. Or label a sample with `sentiquant audit`, and pass it "
        "as --audit."
    )


def _tested_on(errors: ValidationErrors) -> str:
    if errors.unit == "groups":
        return f"{errors.real_groups:,} held-out groups"
    real = f"in the {errors.real_groups:,} training groups and " if errors.real_groups else ""
    return f"held-out rows, {real}in groups of similar texts"
