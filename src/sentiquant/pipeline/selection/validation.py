"""A model's held-out rows, and the samples of them on which its shares are tried."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.data.rows import one_spelling_each
from sentiquant.inference.brands import Brands
from sentiquant.inference.drift import DriftCheck, Vocabulary
from sentiquant.inference.intervals import ValidationErrors
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS
from sentiquant.pipeline.selection.candidates import Candidate, held_rows
from sentiquant.pipeline.workspace.schema import Task
from sentiquant.quantify.calibration import Calibration, outputs_of
from sentiquant.quantify.counting import Outputs
from sentiquant.quantify.samples import Samples
from sentiquant.text.word_counts import WordCounts

GROUPS, SIMILAR_TEXTS, DRAWN = "groups", "groups of similar texts", "drawn samples"
_ROWS_A_DRAW = 500
_TINY_GROUP, _USEFUL_GROUP = 5, 10  # rows
_ROWS_FOR_A_SAMPLE = 10  # drawn samples overlap, so it is the rows that limit what they show


@dataclass(frozen=True)
class Validation:
    candidate: Candidate
    rows: pd.DataFrame
    groups_were_new: bool  # whether each group's scores come from a model that never saw it
    seed: int

    @classmethod
    def of(cls, task: Task, rows: pd.DataFrame, candidate: Candidate, seed: int) -> Self:
        rows = held_rows(task, rows, candidate.finest)
        in_several_folds = rows.loc[rows["group"] != "", "fold"].nunique() > 1
        return cls(candidate, rows, task.folds.by == "group" and in_several_folds, seed)

    @cached_property
    def samples(self) -> dict[str, Samples]:
        """The samples by kind: real groups if they are enough, else each kind with two or more."""
        kinds = {GROUPS: self._groups}
        if not self.enough_groups:
            kinds[SIMILAR_TEXTS] = Samples.of_similar_texts(self.rows["text"], self.seed)
            kinds[DRAWN] = Samples.drawn(self.classes, _ROWS_A_DRAW, self.seed)
        return {kind: samples for kind, samples in kinds.items() if len(samples) > 1}

    @property
    def enough_groups(self) -> bool:
        """Whether real groups that the model never saw can judge it alone."""
        return self.groups_were_new and len(self._groups) >= ENOUGH_GROUPS

    @property
    def independent(self) -> int:
        """How many independent groups the samples are worth."""
        if self.enough_groups:
            return len(self.samples[GROUPS])
        rows_are_worth = max(len(self.rows) // _ROWS_FOR_A_SAMPLE, 1)
        return min(len(self.samples[DRAWN]), rows_are_worth)

    @cached_property
    def y(self) -> np.ndarray:
        return self.rows["y"].to_numpy()

    @cached_property
    def classes(self) -> np.ndarray:
        return self.candidate.model.scale.coarsen(self.y)

    @cached_property
    def truth(self) -> np.ndarray:
        """Each row's label, as shares."""
        return self.candidate.model.scale.as_shares(self.y)

    @cached_property
    def scores(self) -> np.ndarray:
        held_out = self.candidate.finest
        return held_out.scores[held_out.covered]

    @cached_property
    def calibration(self) -> Calibration | None:
        if not self.candidate.model.scale.ordered:
            return None
        return Calibration(self.candidate.decode_for).fit(self.scores, self.y)

    @cached_property
    def outputs(self) -> Outputs:
        return outputs_of(self.scores, self.candidate.model.scale, self.calibration)

    @cached_property
    def errors(self) -> ValidationErrors:
        # The errors on enough held-out groups already include those of an unfamiliar brand.
        brands = None
        if not self.enough_groups:
            brands = Brands().fit(WordCounts.of(self.rows["text"]), self.truth, self.classes)
        return ValidationErrors.measure(
            self.outputs.probabilities,
            self.truth,
            unit=GROUPS if self.enough_groups else "rows",
            independent=self.independent,
            groups=self.samples.get(GROUPS),
            clusters=self.samples.get(SIMILAR_TEXTS),
            brands=brands,
        )

    def drift(self, vocabulary: Vocabulary) -> DriftCheck:
        samples = self.samples[GROUPS if self.enough_groups else DRAWN]
        text_signs = vocabulary.text_signs[self.rows.index[samples.rows]]
        probabilities = self.outputs.probabilities[samples.rows]
        check = DriftCheck(vocabulary.words, self.independent)
        return check.fit(text_signs, probabilities, samples.sample)

    @cached_property
    def _groups(self) -> Samples:
        """The real groups. Where most are tiny, only the others, lest noise drown what they say."""
        groups = Samples.of_groups(one_spelling_each(self.rows["group"]))
        larger = groups.at_least(_USEFUL_GROUP)
        if len(larger) >= ENOUGH_GROUPS and np.median(groups.sizes) < _TINY_GROUP:
            return larger
        return groups
