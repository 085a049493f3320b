"""From a sheet to a workspace, and what `label` refuses before it opens its page."""

from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

import sentiquant
from sentiquant.runtime.ports import name_to_open
from tests import workspaces
from tests.audit.conftest import posts
from tests.encoders import save_classifier
from tests.workspaces import reviews

NEW = reviews(300, seed=7)


def begin(cli, *drawing):
    """The sheet is saved under another name, and `init` is run from another folder."""
    NEW.drop(columns="Stars").to_csv("new.csv", index=False)
    Path("audits").mkdir()
    options = ["--text", "Review", "--by", "Product", "--total", 60, "-o", "audits/sheet.csv"]
    assert cli("audit", "new.csv", *options, *drawing)[0] == 0
    sheet = pd.read_csv("audits/sheet.csv")
    labels = sheet["Id"].map(NEW.set_index("Id")["Stars"]).astype(object)
    labels[50:55], labels[55:] = "Can't tell", None
    sheet.assign(label=labels).to_excel("audits/done.xlsx", index=False)
    code, out, said = cli("init", "mine", "--data", "audits/done.xlsx")
    assert code == 0 and "Rows: 50" in out, said
    return YAML(typ="safe").load(Path("mine/params.yaml")), out


def train(root):
    with workspaces.editing(root) as params:
        del params["experiments"]["mine-bbtor"]
        params["experiments"]["mine-svm"]["trials"] = 2
    workspaces.run_stages(root)
    store = workspaces.client(root)
    runs = store.search_runs([store.get_experiment_by_name("mine").experiment_id])
    return {run.info.run_name for run in runs}


@pytest.mark.slow
def test_a_trained_model_becomes_the_experiment_to_beat(run, cli, exported, tmp_path, monkeypatch):
    params, out = begin(cli, "--model", exported)
    task = params["tasks"]["mine"]
    assert task["data"]["columns"] == {"text": "Review", "label": "label", "group": "Product"}
    assert task["scale"] == [1, 2, 3] and "is the experiment `start`" in out
    monkeypatch.chdir("mine")
    assert {"start", "svm"} <= train(tmp_path / "mine")
    champion = sentiquant.load()
    assert "start" in repr(champion)  # 240 labels beat 50
    assert champion.evaluate(NEW, label="Stars")["accuracy"]["model"] > 0.85
    assert len(champion.audit(pd.concat([reviews(240), reviews(7, seed=8)]), total=50)) == 7
    assert "Rows added: 0" in cli("add", "../audits/done.xlsx")[1]


@pytest.mark.slow
def test_so_does_a_classifier(run, cli, tmp_path, monkeypatch):
    save_classifier(tmp_path / "bert", NEW["Review"], labels=["negative", "positive"])
    params, _ = begin(cli, "--model", "hf:bert", "--scale", "1,2,3")
    start = params["experiments"]["mine-start"]
    assert (start["model"], start["settings"]["encoder"]) == ("pretrained", str(tmp_path / "bert"))
    monkeypatch.chdir("mine")
    assert {"start", "svm"} <= train(tmp_path / "mine")


@pytest.mark.slow
def test_a_sheet_with_no_model_gives_its_columns_and_scale(run, cli):
    params, out = begin(cli)
    assert params["tasks"]["mine"]["scale"] == [1, 2, 3] and "--model adds one" in out
    assert list(params["experiments"]) == ["mine-svm", "mine-bbtor"]


@pytest.mark.slow
def test_a_sheet_in_python_begins_a_workspace_too(exported, tmp_path):
    sheet = sentiquant.audit_sheet(NEW, text="Review", total=40)
    sheet["label"] = sheet["Stars"][:30]
    assert "Rows: 30" in sentiquant.init(tmp_path / "mine", sheet, model=exported)
    params = YAML(typ="safe").load(tmp_path / "mine" / "params.yaml")
    assert params["tasks"]["mine"]["data"]["columns"] == {"text": "Review", "label": "label"}
    assert params["experiments"]["mine-start"]["model"] == "saved"


def test_label_names_what_it_lacks(run):
    posts(50).to_csv("posts.csv", index=False)
    posts(50, seed=1).to_csv("other.csv", index=False)
    run("audit posts.csv --total 9 -o sheet.csv")
    for options, message in {
        "sheet.csv": "Say which labels to choose from",
        "posts.csv": "no column is named 'audit_id'",
        "sheet.csv LLM --file other.csv": "drawn from another file",
        "sheet.csv LLM --file posts.csv --by nothing": "no column is named 'nothing'",
        "sheet.csv LLM --file posts.csv --width 3": "--width is a number",
        "sheet.csv LLM --aspect nothing": "Correct --aspect",
        "sheet.csv LLM --host=": "--host is a name or an address of this machine",
    }.items():
        assert message in run(f"label {options} --port {workspaces.free_port()}", fails=True)[1]


@pytest.mark.parametrize(("found", "opened"), [("127.0.1.1", "laptop"), ("10.1.2.3", "10.1.2.3")])
def test_every_address_is_announced_as_one_that_others_can_open(monkeypatch, found, opened):
    monkeypatch.setattr("socket.gethostname", lambda: "laptop")
    monkeypatch.setattr("socket.gethostbyname", {"laptop": found}.get)
    assert (name_to_open("0.0.0.0"), name_to_open("localhost")) == (opened, "localhost")
