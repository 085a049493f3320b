"""A model's held-out rows as samples, and what its intervals and drift warning keep of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.data.rows import fold_case
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS
from sentiquant.quantify.calibration import Calibration, outputs_of
from sentiquant.quantify.counting import CC, Outputs
from sentiquant.quantify.crossfit import Samples
from sentiquant.quantify.drift import DriftCheck, Vocabulary
from sentiquant.quantify.intervals import HeldOutErrors
from sentiquant.selection.candidates import Candidate, held_rows
from sentiquant.workspace.schema import Task

_ROWS_FOR_A_SAMPLE = 10  # drawn samples overlap, so it is the rows that limit what they show


@dataclass(frozen=True)
class Validation:
    """One candidate's held-out rows, in the task's groups or else in drawn samples."""

    candidate: Candidate
    rows: pd.DataFrame
    samples: Samples
    sample_kind: str  # groups, or drawn samples
    independent: int  # how many independent groups the samples are worth

    @classmethod
    def of(cls, task: Task, rows: pd.DataFrame, candidate: Candidate, seed: int) -> Self:
        rows = held_rows(task, rows, candidate.finest)
        has_group = rows["group"] != ""
        groups = fold_case(rows["group"])
        group_count = groups[has_group].nunique()
        in_several_folds = rows.loc[has_group, "fold"].nunique() > 1
        if task.folds.by == "group" and group_count >= ENOUGH_GROUPS and in_several_folds:
            return cls(candidate, rows, Samples.of_groups(groups), "groups", group_count)

        classes = task.scale.coarsen(rows["y"].to_numpy())
        samples = Samples.drawn(classes, rows["fold"].to_numpy(), seed)
        rows_are_worth = max(len(rows) // _ROWS_FOR_A_SAMPLE, 1)
        independent = min(len(samples.sizes), rows_are_worth)
        return cls(candidate, rows, samples, "drawn samples", independent)

    @cached_property
    def y(self) -> np.ndarray:
        return self.rows["y"].to_numpy()

    @cached_property
    def scores(self) -> np.ndarray:
        held_out = self.candidate.finest
        return held_out.scores[held_out.covered]

    @cached_property
    def true_shares(self) -> np.ndarray:
        """Of each sample."""
        return self.samples.true_shares(self.y, self.candidate.model.scale)

    @cached_property
    def calibration(self) -> Calibration | None:
        if not self.candidate.model.scale.ordered:
            return None
        return Calibration(self.candidate.decode_for).fit(self.scores, self.y)

    @cached_property
    def outputs(self) -> Outputs:
        return self._outputs_of(self.scores)

    def errors(self, quantifier: CC, estimates: np.ndarray | None = None) -> HeldOutErrors:
        """A quantifier that was fitted needs the `estimates` of copies that never saw a sample."""
        samples = self.samples
        if estimates is None:
            estimates = quantifier.quantify(self.outputs[samples.rows], samples.sample)
        errors = HeldOutErrors(
            unit=self.sample_kind,
            independent=self.independent,
            estimates=estimates,
            truths=self.true_shares,
            sizes=samples.sizes,
        )
        truth = self.candidate.model.scale.as_shares(self.y)
        return errors.fit(quantifier.votes(self.outputs), truth, quantifier.adjust)

    def drift(self, vocabulary: Vocabulary) -> DriftCheck:
        sampled = self.samples.rows
        text_signs = vocabulary.text_signs[self.rows.index[sampled]]
        probabilities = self._outputs_of(self.scores[sampled]).probabilities
        check = DriftCheck(vocabulary.words, self.independent)
        return check.fit(text_signs, probabilities, self.samples.sample)

    def _outputs_of(self, scores: np.ndarray) -> Outputs:
        return outputs_of(scores, self.candidate.model.scale, self.calibration)
