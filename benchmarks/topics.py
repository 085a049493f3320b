"""A model's outputs on labelled groups, and how estimates of their shares are judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks import scores
from benchmarks.papers import WORKSPACE
from sentiquant.inference.estimate import Estimate
from sentiquant.metrics.leaderboard import BASELINE
from sentiquant.metrics.shares import group_means, tally_shares
from sentiquant.pipeline.selection.candidates import baseline, load_candidates
from sentiquant.pipeline.selection.predictors import Predictors
from sentiquant.pipeline.selection.validation import GROUPS, Validation
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
from sentiquant.text.word_counts import WordCounts

LEVEL = 0.9


@dataclass(frozen=True)
class Topics:
    outputs: Outputs
    y: np.ndarray
    groups: np.ndarray
    texts: pd.Series

    @cached_property
    def truth(self) -> np.ndarray:
        return np.eye(self.outputs.probabilities.shape[1])[self.y]

    @cached_property
    def shares(self) -> np.ndarray:
        return group_means(self.truth, self.groups)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.groups)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return group_means(values, self.groups) * self.sizes[:, None]

    def judge(self, shares: np.ndarray, low=None, high=None) -> dict:
        errors = tally_shares(self.shares, shares, self.sizes).scores()
        found = {"emd": errors["emd"], "kld": errors["kld"]}
        if low is not None:
            inside = (low - 1e-9 <= self.shares) & (self.shares <= high + 1e-9)
            found |= {"coverage": inside.mean(axis=0), "width": (high - low).mean()}
        return found


@dataclass(frozen=True)
class Model:
    predictor: Predictor
    rows: pd.DataFrame  # all the training rows
    validation: Validation

    @classmethod
    def load(cls, workspace: Workspace, task: str, system: str) -> "Model":
        rows, params = (
            pd.read_parquet(workspace.output(task, "data", "train.parquet")),
            workspace.params,
        )
        candidate = load_candidates(workspace, task, rows)[system]
        predictor = Predictor.load(workspace.output(task, "selection", task, system))
        return cls(predictor, rows, Validation.of(params.tasks[task], rows, candidate, params.seed))

    @classmethod
    def replay(cls, key: str) -> "Model":
        """As `select` makes it, from an experiment's committed scores."""
        params = WORKSPACE.params
        name = params.experiments[key].task
        task = params.tasks[name]
        rows, test = scores.prepared_rows(WORKSPACE, name)
        replayed = scores.replayed(key, rows, test)
        candidates = {BASELINE: baseline(task, rows), replayed.system: replayed}
        validations = {s: Validation.of(task, rows, c, params.seed) for s, c in candidates.items()}
        predictor = Predictors(name, task, rows, validations).for_rows(replayed.system)
        return cls(predictor, rows, validations[replayed.system])

    @cached_property
    def held_out(self) -> Topics:
        samples = self.validation.samples[GROUPS]
        rows = self.validation.rows.iloc[samples.rows]
        outputs = self.validation.outputs[samples.rows]
        return Topics(outputs, rows["y"].to_numpy(), samples.sample, rows["text"])

    @cached_property
    def test(self) -> Topics:
        rows = scores.prepared_rows(WORKSPACE, self.predictor.task)[1]
        groups = pd.factorize(rows["group"])[0]
        return Topics(self.predictor.answer(rows), rows["y"].to_numpy(), groups, rows["text"])

    def estimate(self, topics: Topics) -> Estimate:
        """As `quantify` does, for texts that are all different."""
        errors, groups = self.predictor.errors, topics.groups
        return errors.estimate(
            self.predictor.quantifier_in_use.quantify(topics.outputs, groups),
            answers=group_means(topics.outputs.probabilities, groups),
            word_marks=group_means(errors.word_marks(WordCounts.of(topics.texts)), groups),
            rows=topics.sizes,
            distinct_texts=topics.sizes,
            level=LEVEL,
        )
