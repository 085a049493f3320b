"""Each system's answers on a task's test rows, and its submission files."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.data.rows import one_spelling_each
from sentiquant.metrics.leaderboard import Leaderboard, RowAnswers, ShareAnswers
from sentiquant.pipeline.semeval import formats
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
from sentiquant.quantify.samples import Samples

_ROWS_A_DRAW = 100


class TestRows:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.folder, self.task = workspace.output(name), workspace.params.tasks[name]
        self.seed = workspace.params.seed
        self.rows = pd.read_parquet(self.folder / "test" / "test.parquet")
        self.outputs: dict[str | None, Outputs] = {}  # by experiment, for the quantifiers to share

    def rows_of(self, board: Leaderboard) -> RowAnswers:
        train = pd.read_parquet(self.folder / "data" / "train.parquet")
        answers = RowAnswers.of(self.rows, self.task.scale, train)
        for system, key in board.experiments.items():
            predictor = self._load(board, system)
            seed_scores = predictor.model.seed_scores(self.rows)
            answers.add(system, seed_scores, predictor.decode)
            self.outputs[key] = predictor.outputs(seed_scores.mean(axis=0))
            if predictor.calibration:
                answers.probabilities[system] = self.outputs[key].probabilities
            self._submit_rows(board, system, answers.predicted[system])
        return answers

    def shares_of(self, board: Leaderboard) -> ShareAnswers:
        validation = board.splits["cv"]
        assert isinstance(validation, ShareAnswers)
        scale = validation.scale
        y, groups = self.rows["y"].to_numpy(), self.rows["group"]
        grouped = (groups != "").any()
        if grouped:
            samples, unit = Samples.of_groups(one_spelling_each(groups)), "groups"
        else:
            samples, unit = Samples.drawn(y, _ROWS_A_DRAW, self.seed), "drawn samples"
        answers = ShareAnswers(scale, samples.means(scale.as_shares(y)), samples.sizes, unit)
        for system, key in board.experiments.items():
            quantifier = self._load(board, system).quantifier_in_use
            votes = samples.means(quantifier.votes(self.outputs[key]))
            shares = quantifier.adjust(votes)
            answers.predicted[system] = shares
            if grouped and self.task.data.format == "semeval-tweets":
                topics = groups.iloc[samples.rows].groupby(samples.sample).first().tolist()
                path = self._submission(board, system, "tsv")
                formats.write_tweet_shares(topics, shares, scale, path)
        return answers

    def _submit_rows(self, board: Leaderboard, system: str, predicted: np.ndarray) -> None:
        labels = self.task.scale.display(predicted)
        if self.task.data.format == "semeval-tweets":
            formats.write_tweet_labels(self.rows, labels, self._submission(board, system, "tsv"))
        elif self.task.data.format == "semeval-headlines":
            path = self._submission(board, system, "json")
            formats.write_headline_scores(self.rows, labels, path)

    def _load(self, board: Leaderboard, system: str) -> Predictor:
        return Predictor.load(self.folder / "selection" / board.name / system)

    def _submission(self, board: Leaderboard, system: str, suffix: str) -> Path:
        folder = self.folder / "evaluation" / "submissions" / board.name
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{system}.{suffix}"
