"""Trials' numeric settings, which MLflow sorts and plots as metrics."""

import json
import sqlite3
from contextlib import closing

from sentiquant.pipeline.tracking.numeric_settings import as_metrics
from sentiquant.pipeline.workspace.schema import Range
from tests import workspaces


def test_only_numbers_become_metrics():
    search = {
        "C": Range(low=0.01, high=3, log=True),
        "dropout": Range(low=0, high=0.5),
        "units": [None, 8, 16],
        "n_features": Range(low=10, high=100, log=True),
        "markers": [False, True],
        "mixed": ["auto", 2],
    }
    chosen = {"C": 0.1, "dropout": 0, "units": 8, "n_features": None, "markers": True, "mixed": 2}
    assert as_metrics(chosen, search) == {"C": 0.1, "log10_C": -1, "dropout": 0, "units": 8}


def test_an_older_releases_trials_get_the_metrics_that_their_view_shows(shop, cli):
    with closing(sqlite3.connect(shop / "mlflow.db")) as database, database:
        for table in ("metrics", "latest_metrics"):
            database.execute(f"DELETE FROM {table} WHERE key LIKE '%C' OR key LIKE '%n_features'")
    assert cli("stage", "publish")[0] == 0

    store = workspaces.client(shop)
    experiment = store.get_experiment_by_name("shop")
    (view,) = [json.loads(tag) for key, tag in experiment.tags.items() if ".trial-" in key]
    state = json.loads(view["state"])
    for name in ("C", "n_features"):
        column = f"metrics.`{name}`"
        assert column in state["selectedColumns"]
        trials = store.search_runs([experiment.experiment_id], f"{column} > 0", order_by=[column])
        values = [float(trial.data.params[name]) for trial in trials]
        assert len(values) >= 2 and values == sorted(values)
