"""Small workspaces on synthetic reviews, for the tests and the reliability benchmarks."""

import importlib
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import get_args
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd
from mlflow import MlflowClient
from ruamel.yaml import YAML

from sentiquant.cli.pipeline import Stage
from sentiquant.pipeline.scaffold import create
from sentiquant.pipeline.tracking.store import store_uri
from sentiquant.pipeline.workspace.folder import Workspace, sqlite_uri

ROOT = Path(__file__).parents[1]
COLUMNS = {"text": "Review", "label": "Stars", "group": "Product"}
_WORDS = {
    1: "awful broken rude dirty late cold noisy",
    2: "okay plain average usual fair passable middling",
    3: "great lovely quick clean superb kind tasty",
}
_FILLER = "the it was my order box staff room today really shop item quite again"


def reviews(count, seed=0, groups=12, noise=0.1):
    """Each review has one telling word. `noise` is the share whose stars are drawn afresh."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        group = number % groups
        stars = rng.choices([1, 2, 3], [1 + group % 3, 1, 1 + group % 4])[0]
        words = [rng.choice(_WORDS[stars].split()), *rng.choices(_FILLER.split(), k=5)]
        rng.shuffle(words)
        if rng.random() < noise:
            stars = rng.randint(1, 3)
        rows.append((f"{seed}-{number:04}", " ".join(words), stars, f"product {seed}-{group}"))
    return pd.DataFrame(rows, columns=["Id", "Review", "Stars", "Product"])


def make(root, table=None, columns=COLUMNS, trials=3, *, in_full=False, **options):
    """`sentiquant init`, cut down to one experiment. Only `in_full` does DVC track its data."""
    source = root.with_suffix(".csv")
    (reviews(240) if table is None else table).to_csv(source, index=False)
    defaults = {"scale": None, "test": None, "budget": "quick", "encoding": "utf-8"}
    with nullcontext() if in_full else without_starting_dvc():
        create.create(root, source, columns, **defaults | options)
    with editing(root) as params:
        key, experiment = next(iter(params["experiments"].items()))
        params["experiments"] = {key: experiment | {"trials": trials}}
    return root


def without_starting_dvc():
    """`init` then only marks its folder as DVC's, which spares it two seconds."""

    def mark(folder, *arguments):
        (folder / ".dvc").mkdir(exist_ok=True)
        (folder / ".dvc" / ".gitignore").write_text("/config.local\n/tmp\n/cache\n")

    return patch.object(create, "dvc", mark)


def copy(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("btime"))
    return target


@contextmanager
def editing(root):
    yaml = YAML(typ="safe")
    yaml.representer.sort_base_mapping_type_on_output = False
    params = yaml.load(root / "params.yaml")
    yield params
    yaml.dump(params, root / "params.yaml")


def change(root, key, value):
    """Sets a dotted key of `params.yaml`."""
    with editing(root) as section:
        *path, last = key.split(".")
        for part in path:
            section = section[part]
        section[last] = value


def run_stages(root, last="publish", *, in_full=False):
    """Every stage in this process, which is far quicker than `dvc repro`.

    Unless `in_full`, MLflow starts from a copy of an empty database, and gets blank figures.
    """
    if in_full or last != "publish":
        return _run_stages(root, last)
    if not (root / "mlflow.db").exists():
        (root / "mlflow.db").write_bytes(_empty_database())
    with patch("sentiquant.pipeline.report.figures.save", _save_blank):
        _run_stages(root, last)


@cache
def _empty_database():
    with tempfile.TemporaryDirectory() as folder:
        store_uri(Workspace(Path(folder)))
        return Path(folder, "mlflow.db").read_bytes()


def _save_blank(figure, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()


def _run_stages(root, last):
    workspace = Workspace(root)
    shutil.rmtree(root / "outputs", ignore_errors=True)
    keys = {"check": [None], "train": workspace.params.experiments, "publish": [None]}
    keys["borrow"] = workspace.params.borrowed
    for stage in get_args(Stage):
        for key in keys.get(stage, workspace.params.tasks):
            importlib.import_module(f"sentiquant.pipeline.stages.{stage}").run(workspace, key)
        if stage == last:
            return


def shell(root, *command, check=True, **options):
    done = subprocess.run(
        list(map(str, command)), cwd=root, capture_output=True, text=True, **options
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def repro(root, **options):
    """A real `dvc repro`. Returns the stages that ran, without the two that always do."""
    lines = shell(root, "dvc", "repro", **options).stdout.splitlines()
    ran = {line.split("'")[1] for line in lines if line.startswith("Running stage")}
    return ran - {"check", "publish"}


def client(root):
    uri = sqlite_uri(root / "mlflow.db")
    return MlflowClient(uri, uri)


def state(root, name):
    """All that a finished pipeline must agree on, however it got there."""
    import optuna

    from sentiquant.pipeline.tracking.versions import Versions

    store = client(root)
    runs = store.search_runs([store.get_experiment_by_name(name).experiment_id])
    studies = sqlite_uri(root / "studies.db")
    return {
        "runs": sorted((run.info.run_name, run.info.status) for run in runs),
        "versions": [(v.number, v.model, v.aliases) for v in Versions(Workspace(root)).of(name)],
        "metrics": {p.stem: p.read_text() for p in root.glob(f"outputs/{name}/metrics/*/*.json")},
        "trials": [
            (trial.state.name, trial.value, trial.params)
            for study in optuna.get_all_study_names(studies)
            for trial in optuna.load_study(study_name=study, storage=studies).trials
        ],
    }


@contextmanager
def background(root, *command, **options):
    """A process in a group of its own, all of which is killed on the way out."""
    # Tests started with `&` ignore Ctrl-C, and their children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(list(map(str, command)), cwd=root, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def server(root, *command, **options):
    """Starts a server on a free port of loopback, and yields its process and its address."""
    port = free_port()
    with background(root, *command, "--port", port, **options) as process:
        address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
        while not _replies(f"{address}/health"):
            assert process.poll() is None, "the server stopped"
            assert time.monotonic() < deadline, "the server never replied"
            time.sleep(0.2)
        yield process, address


def _replies(url):
    try:
        urlopen(url).close()
    except OSError as error:
        return isinstance(error, HTTPError)  # a refusal shows that it is up, too
    return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
