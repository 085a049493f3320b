import os
import subprocess

import optuna
import pytest
from mlflow import MlflowClient

from sentiquant import InputError
from sentiquant.pipeline.training import store
from tests import workspaces
from tests.workspaces import background, editing, free_port, reviews, server

TRIALS = 14


def trials_of(storage):
    [name] = optuna.get_all_study_names(storage)
    return [(t.params, t.value) for t in optuna.load_study(study_name=name, storage=storage).trials]


@pytest.mark.slow
@pytest.mark.usefixtures("preloaded")
def test_a_cluster_tunes_like_one_process_although_a_worker_dies(cluster, postgres, tmp_path):
    root = workspaces.make(tmp_path / "shop", reviews(3000), trials=TRIALS)
    with editing(root) as params:
        params |= {"tuning": {"parallel_trials": 2}, "tracking": {"trial_models": False}}
    alone = workspaces.copy(root, tmp_path / "alone")
    workspaces.run_stages(alone, last="train")

    driver = postgres.replace("postgresql", "postgresql+psycopg")
    settings = {"MLFLOW_BACKEND_STORE_URI": f"{driver}/mlflow"}
    settings["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    with server(tmp_path, "mlflow", "server", "--workers", 1, env=os.environ | settings) as (
        _,
        url,
    ):
        team = {
            "SENTIQUANT_SCHEDULER": cluster.address,
            "SENTIQUANT_STUDIES": f"{postgres}/optuna",
            "MLFLOW_TRACKING_URI": url,
        }
        captured = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with background(root, "dvc", "repro", env=os.environ | team, **captured) as process:
            cluster.kill(after_tasks=2)
            log = process.communicate()[0]
        assert process.returncode == 0, log
        client = MlflowClient(url, url)
        runs = client.search_runs([client.get_experiment_by_name("shop").experiment_id])
        assert sum("mlflow.parentRunId" in run.data.tags for run in runs) == TRIALS
        assert "champion" in client.get_registered_model("shop").aliases

    found = trials_of(f"{driver}/optuna")
    assert len(found) == TRIALS
    assert found == trials_of(f"sqlite:///{alone}/studies.db")
    assert not list(root.glob("*.db"))
    kept = [root / "dvc.lock", root / "params.yaml", *root.glob("outputs/**/*.json")]
    for text in (log, *(path.read_text() for path in kept)):
        assert "hunter2" not in text
        assert "127.0.0.1" not in text


@pytest.mark.slow
def test_a_wrong_password_is_named_and_not_shown(postgres, monkeypatch):
    monkeypatch.setenv(store.VARIABLE, postgres.replace("hunter2", "hunter3") + "/optuna")
    with pytest.raises(InputError, match="password authentication failed") as raised:
        store.StoredStudy(store.store_uri(None), "study", "minimize")
    assert "hunter3" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://me:secret@127.0.0.1:{}/optuna", "refused.*the database is up"),
        ("me:secret@127.0.0.1:{}", "must look like postgresql://"),
    ],
)
def test_an_unreachable_database_is_a_clear_error(url, message, monkeypatch):
    monkeypatch.setenv(store.VARIABLE, url.format(free_port()))
    with pytest.raises(InputError, match=message) as raised:
        store.StoredStudy(store.store_uri(None), "study", "minimize")
    assert "secret" not in str(raised.value)
    assert "127.0.0.1" not in str(raised.value)
