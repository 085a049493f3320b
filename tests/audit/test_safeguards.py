"""A sheet's labels are neither misread nor overwritten, and its rows are drawn independently."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.files.writing import write_table
from tests.audit.conftest import filled, posts
from tests.workspaces import ROOT, reviews

pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")


@pytest.fixture
def rated():
    """An LLM's stars from 1 to 5, and the truth from 1 to 3, whose net is 0.5."""
    stars = np.tile([1, 2, 3, 4, 4, 4, 5, 5, 5, 5], 60)
    truth = np.take([0, 1, 1, 2, 3, 3], stars)
    return pd.DataFrame({"text": [f"post {n}" for n in range(600)], "llm": stars, "truth": truth})


def net(frame, sheet, scale=None):
    model = sentiquant.load(predicted="llm", scale=scale)
    return model.quantify(frame, audit=sheet, measure="net")["net"].item()


@pytest.mark.parametrize("other", [None, "1,2,3,4,5", "3,2,1", "1..5"])
def test_a_sheet_is_read_on_its_own_scale_alone(rated, other):
    sheet = filled(sentiquant.audit_sheet(rated, total=100, scale="1,2,3"))
    with pytest.raises(InputError, match=r"on the scale 1 < 2 < 3, .* Pass --scale=1,2,3"):
        sentiquant.load(predicted="llm", scale=other).quantify(rated, audit=sheet)
    assert net(rated, sheet, "1,2,3") == pytest.approx(0.5, abs=0.02)


def test_a_sheet_with_no_scale_is_doubted_where_its_labels_stop_short(rated):
    sheet = filled(sentiquant.audit_sheet(rated, total=100))
    with pytest.raises(InputError, match=r"no label is above 3, .* as in --scale 1,2,3"):
        net(rated, sheet)
    assert net(rated, sheet, "1,2,3") == pytest.approx(0.5, abs=0.02)
    assert net(rated, sheet.assign(label=sheet["llm"])) == pytest.approx(0.5, abs=0.02)


def test_a_sheet_that_was_plainly_labelled_on_another_scale_is_read_on_that(rated):
    sheet = filled(sentiquant.audit_sheet(rated, total=100, scale="bad,ok,good"))
    assert net(rated, sheet, "1,2,3") == pytest.approx(0.5, abs=0.02)


def test_no_command_takes_its_rows_as_labelled_on_another_scale(shop, cli):
    sheet = sentiquant.audit_sheet(reviews(60, seed=5), text="Review", total=40, scale="3,2,1")
    sheet.assign(label=4 - sheet["Stars"]).to_csv("sheet.csv", index=False)
    for command in (
        "evaluate sheet.csv",
        "add sheet.csv",
        "init ../other --data sheet.csv --scale 1,2,3",
        "label sheet.csv --scale 1,2,3",
    ):
        code, _, said = cli(*command.split())
        assert code == 1 and "are on the scale 3 < 2 < 1" in said, command


def test_a_released_sheet_keeps_its_scale_in_its_options_and_grows(run):
    shutil.copytree(ROOT / "tests/formats/sheet-3-options", Path(), dirs_exist_ok=True)
    audit = "quantify posts.csv --predicted llm --census --audit sheet.csv"
    assert "are on the scale 1 < 2 < 3" in run(f"{audit} --scale 3,2,1", fails=True)[1]
    pd.testing.assert_frame_equal(run(f"{audit} --scale 1,2,3")[0], pd.read_csv("shares.csv"))

    larger = filled(run("audit posts.csv --scale 1,2,3 --total 30")[0])
    larger.to_csv("larger.csv", index=False)
    both = {*larger["text"], *pd.read_csv("sheet.csv")["text"]}
    assert f"an audit of {len(both)} rows" in run(f"{audit} --audit larger.csv --scale 1,2,3")[1]


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_the_draw_is_independent_of_a_users_own_split(seed):
    file = posts(4000).assign(held_out=np.random.default_rng(seed).random(4000) < 0.2)
    drawn = sentiquant.audit_sheet(file, total=400, seed=seed)
    assert drawn["held_out"].mean() == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("name", ["done.csv", "done.xlsx"])
@pytest.mark.parametrize(
    "command",
    [
        "quantify posts.csv LLM -o",
        "quantify posts.csv LLM --report",
        "compare posts.csv LLM --by shop -o",
        "themes posts.csv LLM --save",
        "themes posts.csv LLM --rows",
        "predict posts.csv LLM -o",
        "audit posts.csv --total 5 -o",
    ],
)
def test_no_output_overwrites_a_labelled_sheet(run, command, name):
    posts(50).to_csv("posts.csv", index=False)
    write_table([filled(sentiquant.audit_sheet(posts(50), total=9))], Path(name))
    assert "holds labels, which would be lost" in run(f"{command} {name}", fails=True)[1]
    assert Sheet.read(Path(name)).labels.ne("").all()


@pytest.mark.parametrize("damage", ["utf-16", "a stray quote"])
def test_nor_one_that_cant_be_read_nor_in_python(tmp_path, model, damage):
    written = filled(sentiquant.audit_sheet(posts(50), total=9)).to_csv(index=False)
    content = written.encode("utf-16") if damage == "utf-16" else f'{written}"a"b,\n'.encode()
    (path := tmp_path / "done.csv").write_bytes(content)
    for write in (
        lambda: model.quantify(posts(50), report=path),
        lambda: model.themes(posts(50), save=path),
    ):
        with pytest.raises(InputError, match="holds labels"):
            write()
    assert path.read_bytes() == content


def test_nor_a_workspaces_training_rows(shop, cli):
    reviews(20).to_csv("new.csv", index=False)
    assert "holds labels" in cli("predict", "new.csv", "-o", "data/train.jsonl")[2]
    assert [cli("predict", "new.csv", "-o", "data/answers.csv")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("quantify -o absent/out.csv", "the folder absent doesn't exist"),
        ("compare --by shop -o out.pdf", "this type of file can't be written"),
        ("themes --save absent/themes.txt", "the folder absent doesn't exist"),
        ("quantify --report out.csv", "End its name in .html"),
        ("predict -o absent/out.csv", "the folder absent doesn't exist"),
    ],
)
def test_outputs_are_checked_before_a_model_is_opened(run, options, problem):
    command, _, further = options.partition(" ")
    said = run(f"{command} posts.csv --model ./no-such-model {further}", fails=True)[1]
    assert problem in said
