"""What each system costs to train, to keep and to run."""

import time
from collections.abc import Callable

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import vader
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor
from sentiquant.storage import read_json

ROWS, WARM_UP = 300, 10


def measure(workspace: Workspace, task: str) -> dict[str, dict[str, float]]:
    test = pd.read_parquet(workspace.output(task, "test", "test.parquet"))
    rows = test.sample(ROWS, random_state=0)
    costs = {vader.NAME: {"rows_a_second": _rows_a_second(vader.compound, rows)}}
    for system, key in workspace.params.systems(task).items():
        folder = workspace.output(task, "selection", task, system)
        costs[system] = {
            "training_seconds": round(_training_seconds(workspace, key)),
            "megabytes": round(sum(file.stat().st_size for file in folder.iterdir()) / 1e6, 2),
            "rows_a_second": _rows_a_second(Predictor.load(folder).scores, rows),
        }
    return costs


def _training_seconds(workspace: Workspace, key: str) -> float:
    """Tuning, validation and the final fit; for an ensemble, those of its members."""
    params = workspace.params
    key = params.borrowed[key].experiment if key in params.borrowed else key
    experiment = params.experiments[key]
    if experiment.members:
        return sum(_training_seconds(workspace, member) for member in experiment.members)
    log = read_json(workspace.output(experiment.task, "logs", key, "log.json"))
    return sum(log["seconds"].values())


def _rows_a_second(score: Callable[[pd.DataFrame], object], rows: pd.DataFrame) -> float:
    score(rows[:WARM_UP])
    with threadpool_limits(1):
        started = time.thread_time()  # which other work on the machine disturbs less than the clock
        score(rows)
        return round(len(rows) / (time.thread_time() - started), 1)
