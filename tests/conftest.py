import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests import workspaces

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# DVC finds `sentiquant` on the PATH, and no test may reach a developer's own MLflow.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for name in ("MLFLOW_TRACKING_URI", "SENTIQUANT_SCHEDULER", "SENTIQUANT_STUDIES", "DVC_ROOT"):
    os.environ.pop(name, None)
os.environ["SENTIQUANT_CACHE"] = "off"  # nor their cache; `score_cache` gives a test its own
os.environ["SENTIQUANT_THEME_ENCODER"] = "none"  # which would be downloaded


@pytest.fixture
def score_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTIQUANT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "scores.sqlite"


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A workspace called `shop` with a champion. Tests that change it use `shop`, a copy."""
    root = workspaces.make(tmp_path_factory.mktemp("trained") / "shop")
    workspaces.run_stages(root)
    return root


@pytest.fixture
def shop(trained, tmp_path, monkeypatch):
    root = workspaces.copy(trained, tmp_path / "shop")
    monkeypatch.chdir(root)
    return root


@pytest.fixture(scope="session")
def exported(trained):
    return trained / "outputs" / "shop" / "selection" / "shop" / "svm"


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
