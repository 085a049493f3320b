import pandas as pd
import pytest

import sentiquant
from tests import workspaces

SCALE = [1, 2, 3]


def too_kind(count, seed=0):
    """Reviews with their true `Stars`, and a teacher's column `llm` that calls every 2 a 3."""
    table = workspaces.reviews(count, seed, noise=0).drop_duplicates("Review")
    return table.assign(llm=table["Stars"].replace(2, 3))


def student(root, table=None, trials=2, **options):
    """`init` with a teacher, which is by default the column `llm`."""
    table = too_kind(300).drop(columns="Stars") if table is None else table
    teacher = {} if "teacher" in options else {"predicted": "llm"}
    with workspaces.without_starting_dvc():
        lines = sentiquant.init(
            root, table, **{"text": "Review", "scale": SCALE} | teacher | options
        )
    (root / ".dvc" / "tmp").mkdir()
    workspaces.change(root, f"experiments.{root.name}-ridge.trials", trials)
    return lines


def prepared(root, part):
    return pd.read_parquet(root / "outputs" / root.name / "data" / f"{part}.parquet")


def sample_of(root):
    return pd.read_json(root / "data" / "texts.jsonl", lines=True, dtype=False)


@pytest.fixture(scope="session")
def taught(built_once):
    def build(root):
        student(root)
        workspaces.change(root, "tracking.trial_models", True)
        workspaces.run_stages(root)

    return built_once("taught", build)


@pytest.fixture
def shop(taught, tmp_path, monkeypatch):
    root = workspaces.copy(taught, tmp_path / "shop")
    monkeypatch.chdir(root)
    return root
