"""What `publish` leaves in MLflow and says, also after someone has been at work in the UI."""

import json
import re
import sys

import pytest
from alembic import command
from filelock import FileLock
from mlflow.store.db.utils import _get_alembic_config

import sentiquant
from sentiquant.pipeline.tracking.store import as_default
from sentiquant.pipeline.workspace.folder import sqlite_uri
from tests import workspaces


def runs(root, condition=""):
    store = workspaces.client(root)
    return store.search_runs([store.get_experiment_by_name("shop").experiment_id], condition)


def named(root, name):
    (run,) = runs(root, f"run_name = '{name}' and tags.current = 'true'")
    return run


def score(root, board, system):
    return json.loads((root / f"outputs/shop/metrics/{board}/{system}.json").read_text())["cv"]


def test_new_rows_give_new_current_runs_and_a_verdict(shop, cli):
    first = [score(shop, "shop", "svm"), score(shop, "shop-shares", "pcc")]
    workspaces.reviews(9, seed=5).to_csv(shop.parent / "more.csv", index=False)
    _, added, _ = cli("add", shop.parent / "more.csv")
    assert "in all: 249" in added and "too few" not in added
    workspaces.run_stages(shop, last="report")
    _, _, said = cli("stage", "publish")

    current = runs(shop, "tags.current = 'true'")
    assert (len(current), len(runs(shop))) == (5, 10)
    for run in current:
        (used,) = run.inputs.dataset_inputs
        assert run.data.tags["rows"] == "249"
        assert (used.dataset.name, used.dataset.digest) == (
            "249 training rows",
            run.data.tags["data_hash"],
        )
        took = (run.info.end_time - run.info.start_time) / 1000
        assert took == pytest.approx(run.data.metrics.get("seconds", 0), abs=0.001)
    trial, system = sorted(
        runs(shop, "tags.winner = 'true'"), key=lambda run: len(run.data.metrics)
    )
    assert system.info.run_id == named(shop, "svm").info.run_id
    assert trial.data.params["C"] == system.data.params["C"]

    def shown(title):
        return re.search(rf"^  {title} +(\S+) +(\S+)$", said, re.M).groups()

    def figures(*scores):
        return tuple(f"{each:.4f}" for each in scores)

    now = [score(shop, "shop", "svm"), score(shop, "shop-shares", "pcc")]
    trivial = [score(shop, board, "baseline") for board in ("shop", "shop-shares")]
    assert shown("challenger: svm, version 2") == figures(*now)
    assert shown("champion: svm, version 1") == figures(*first)
    assert shown("baseline") == figures(*trivial)
    assert "from other rows" in said and "lower is better" in said
    assert said.strip().endswith("outputs/shop/report.html\n  Next: sentiquant promote shop")


def test_with_nothing_to_do_it_repeats_the_verdict_without_mlflow(shop, cli):
    _, _, verdict = cli("stage", "publish")
    idle = workspaces.shell(
        shop, sys.executable, "-X", "importtime", "-c", MAIN, "stage", "publish"
    ).stderr
    assert verdict.strip() in idle and "Next: sentiquant quantify" in verdict
    assert not {"mlflow", "pandas"} & imported(idle)


MAIN = "from sentiquant.cli import main; main()"


def imported(log):
    names = set(re.findall(r"\| +([\w.]+)$", log, re.M))
    assert "typer" in names
    return names


def test_an_exported_linear_model_answers_without_the_slow_libraries(exported, tmp_path):
    workspaces.reviews(30).to_csv(tmp_path / "new.csv", index=False)
    quantify = ["quantify", "new.csv", "--model", exported]
    log = workspaces.shell(tmp_path, sys.executable, "-X", "importtime", "-c", MAIN, *quantify)
    assert not {"sklearn", "mlflow", "torch", "openpyxl", "scipy.stats"} & imported(log.stderr)


@pytest.mark.parametrize("name", ["svm", "svm trial 1", "baseline"])
def test_a_deleted_run_is_logged_again_and_the_champion_stays(shop, cli, name):
    cli("stage", "publish")
    before, deleted = workspaces.state(shop, "shop"), named(shop, name).info.run_id
    workspaces.client(shop).delete_run(deleted)
    assert cli("stage", "publish")[0] == 0
    assert workspaces.state(shop, "shop") == before
    assert named(shop, "svm trial 1").data.tags["mlflow.parentRunId"] == (
        named(shop, "svm").info.run_id
    )
    assert "champion" in repr(sentiquant.load("shop"))

    workspaces.client(shop).restore_run(deleted)
    cli("stage", "publish")
    assert len(runs(shop, "tags.current = 'true'")) == 5


def test_names_notes_and_views_given_in_the_ui_are_kept(shop, cli):
    store = workspaces.client(shop)
    for name in ("svm", "svm trial 1"):
        store.update_run(named(shop, name).info.run_id, name=f"my {name}")
    experiment = store.get_experiment_by_name("shop")
    summary = experiment.tags["mlflow.note.content"]
    own = {"mlflow.note.content": f"{summary}\n\nMine.", "mlflow.sharedViewState.17": "{}"}
    for key, value in own.items():
        store.set_experiment_tag(experiment.experiment_id, key, value)
    before = workspaces.state(shop, "shop")
    assert cli("stage", "publish")[0] == 0
    assert workspaces.state(shop, "shop") == before
    assert own.items() <= store.get_experiment_by_name("shop").tags.items()


def test_a_cards_snippet_runs_as_pasted(shop, capsys):
    card = workspaces.client(shop).get_model_version("shop", "1").description
    exec(re.search(r"```python\n(.*)```", card, re.S)[1], {})
    assert "prediction" in capsys.readouterr().out
    assert "mean F1 of the two end labels; higher is better" in card


@pytest.fixture
def crowned_by_hand(shop):
    """As the UI's Register model button and alias editor do it."""
    store, run = workspaces.client(shop), named(shop, "baseline")
    (model,) = store.search_logged_models(
        [run.info.experiment_id], f"source_run_id = '{run.info.run_id}'"
    )
    with as_default(store):
        store.create_model_version("shop", model.model_uri, model_id=model.model_id)
    store.set_registered_model_alias("shop", "champion", "2")
    workspaces.reviews(5).to_csv(shop / "new.csv", index=False)
    return shop


def actions(root):
    events = json.loads((root / "promotions.json").read_text())["models"]["shop"]
    return [event["action"] for event in events]


@pytest.mark.parametrize("reading", [["models"], ["predict", "new.csv"]])
def test_a_move_by_hand_is_recorded_once_with_its_system_and_scores(crowned_by_hand, cli, reading):
    assert cli(*reading)[0] == cli(*reading)[0] == 0
    assert actions(crowned_by_hand) == ["first", "moved by hand"]
    figure = f"{score(crowned_by_hand, 'shop', 'baseline'):.4f}"
    history = cli("history", "shop")[1]
    assert all(part in history for part in ["version 2 (baseline", "noticed", f"cv {figure}"])
    assert re.search(rf"champion +baseline +mae +{figure}", cli("models")[1])


def test_predicting_waits_for_no_promotion_and_needs_no_record(crowned_by_hand, cli):
    with FileLock(crowned_by_hand / "mlflow.db.promoting"):
        assert cli("predict", "new.csv")[0] == 0
    assert actions(crowned_by_hand) == ["first"]
    (crowned_by_hand / "promotions.json").write_text("<<<<<<<")
    code, _, said = cli("predict", "new.csv")
    assert code == 0 and "not recorded" in said


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Q4%20reviews", "why?", "C# 100%"])
def test_a_workspace_works_in_and_moves_to_a_folder_of_any_name(tmp_path, monkeypatch, name):
    (tmp_path / name).mkdir()
    root = workspaces.make(tmp_path / name / "shop", workspaces.reviews(60), trials=1)
    workspaces.run_stages(root, in_full=True)
    for folder in ("plain", f"{name} again"):
        monkeypatch.chdir(root)
        assert "champion" in repr(sentiquant.load("shop"))
        assert list(tmp_path.iterdir()) == [root.parent]
        root = root.parent.rename(tmp_path / folder) / "shop"
    monkeypatch.chdir(root)
    assert "champion" in repr(sentiquant.load("shop"))


@pytest.mark.slow
def test_the_command_given_for_an_older_database_migrates_it(shop):
    command.downgrade(_get_alembic_config(sqlite_uri(shop / "mlflow.db")), "-1")
    refused = workspaces.shell(shop, "sentiquant", "models", check=False)
    assert refused.returncode == 1 and "another version of MLflow" in refused.stderr
    workspaces.shell(shop, "sh", "-c", refused.stderr.splitlines()[-1])
    assert "champion" in workspaces.shell(shop, "sentiquant", "models").stdout
    assert (shop / "mlflow.db.backup").exists()


def test_extra_rows_are_counted_and_hashed_and_leave_cv_scores_comparable(shop, cli):
    before = named(shop, "svm").data.tags["data_hash"]
    workspaces.reviews(30, seed=8).to_csv(shop / "data" / "related.csv", index=False)
    extra = {"table": "data/related.csv", "columns": {"text": "Review", "label": "Stars"}}
    workspaces.change(shop, "tasks.shop.data.extra", {"related": extra})
    workspaces.change(shop, "experiments.shop-svm.extra", "related")
    workspaces.run_stages(shop)

    run = named(shop, "svm")
    (used,) = run.inputs.dataset_inputs
    assert (run.data.tags["rows"], used.dataset.name) == ("270", "270 training rows")
    assert used.dataset.digest == run.data.tags["data_hash"] != before
    assert run.data.tags["validated_on"] == named(shop, "baseline").data.tags["data_hash"] == before
    card = workspaces.client(shop).get_model_version("shop", "2").description
    assert "240 rows from `data/train.jsonl`, and 30 extra rows from `data/related.csv`" in card
    assert used.dataset.digest in card
    said = cli("stage", "publish")[2]
    assert "champion: svm, version 1" in said and "don't compare" not in said
