"""Each accident of docs/how-to/operations.md, with real processes."""

import json
import os
import resource
import signal
import sys
import time
from urllib.request import urlopen

import pytest

from tests import workspaces
from tests.preloading import INSTALLED
from tests.workspaces import background, editing, repro, reviews, shell, state

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def untouched(built_once):
    return built_once("untouched", lambda root: workspaces.make(root, trials=8, in_full=True))


@pytest.fixture(scope="module")
def finished(built_once, untouched, preloaded_path):
    def build(root):
        repro(workspaces.copy(untouched, root), env=os.environ | {"PATH": preloaded_path})
        shell(root, "git", "add", "--all")
        shell(root, "git", "-c", "user.name=t", "-c", "user.email=", "commit", "-m", "Run")

    return built_once("finished", build)


@pytest.fixture
def shop(finished, tmp_path, preloaded):
    return workspaces.copy(finished, tmp_path / "shop")


def predicts(root, **options):
    (root / "in.csv").write_text("Review\nsuperb\n")
    return shell(root, "sentiquant", "predict", "in.csv", **options).stdout.split("\n")[1][:8]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_stopped_again_and_again_ends_like_a_whole_one(
    untouched, finished, tmp_path, stop, preloaded_path
):
    root = workspaces.copy(untouched, tmp_path / "shop")

    def making(name):
        return lambda log: any(root.glob(f"{name}.new"))

    def printed(text):
        return lambda log: text in log.read_text()

    moments = [
        making("studies.db"),
        printed("trial 4/8"),
        making("mlflow.db"),
        printed("logging svm"),
    ]
    for moment, delay in zip(moments, [0, 0, 0.3, 0.2], strict=True):
        log = tmp_path / "log"
        with (
            log.open("w") as file,
            background(root, "dvc", "repro", stdout=file, stderr=file) as dvc,
        ):
            while not moment(log):
                assert dvc.poll() is None, log.read_text()
                time.sleep(0.01)
            time.sleep(delay)
            os.killpg(dvc.pid, stop)
            assert dvc.wait() != 0
    repro(root, env=os.environ | {"PATH": preloaded_path})
    assert state(root, "shop") == state(finished, "shop")


INTERRUPTED_WHILE_FREEING = """
import signal, time, sentiquant.cli

class Freed:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def app():
    Freed()
    for _ in range(500):
        time.sleep(0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
sentiquant.cli.app = app
sentiquant.cli.main()
"""


def test_ctrl_c_stops_a_command_even_while_an_object_is_being_freed(tmp_path):
    done = shell(tmp_path, sys.executable, "-c", INTERRUPTED_WHILE_FREEING, check=False)
    assert done.returncode == -signal.SIGINT


def test_a_moved_workspace_loads_its_models_and_shows_its_artifacts(shop, finished):
    moved = shop.rename(shop.with_name("other name"))
    assert repro(moved) == set()
    assert predicts(moved) == "superb,3"
    client = workspaces.client(moved)
    run = client.search_runs(["1"], "attributes.run_name = 'svm'")[0]
    assert run.info.artifact_uri.startswith(str(moved))
    with workspaces.server(moved, INSTALLED, "ui") as (_, address):
        url = f"{address}/get-artifact?run_id={run.info.run_id}&path=confusion.png"
        assert urlopen(url).read().startswith(b"\x89PNG")


def test_a_colleague_pulls_and_trains_nothing(shop, tmp_path):
    shell(shop, "dvc", "remote", "add", "--local", "--default", "team", tmp_path / "remote")
    shell(shop, "dvc", "push")
    shell(tmp_path, "git", "clone", shop, "theirs")
    theirs = tmp_path / "theirs"
    shell(theirs, "dvc", "remote", "add", "--local", "--default", "team", tmp_path / "remote")
    shell(theirs, "dvc", "pull")
    assert repro(theirs) == set()
    assert state(theirs, "shop") | {"trials": None} == state(shop, "shop") | {"trials": None}


def test_a_deleted_database_is_published_again(shop, finished):
    (shop / "mlflow.db").unlink()
    assert repro(shop) == set()
    assert state(shop, "shop") == state(finished, "shop")


def test_dvc_experiments_land_in_the_workspaces_mlflow(shop):
    change = "experiments.shop-svm.trials="
    shell(shop, "dvc", "exp", "run", "--temp", "-S", f"{change}9")
    shell(shop, "dvc", "exp", "run", "--queue", "-S", f"{change}10")
    shell(shop, "dvc", "exp", "run", "--run-all")
    shell(shop, "dvc", "exp", "run", "-S", f"{change}11")
    found = state(shop, "shop")
    assert len(found["trials"]) == 11
    assert [name for name, _ in found["runs"]].count("svm") == 4
    assert predicts(shop) == "superb,3"
    shell(shop, "dvc", "plots", "show")
    assert "confusion.png" in (shop / "dvc_plots" / "index.html").read_text()


def test_new_data_starts_a_new_study(shop):
    reviews(30, seed=1).to_csv(shop / "new.csv", index=False)
    shell(shop, "sentiquant", "add", "new.csv")
    assert "train@shop-svm" in repro(shop)
    assert len(state(shop, "shop")["trials"]) == 2 * 8


def test_a_full_disk_is_explained_and_costs_no_training(shop):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    with editing(shop) as params:
        params["tasks"]["shop"]["shares"]["quantifiers"] = ["cc"]
    shell(shop, "dvc", "repro", "report")
    for command in (["stage", "publish"], ["stage", "report", "shop"]):
        failed = shell(shop, INSTALLED, *command, check=False, preexec_fn=no_room)
        assert failed.returncode == 1
        assert "error: " in failed.stderr and "Traceback" not in failed.stderr
    assert predicts(shop) == "superb,3"
    assert repro(shop) <= {"report@shop"}
    found = state(shop, "shop")
    assert [aliases for _, _, aliases in found["versions"]] == [["champion"], ["challenger"]]
    assert {status for _, status in found["runs"]} == {"FINISHED"}


def test_a_teams_server_takes_everything_once_it_is_up(shop, tmp_path):
    (shop / "mlflow.db").unlink()
    down = os.environ | {
        "MLFLOW_TRACKING_URI": f"http://me:secret@127.0.0.1:{workspaces.free_port()}"
    }
    failed = shell(shop, "dvc", "repro", check=False, env=down)
    assert failed.returncode and "Check that it is up" in failed.stderr
    assert "Traceback" not in failed.stderr and "secret" not in failed.stderr

    (tmp_path / "server").mkdir()
    command = ["mlflow", "server", "--workers", 1, "--backend-store-uri", "sqlite:///team.db"]
    light = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with workspaces.server(tmp_path / "server", *command, env=light) as (_, address):
        team = os.environ | {"MLFLOW_TRACKING_URI": address}
        assert repro(shop, env=team) == set()
        listed = json.loads(shell(shop, "sentiquant", "models", "--json", env=team).stdout)
        assert listed["shop"][0]["aliases"] == ["challenger", "champion"]
        assert predicts(shop, env=team) == "superb,3"
        shell(tmp_path, "sentiquant", "export", "shop", "copy", env=team)
    assert (tmp_path / "copy" / "manifest.json").exists()
    assert not (shop / "mlflow.db").exists()
