"""Shares that rest on the model's validation, and so on new texts being like the training texts."""

from dataclasses import dataclass

import numpy as np

from sentiquant.analysis.bases.counted import AnswerSums, UncorrectedBasis
from sentiquant.analysis.scan.basis import Basis, GroupEstimates, ScoredChunk
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.console import listed
from sentiquant.inference.copies import copy_signs, distinct_worth
from sentiquant.inference.estimate import Estimate, sampling_error
from sentiquant.inference.intervals import HeldOutErrors, groups_needed
from sentiquant.inference.scenarios import Scenarios
from sentiquant.inference.sums import Sizes
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
from sentiquant.quantify.guarded import GuardedEM

_HOW_TO_AUDIT = "Label a sample with `sentiquant audit`, and pass it as --audit."
_FROM_THE_FIRST_RELEASE = (
    "This model is from the first release, which tested it too little to trust its intervals. "
    "To renew it, run `dvc repro` and promote the result."
)


@dataclass(frozen=True)
class VoteSums(AnswerSums):
    votes: np.ndarray
    guarded_votes: np.ndarray  # unless `votes` are those already
    copy_signs: np.ndarray
    drift_signs: np.ndarray


def trained_basis(scorer: Scorer, predictor: Predictor, level: float) -> Basis:
    if isinstance(predictor.errors, HeldOutErrors):
        return UncorrectedBasis(scorer, level, _FROM_THE_FIRST_RELEASE)
    return ValidationBasis(scorer, predictor, predictor.errors, level)


class ValidationBasis(Basis[VoteSums]):
    def __init__(
        self, scorer: Scorer, predictor: Predictor, errors: Scenarios | None, level: float
    ) -> None:
        super().__init__(scorer, level)
        self._level, self._predictor = level, predictor
        self._errors = errors if errors and errors.independent >= groups_needed(level) else None
        # A model's guarded quantifiers differ in their pull alone, so one set of votes serves both.
        self._votes_are_guarded = isinstance(predictor.counting, GuardedEM)
        self.name = f"held-out {self._errors.unit}" if self._errors else "too little to calibrate"
        self.quantifier = (
            type(predictor.counting).__name__ if predictor.gives_probabilities else None
        )
        self.warning = self._warning()

    def row_sums(self, chunk: ScoredChunk) -> VoteSums:
        texts = chunk.answered_rows["text"].to_numpy(object)
        outputs = Outputs(chunk.scores.labels, chunk.scores.probabilities).with_texts(texts)
        guarded_votes = drift_signs = np.zeros((len(texts), 0))
        if self._errors and not self._votes_are_guarded:
            guarded_votes = self._errors.guarded.votes(outputs)
        if drift := self._predictor.drift:
            drift_signs = drift.signs(outputs.words, outputs.probabilities)
        return VoteSums(
            rows=np.ones(len(texts)),
            answers=outputs.probabilities,
            votes=self._predictor.counting.votes(outputs),
            guarded_votes=guarded_votes,
            copy_signs=copy_signs(texts),
            drift_signs=drift_signs,
        )

    def reconsidered(self, whole: VoteSums) -> Basis:
        """Validation says nothing about texts that are unlike its own."""
        rows, drift = whole.rows.sum(), self._predictor.drift
        if not (drift and rows):
            return self
        if not (differences := drift.differences(whole.drift_signs.sum(axis=0) / rows, rows)):
            return self
        reason = (
            f"Drift: compared with the texts that the model was tested on, {listed(differences)}."
        )
        return UncorrectedBasis(self.scorer, self._level, reason)

    def estimate(self, sums: VoteSums, sizes: Sizes) -> GroupEstimates:
        """A sample is estimated as a group of its own, from which all the rows differ by chance."""
        sums = sums.scaled(sizes.effective_count / sums.rows)
        shares = self._predictor.counting.from_means(sums.votes / sums.rows[:, None], sums.rows)
        intervals = f"{100 * self._level:g}% intervals"
        if not self._errors:
            note = f"The {intervals} span the whole scale, because {self._lack()}. {_HOW_TO_AUDIT}"
            return self._for_every_group(Estimate.unbounded(shares, self._level), note)
        note = (
            f"The {intervals} rest on the model's errors on {_tested_on(self._errors)}. They "
            "assume that these texts resemble the training texts; an audit would not."
        )
        estimate = self._intervals(self._errors, shares, sums)
        chance = sampling_error(shares, sizes, estimate.label_spread)
        return self._for_every_group(estimate.widened(chance), note)

    def _intervals(self, errors: Scenarios, shares: np.ndarray, sums: VoteSums) -> Estimate:
        votes = sums.votes if self._votes_are_guarded else sums.guarded_votes
        reading = errors.guarded.read(votes / sums.rows[:, None], sums.rows)
        worth = distinct_worth(sums.copy_signs, sums.rows)
        return errors.estimate(shares, reading, sums.rows, worth, self._level)

    def _warning(self) -> str | None:
        scale, errors = self._predictor.scale, self._predictor.errors
        if not (errors and scale.ordered and errors.unseen_labels.any()):
            return None
        labels = [f"“{label}”" for label in scale.display(np.flatnonzero(errors.unseen_labels))]
        return (
            f"No row had the label {listed(labels, 'or')} when the model was trained and tested. "
            "It counts such texts under other labels, so that share is unknown, and not 0. Add "
            f"such rows to its training data, or audit it. {_HOW_TO_AUDIT}"
        )

    def _lack(self) -> str:
        if not self._predictor.errors:
            return "this model has no record of its errors"
        return (
            f"they need {groups_needed(self._level)} independent held-out groups, and this "
            f"model's validation is worth {self._predictor.errors.independent}"
        )


def _tested_on(errors: Scenarios) -> str:
    groups = errors.groups
    if groups and errors.unit == "groups":
        return f"{len(groups.sizes):,} held-out groups"
    real = f"in the {len(groups.sizes):,} training groups, " if groups else ""
    return f"held-out rows: {real}in groups of similar texts, and in samples of varied shares"
