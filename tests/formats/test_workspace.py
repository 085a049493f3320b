"""A workspace and an audit sheet, as an earlier release left them."""

import io
import json
import sys

import pandas as pd
import pytest

from tests.formats.record_workspace import BY_WEEK, RECORDED, unpack
from tests.workspaces import ROOT, repro, shell, state

NEW, SHEET = RECORDED / "new.csv", RECORDED / "sheet.csv"
LOAD = """
import sys, mlflow, pandas
texts = pandas.read_csv(sys.argv[1])[["Review"]].rename(columns={"Review": "text"})
for version in (1, 2):
    model = mlflow.pyfunc.load_model(f"models:/shop/{version}")
    print(model.predict(texts)["prediction"].tolist())
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = unpack(RECORDED, tmp_path)
    monkeypatch.chdir(root)
    return root


def recorded(name):
    return json.loads((RECORDED / name).read_text())


def test_it_lists_its_history_and_its_versions(root, cli):
    history = json.loads(cli("history", "shop", "--json")[1])
    assert history == recorded("history.json")
    assert [event["action"] for event in history] == ["first", "promoted"]
    assert json.loads(cli("models", "--json")[1]) == recorded("models.json")
    assert "svm *" in cli("results")[1]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("rows-1.csv", ["predict", NEW, "--model", "shop/1"]),
        ("rows-2.csv", ["predict", NEW, "--explain"]),
    ],
)
def test_its_versions_give_the_answers_that_they_gave(root, cli, name, command):
    found = pd.read_csv(io.StringIO(cli(*command)[1]))
    before = pd.read_csv(RECORDED / name)
    pd.testing.assert_frame_equal(found.iloc[:, : before.shape[1]], before, atol=1e-6)


def test_its_shares_are_uncorrected_as_its_intervals_were_too_narrow(root, cli):
    found = pd.read_csv(io.StringIO(cli("quantify", NEW, *BY_WEEK)[1]))
    before, counts = pd.read_csv(RECORDED / "shares.csv"), ["Product", "week", "label", "rows"]
    pd.testing.assert_frame_equal(found[counts], before[counts])
    assert set(found["basis"]) == {"uncorrected"}


def test_its_sheet_still_audits(root, cli):
    """The correction has been mended since, so the figures agree only within their intervals."""
    _, out, said = cli("quantify", NEW, "--by", "Product", "--audit", SHEET)
    found, before = pd.read_csv(io.StringIO(out)), pd.read_csv(RECORDED / "audited.csv")
    assert f"an audit of {pd.read_csv(SHEET)['label'].count()} rows" in said
    assert found["share"].between(before["low"], before["high"]).all()
    assert (found["share"] - before["share"]).abs().mean() < 0.02


def test_its_sheet_lasts_as_the_file_grows(root, cli, tmp_path):
    rows = pd.read_csv(NEW)
    added = rows[:5].assign(Id="later", Review=rows["Review"][:5] + " again")
    pd.concat([rows[10:], added]).to_csv(grown := tmp_path / "grown.csv", index=False)
    assert "5 of the 115 rows were not audited" in cli("quantify", grown, "--audit", SHEET)[2]
    drawn = cli("audit", grown, "--total", 50, "--after", SHEET)[1]
    assert pd.read_csv(io.StringIO(drawn))["Id"].tolist() == ["later"] * 5


@pytest.mark.slow
def test_mlflow_loads_both_versions_and_the_first_can_be_champion_again(root, cli):
    assert cli("rollback", "shop")[1] == "Rolled back: shop/1 is champion.\n"
    found = shell(root, sys.executable, "-c", LOAD, NEW).stdout.splitlines()
    expected = [pd.read_csv(RECORDED / f"rows-{n}.csv")["prediction"].tolist() for n in (1, 2)]
    assert list(map(json.loads, found)) == expected


@pytest.mark.slow
@pytest.mark.usefixtures("preloaded")
def test_a_plain_dvc_repro_finishes_and_loses_nothing(root, cli):
    cli("models")
    before = state(root, "shop")
    repro(root)
    after = state(root, "shop")
    assert after["trials"][:3] == before["trials"]
    assert [model for _, model, _ in after["versions"][:2]] == [
        version["model"] for version in recorded("models.json")["shop"]
    ]
    assert "champion" in after["versions"][1][2]
    assert json.loads(cli("history", "shop", "--json")[1]) == recorded("history.json")
    assert repro(root) == set()
    renewed = cli("quantify", NEW, "--model", "shop@challenger")[1]
    assert "held-out" in renewed and "uncorrected" not in renewed

    assert "Wrote dvc.yaml" in cli("upgrade")[1]
    assert repro(root) == {"teach@shop", "prepare@shop"}  # which gives the same rows


def test_upgrade_replaces_a_released_pipeline_and_keeps_an_edited_one(root, cli):
    pipeline, current = root / "dvc.yaml", (ROOT / "dvc.yaml").read_text()
    released = pipeline.read_text()
    assert "`sentiquant upgrade`" in cli("stage", "check")[2]

    pipeline.write_text(f"{released}# mine\n")
    code, _, message = cli("upgrade")
    assert code == 1 and "dvc.yaml.new" in message
    assert pipeline.read_text() == f"{released}# mine\n"
    assert (root / "dvc.yaml.new").read_text() == current

    pipeline.write_text(released, newline="\r\n")
    assert cli("upgrade")[0] == 0 and pipeline.read_text() == current
    assert cli("upgrade")[1] == "dvc.yaml is up to date.\n"
    assert not cli("stage", "check")[2]
