import gc
import os
import sqlite3
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from sqlalchemy import Engine, event

from tests import workspaces
from tests.llm_server import KEY, StandIn
from tests.preloading import preloaded_command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# DVC finds `sentiquant` on the PATH, and no test may reach a developer's own MLflow.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for name in ("MLFLOW_TRACKING_URI", "SENTIQUANT_SCHEDULER", "SENTIQUANT_STUDIES", "DVC_ROOT"):
    os.environ.pop(name, None)
os.environ["SENTIQUANT_CACHE"] = "off"  # nor their cache; `score_cache` gives a test its own
for name in [name for name in os.environ if name.startswith("OPENAI_")]:  # nor their LLM
    del os.environ[name]
os.environ["SENTIQUANT_THEME_ENCODER"] = "none"  # which would be downloaded

# Containers often turn bytecode off, and each process would then compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Start with the longest test, or one worker would be left to finish it alone."""
    items.sort(key=lambda item: item.name != "test_the_tutorial_as_it_is_printed")


def pytest_collection_finish():
    gc.freeze()  # the libraries' objects, which every search for garbage would go through


@event.listens_for(Engine, "connect")
def wait_for_no_disk(connection, _):
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


@pytest.fixture
def score_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTIQUANT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "scores.sqlite"


@pytest.fixture
def llm_server(monkeypatch):
    """A stand-in on this machine, which `--model llm:NAME` then asks."""
    with StandIn() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, worker_id):
    """Gives a copy of the workspace that `build(root)` makes. Only the first worker builds it."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def copy(name, build):
        folder = shared / f"built-{name}"
        with FileLock(shared / f"{name}.lock"):
            if not (folder / "finished").exists():
                folder.mkdir()
                build(folder / "shop")
                (folder / "finished").touch()
        return workspaces.copy(folder / "shop", tmp_path_factory.mktemp(name) / "shop")

    return copy


@pytest.fixture(scope="session")
def preloaded_path(tmp_path_factory):
    """A PATH on which `sentiquant` is the command of `tests.preloading`."""
    folder = tmp_path_factory.mktemp("preloaded")
    with preloaded_command(folder):
        yield f"{folder}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def preloaded(preloaded_path, monkeypatch):
    monkeypatch.setenv("PATH", preloaded_path)


@pytest.fixture(scope="session")
def trained(built_once):
    """A workspace called `shop` with a champion. Tests that change it use `shop`, a copy."""

    def build(root):
        workspaces.run_stages(workspaces.make(root, in_full=True))

    return built_once("trained", build)


@pytest.fixture
def shop(trained, tmp_path, monkeypatch):
    root = workspaces.copy(trained, tmp_path / "shop")
    monkeypatch.chdir(root)
    return root


@pytest.fixture(scope="session")
def exported(trained):
    return trained / "outputs" / "shop" / "selection" / "shop" / "svm"


@pytest.fixture
def encoded(monkeypatch):
    """How many texts each call of an encoder has had."""
    from sentiquant.text.encoders import transformer

    sizes, run = [], transformer.run

    def counted(module, texts, **options):
        sizes.append(len(texts))
        return run(module, texts, **options)

    monkeypatch.setattr(transformer, "run", counted)
    return sizes


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and returns (exit code, stdout, stderr)."""
    from sentiquant.cli import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["sentiquant", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run
