"""A model's held-out rows as samples, and what its intervals and drift warning keep of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.data.rows import units
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS
from sentiquant.metrics.shares import group_means
from sentiquant.predictor import Predictor
from sentiquant.quantify.crossfit import Samples
from sentiquant.quantify.drift import DriftCheck
from sentiquant.quantify.estimates import as_shares
from sentiquant.quantify.intervals import HeldOutErrors
from sentiquant.scales import OrderedScale
from sentiquant.selection.candidates import Candidate, held_rows
from sentiquant.workspace.schema import Task

_ROWS_FOR_A_SAMPLE = 10  # drawn samples overlap, so it is the rows that limit what they show


@dataclass(frozen=True)
class Validation:
    """One model's held-out rows, in the task's groups or else in drawn samples."""

    rows: pd.DataFrame
    scores: np.ndarray
    samples: Samples
    unit: str
    independent: int

    @classmethod
    def of(cls, task: Task, rows: pd.DataFrame, candidate: Candidate, seed: int) -> Self:
        rows = held_rows(task, rows, candidate.finest)
        scores = candidate.finest.scores[candidate.finest.covered]
        grouped, groups = rows["group"] != "", units(rows, "group")
        count, folds = groups[grouped].nunique(), rows.loc[grouped, "fold"].nunique()
        if task.folds.by == "group" and count >= ENOUGH_GROUPS and folds > 1:
            return cls(rows, scores, Samples.of_groups(groups.where(grouped, "")), "groups", count)
        y = rows["y"].to_numpy()
        if not isinstance(task.scale, OrderedScale):
            y = np.searchsorted(np.quantile(y, [0.25, 0.5, 0.75]), y)
        samples = Samples.drawn(y, rows["fold"].to_numpy(), seed)
        independent = min(len(samples.sizes), max(len(rows) // _ROWS_FOR_A_SAMPLE, 1))
        return cls(rows, scores, samples, "drawn samples", independent)

    def errors(self, predictor: Predictor, estimates: np.ndarray | None = None) -> HeldOutErrors:
        """A quantifier that was fitted needs the `estimates` of copies that never saw a sample."""
        samples, quantifier = self.samples, predictor.counting
        outputs = predictor.outputs(self.scores)
        truth = as_shares(predictor.scale, self.rows["y"].to_numpy())
        if estimates is None:
            estimates = quantifier.quantify(outputs[samples.rows], samples.sample)
        return HeldOutErrors(
            unit=self.unit,
            independent=self.independent,
            estimates=estimates,
            truths=group_means(truth[samples.rows], samples.sample),
            sizes=samples.sizes,
        ).fit(quantifier.votes(outputs), truth, quantifier.adjust)

    def drift(self, predictor: Predictor, words: np.ndarray, text_signs: np.ndarray) -> DriftCheck:
        """`text_signs` has every training row."""
        rows, check = self.samples.rows, DriftCheck(words, self.independent)
        probabilities = predictor.outputs(self.scores[rows]).probabilities
        return check.fit(text_signs[self.rows.index[rows]], probabilities, self.samples.sample)
