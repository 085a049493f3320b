"""A study, against the same trials through a `Pipeline` and `cross_val_score`."""

import time
from pathlib import Path

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_score

from benchmarks import tweets
from benchmarks.speed.linear import SCALE, SETTINGS, ours, peer
from benchmarks.speed.timing import ratio
from sentiquant.console import progress
from sentiquant.data.rows import assign_folds, split_keys
from sentiquant.metrics.base import HIGHER
from sentiquant.metrics.rows import score_rows
from sentiquant.pipeline.training.crossval import CrossValidation, Watcher
from sentiquant.pipeline.training.study import Tuner, distribution
from sentiquant.pipeline.workspace.schema import Range

TRIALS, FOLDS = 30, 5
SPACES = {
    "C": distribution(Range(low=0.01, high=3, log=True), float),
    "n_features": distribution(Range(low=5000, high=100_000, log=True), int),
    "class_weight": distribution(["balanced", None], str),
}


def measure(scratch: Path) -> dict:
    rows = tweets.read(scratch, "BD")
    rows["fold"] = assign_folds(split_keys(rows, "group"), FOLDS)
    started, crossval = time.perf_counter(), CrossValidation(rows)

    def objective(settings: dict, watch: Watcher) -> dict[str, float]:
        y, predicted = rows["y"].to_numpy(), SCALE.decode(crossval.run(ours(settings)).scores)
        # As `cross_val_score` does it: the mean over folds, and not one score of all rows.
        folds = [rows.index[rows["fold"] == fold] for fold in range(FOLDS)]
        recalls = [score_rows(SCALE, y[fold], predicted[fold])["macro_recall"] for fold in folds]
        return {"macro_recall": float(np.mean(recalls))}

    search = Tuner(objective, SETTINGS, SPACES, "macro_recall", HIGHER, seed=0)
    trials = list(search.run(f"sqlite:///{scratch}/studies.db", "speed", TRIALS))
    own, started, differences = time.perf_counter() - started, time.perf_counter(), []
    for trial in progress(trials, "the peer's trials"):
        options = {"cv": PredefinedSplit(rows["fold"]), "scoring": "recall_macro"}
        scores = cross_val_score(peer(trial["settings"]), rows["text"], rows["y"], **options)
        differences.append(abs(scores.mean() - trial["scores"]["macro_recall"]))
    found = ratio(own, time.perf_counter() - started)
    return {"study": found | {"rows": len(rows), "largest_score_difference": max(differences)}}
