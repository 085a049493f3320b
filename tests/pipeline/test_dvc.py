"""The real DVC, on a small workspace."""

import json
import sys

import pytest

from tests import workspaces
from tests.workspaces import editing, repro, shell, state

LOAD = """
import mlflow, pandas
model = mlflow.pyfunc.load_model("models:/shop@champion")
print(model.predict(pandas.DataFrame({"text": ["awful", "superb"]}))["prediction"].tolist())
print(model.predict({"text": ["awful", "superb"]})["prediction"].tolist())
"""
AFTER_TRAINING = {"select@shop", "evaluate@shop", "report@shop"}


@pytest.mark.slow
@pytest.mark.usefixtures("preloaded")
def test_from_dvc_repro_to_the_champion(tmp_path):
    root = workspaces.make(tmp_path / "shop", in_full=True)
    before = {"teach@shop", "prepare@shop", "vectors@shop"}
    assert repro(root) == {*before, "train@shop-svm", *AFTER_TRAINING}
    assert shell(root, sys.executable, "-c", LOAD).stdout == "[1, 3]\n[1, 3]\n"

    first = state(root, "shop")
    assert repro(root) == set()
    assert state(root, "shop") == first
    assert "shop/svm.json" in shell(root, "dvc", "metrics", "show").stdout

    with editing(root) as params:
        params["experiments"]["shop-ddag"] = {"task": "shop", "model": "ddag"}
        params["tasks"]["shop"]["shares"]["quantifiers"] = ["cc"]
    assert repro(root) == {"train@shop-ddag", *AFTER_TRAINING}
    later = state(root, "shop")
    assert [aliases for _, _, aliases in later["versions"]] == [["champion"], ["challenger"]]
    assert [name for name, _ in later["runs"] if "trial" in name] == [
        f"svm trial {n}" for n in range(3)
    ]
    assert (
        "experiments.shop-ddag.model"
        in json.loads(shell(root, "dvc", "params", "diff", "--json").stdout)["params.yaml"]
    )

    with editing(root) as params:
        params["experiments"]["shop-svm"]["trails"] = 1
    failed = shell(root, "dvc", "repro", check=False)
    assert failed.returncode and "experiments.shop-svm.trails" in failed.stderr
    assert "Traceback" not in failed.stderr and "Running stage 'train" not in failed.stdout
