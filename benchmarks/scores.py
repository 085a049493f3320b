"""`make scores`: what the tweet models say of every row, as numbers that can be committed.

The benchmarks of shares replay them, and so take minutes and not a fine-tune.
"""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd

from benchmarks import papers
from benchmarks.papers import WORKSPACE
from benchmarks.publishing import BENCHMARKS
from sentiquant.pipeline.selection.candidates import Candidate, FittedModels
from sentiquant.pipeline.training.crossval import FOLDS, HeldOut
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.scales import Scale
from sentiquant.storage import digest

FOLDER = BENCHMARKS / "scores"
EXPERIMENTS = ("tweets-c-roberta", "tweets-c-bbtor", "tweets-b-roberta")


def main() -> None:
    papers.fetch_corpora()
    papers.run("dvc", "repro", "borrow@five-point", *(f"train@{key}" for key in EXPERIMENTS))
    for key in EXPERIMENTS:
        record(WORKSPACE, key)


def record(workspace: Workspace, key: str) -> None:
    task = workspace.params.experiments[key].task
    train, test = prepared_rows(workspace, task)
    candidate = FittedModels(workspace, task, train).candidate(key)
    FOLDER.mkdir(exist_ok=True)
    np.savez_compressed(
        FOLDER / f"{key}.npz",
        rows=_fingerprint(train, test),
        folds=candidate.finest.folds.astype(np.int16),
        held_out=candidate.finest.scores.astype(np.float32),
        test=candidate.model.seed_scores(test).mean(axis=0).astype(np.float32),
    )


def prepared_rows(workspace: Workspace, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    train = pd.read_parquet(workspace.output(task, "data", "train.parquet"))
    return train, pd.read_parquet(workspace.output(task, "test", "test.parquet"))


def replayed(key: str, train: pd.DataFrame, test: pd.DataFrame) -> Candidate:
    """It can score these rows alone. A training row gets its held-out scores."""
    params, stored = WORKSPACE.params, np.load(FOLDER / f"{key}.npz")
    if stored["rows"] != _fingerprint(train, test):
        raise ValueError(f"{key}.npz is for other rows. Run `make scores`.")
    task = params.tasks[params.experiments[key].task]
    held_out = HeldOut(stored["folds"], stored["held_out"][None].astype(float))
    index = pd.MultiIndex.from_frame(pd.concat([test, train])[["text", "aspect"]])
    scores = pd.DataFrame(np.vstack([stored["test"], held_out.scores]), index)
    model = _Replay(task.scale, scores[~index.duplicated()])
    decode_for = task.metric if task.decodes(key) else None
    return Candidate(params.system_name(key), model, {FOLDS: held_out}, decode_for)


@dataclass(frozen=True)
class _Replay:
    scale: Scale
    scores: pd.DataFrame

    features = SimpleNamespace(uses_aspect=True, unread=lambda rows: np.zeros(len(rows), int))

    def seed_scores(self, rows: pd.DataFrame) -> np.ndarray:
        positions = self.scores.index.get_indexer(
            pd.MultiIndex.from_frame(rows[["text", "aspect"]])
        )
        assert (positions >= 0).all()
        return self.scores.to_numpy()[positions][None]


def _fingerprint(train: pd.DataFrame, test: pd.DataFrame) -> int:
    return int(digest(train["id"].tolist(), test["id"].tolist())[:15], 16)


if __name__ == "__main__":
    main()
