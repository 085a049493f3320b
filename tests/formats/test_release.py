"""The workspace, sheets and file of themes that the release e9e5733 recorded."""

import io
import json
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from tests.formats.record_user_files import ANSWERS, RECORDED, WEB
from tests.formats.record_workspace import unpack
from tests.workspaces import background, free_port, repro, reviews, state


def restore(folder):
    """Returns the workspace, which lies beside the sheets as it did then."""
    return unpack(RECORDED, shutil.copytree(RECORDED, folder / "user"))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return restore(tmp_path_factory.mktemp("release"))


@pytest.fixture(autouse=True)
def beside_the_sheets(shop, monkeypatch):
    monkeypatch.chdir(shop.parent)


def assert_as_recorded(cli, arguments, name):
    """The release's intervals were for the file's own rows, as those of `--census` are."""
    census = [] if arguments[0] == "predict" else ["--census"]
    code, out, said = cli(*arguments, *census)
    assert code == 0, said
    before = pd.read_csv(RECORDED / "answers" / name)
    if name == "themes.csv":  # unchecked themes are now marked so, and quoted by their parts
        before = before.drop(columns=["basis", "texts"])
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out))[list(before)], before, atol=1e-6)


def recorded(name):
    return json.loads((RECORDED / "answers" / name).read_text())


@pytest.mark.parametrize("name", sorted(ANSWERS.keys() - {"pairs.csv"}))
def test_predictions_and_audited_or_counted_figures_are_as_they_were(cli, name):
    assert_as_recorded(cli, ANSWERS[name].split(), name)


def test_differences_are_as_they_were_with_nearly_the_same_intervals(cli):
    """They took the rows as a sample then too, but allowed for it more roughly."""
    found = pd.read_csv(io.StringIO(cli(*ANSWERS["pairs.csv"].split())[1]))
    before, ends = pd.read_csv(RECORDED / "answers" / "pairs.csv"), ["low", "high"]
    pd.testing.assert_frame_equal(found.drop(columns=ends), before.drop(columns=ends))
    pd.testing.assert_frame_equal(found[ends], before[ends], atol=0.05)


def test_the_workspace_lists_its_versions_and_its_history(cli, shop, monkeypatch):
    monkeypatch.chdir(shop)
    assert json.loads(cli("models", "--json")[1]) == recorded("models.json")
    assert json.loads(cli("history", "shop", "--json")[1]) == recorded("history.json")
    assert "svm *" in cli("results")[1]


def test_a_sheet_drawn_after_another_inherits_that_ones_earlier_sheets(cli):
    added = reviews(30, seed=4).assign(Product="product 1-0", Channel="web", Posted="2024-03-18")
    pd.concat([pd.read_csv("new.csv"), added]).to_csv("grown.csv", index=False)
    code, _, said = cli(*f"audit grown.csv {WEB} --total 9 --after later.xlsx -o third.csv".split())
    assert code == 0, said
    assert pd.read_csv("third.csv")["Id"].isin(added["Id"]).tolist() == [True] * 9
    options = json.loads(Path("third.csv.options.json").read_text())["options"]
    assert options["audit"] == ["first.csv", "later.xlsx"]


def test_init_takes_the_model_and_the_columns_from_a_sheets_options(cli):
    code, _, said = cli("init", "mine", "--data", "first.csv")
    assert code == 0, said
    params = YAML(typ="safe").load(Path("mine/params.yaml"))
    task = params["tasks"]["mine"]
    assert task["data"]["columns"] == {"text": "Review", "label": "label", "group": "Product"}
    assert task["scale"] == [1, 2, 3]
    assert params["experiments"]["mine-start"]["model"] == "saved"


@pytest.mark.slow
@pytest.mark.parametrize("sheet", ["later.xlsx", "overall.csv", "names.csv"])
def test_label_ends_with_the_command_that_a_sheets_options_stand_for(cli, sheet):
    command = ["sentiquant", "label", sheet, "--port", free_port()]
    with background(Path(), *command, stderr=subprocess.PIPE, text=True) as process:
        assert any("http://" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        next_command = process.stderr.read().splitlines()[-1]
    assert_as_recorded(cli, shlex.split(next_command)[1:], f"{Path(sheet).stem}.csv")


@pytest.mark.slow
@pytest.mark.usefixtures("preloaded")
def test_dvc_repro_retrains_no_model_and_keeps_the_champion(cli, tmp_path, monkeypatch):
    def models():
        return {path: path.read_bytes() for path in shop.glob("outputs/*/models/*/model/*")}

    shop = restore(tmp_path)
    monkeypatch.chdir(shop.parent)
    before, trials = models(), state(shop, "shop")["trials"]
    assert not [stage for stage in repro(shop) if stage.startswith("train@")]
    assert before and models() == before
    assert state(shop, "shop")["trials"] == trials
    assert_as_recorded(cli, ANSWERS["rows.csv"].split(), "rows.csv")
    assert repro(shop) == set()
