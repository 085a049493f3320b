"""The real DVC, with a copy of the source that stands for a later release."""

import os
import re
import shutil

import pytest

from sentiquant.pipeline.stages import check, train
from sentiquant.pipeline.workspace.folder import Workspace
from tests import workspaces
from tests.workspaces import change, editing, repro, state

AFTER_TRAINING = {"select@shop", "evaluate@shop", "report@shop"}


def rename(root, old, new):
    with editing(root) as params:
        experiments = params["experiments"].items()
        params["experiments"] = {new if key == old else key: value for key, value in experiments}


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count
    path.write_text(text)


@pytest.mark.slow
def test_only_a_raised_revision_retrains_and_only_its_family(tmp_path, preloaded_path):
    root = workspaces.make(tmp_path / "shop")
    search = {"trials": 2, "search": {"C": [0.5, 1]}}
    change(root, "experiments.shop-ddag", {"task": "shop", "model": "ddag", **search})
    repro(root, env=os.environ | {"PATH": preloaded_path})
    before = state(root, "shop")

    source = shutil.copytree(workspaces.ROOT / "src" / "sentiquant", tmp_path / "later/sentiquant")
    later = {"env": os.environ | {"PYTHONPATH": str(source.parent)}}
    fits = tmp_path / "fits"
    fits.touch()
    edit(source / "files" / "atomic.py", "this is a folder", "that is a folder")
    edit(
        source / "models" / "label_svms.py",
        r"(    def fit\(self.*\n)",
        rf"\1        print(type(self).__name__, file=open({str(fits)!r}, 'a'), flush=True)\n",
    )
    edit(
        source / "models" / "label_svms.py",
        r"(\n    random_state: int = 0)",
        r"\1\n    new: int = 7",
    )
    assert repro(root, **later) == set()

    change(root, "experiments.shop-ddag.name", "pairs")
    rename(root, "shop-svm", "linear")
    assert repro(root, **later) == {"train@linear", *AFTER_TRAINING}
    assert not fits.read_text()
    after = state(root, "shop")
    assert after["trials"] == before["trials"]
    assert after["metrics"]["linear"] == before["metrics"]["svm"]
    assert [name for name, _ in after["runs"] if "trial" in name] == [
        *("linear trial 0", "linear trial 1", "linear trial 2"),
        *("pairs trial 0", "pairs trial 1"),
    ]

    edit(source / "models" / "families.py", r'("ddag": \w+\(revision=)', r"\g<1>9")
    assert repro(root, **later) - AFTER_TRAINING == {"train@shop-ddag"}
    assert set(fits.read_text().split()) == {"DDAG"}
    assert len(state(root, "shop")["trials"]) == len(before["trials"]) + 2


@pytest.mark.parametrize(
    ("key", "value", "kept"),
    [
        ("experiments.linear.name", "other", True),
        ("experiments.linear.seeds", 2, False),
        ("experiments.linear.settings", {"bigrams": False}, False),
        ("seed", 1, False),
    ],
)
def test_a_renamed_experiment_keeps_its_model_unless_more_changed(shop, capsys, key, value, kept):
    rename(shop, "shop-svm", "linear")
    change(shop, key, value)
    check.run(Workspace(shop))
    train.run(Workspace(shop), "linear")
    assert ("held out" not in capsys.readouterr().err) == kept
    assert (shop / "outputs/shop/models/linear/model").is_dir()
    assert (shop / "outputs/shop/models/shop-svm").exists() != kept


def test_a_copy_of_an_experiment_takes_nothing_from_the_original(shop):
    with editing(shop) as params:
        params["experiments"]["twin"] = dict(params["experiments"]["shop-svm"])
    check.run(Workspace(shop))
    train.run(Workspace(shop), "twin")
    assert {path.name for path in shop.glob("outputs/shop/models/*")} == {"shop-svm", "twin"}
