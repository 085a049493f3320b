"""A model's outputs on labelled groups, and how estimates of their shares are judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sentiquant.metrics.leaderboard import load_boards
from sentiquant.metrics.shares import group_means, tally_shares
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
from sentiquant.selection.candidates import load_candidates
from sentiquant.selection.validation import Validation
from sentiquant.workspace.folder import Workspace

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
        found = {"emd": tally_shares(self.shares, shares, self.sizes).scores()["emd"]}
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

    @cached_property
    def held_out(self) -> Topics:
        samples = self.validation.samples
        rows = self.validation.rows.iloc[samples.rows]
        outputs = self.predictor.outputs(self.validation.scores[samples.rows])
        return Topics(outputs, rows["y"].to_numpy(), samples.sample, rows["text"])

    def on_test(self, workspace: Workspace) -> Topics:
        task, system = self.predictor.task, self.predictor.system
        answers = load_boards(workspace.output(task, "evaluation"))[0].splits["test"]
        outputs = Outputs(answers.predicted[system], answers.probabilities[system])
        texts = pd.read_parquet(workspace.output(task, "test", "test.parquet"))["text"]
        return Topics(outputs, answers.gold, answers.units, texts)
