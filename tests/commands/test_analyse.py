import io
import json
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import sentiquant
from sentiquant.files import reading
from tests import workspaces
from tests.workspaces import reviews


@pytest.fixture
def run(cli, exported, tmp_path, monkeypatch):
    """Runs a command on a table, three rows a chunk, and returns its output as text cells."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "read_chunks", partial(reading.read_chunks, chunk_rows=3))

    def run(command, table, *options, fails=False):
        pd.DataFrame(table).to_csv("in.csv", index=False)
        code, out, error = cli(command, "in.csv", "--model", exported, *options)
        assert code == fails, error
        if fails or not out or "--json" in options:
            return error if fails else out
        return pd.read_csv(io.StringIO(out), dtype=str, keep_default_na=False)

    return run


@pytest.fixture
def model(exported):
    return sentiquant.load(exported)


def test_predict_keeps_every_row_and_cell(run):
    texts = ["it was awful", "", " ", "", "NA", "really superb\nsaid I", "None"]
    table = pd.DataFrame({"id": ["007", *"123456"], "REVIEW": texts, "status": "mine"})
    out = run("predict", table)
    assert out.columns[3:].tolist() == [
        *("prediction", "p_1", "p_2", "p_3", "sentiquant_status", "prediction_rank")
    ]
    assert out[table.columns].equals(table)
    assert out["sentiquant_status"].tolist() == ["ok", *["blank text"] * 4, "ok", "blank text"]
    assert out["prediction"][[0, 1, 3, 5]].tolist() == ["1", "", "", "3"]
    assert out.loc[0, ["p_1", "p_2", "p_3"]].astype(float).sum() == pytest.approx(1)


@pytest.mark.parametrize("suffix", ["tsv", "xlsx", "jsonl", "parquet"])
def test_each_output_format_holds_the_same_answers(run, tmp_path, suffix):
    table = {"Review": ["", "", "", "awful", "superb"], "n": range(5)}
    run("predict", table, "-o", f"out.{suffix}")
    from sentiquant.files.cells import as_text

    written = reading.read_table(tmp_path / f"out.{suffix}", ["prediction"])
    assert as_text(written["prediction"]).tolist() == ["", "", "", "1", "3"]


def test_explanations_lead_with_the_telling_word(run):
    out = run("predict", {"Review": ["the box was awful today", "my superb room"]}, "--explain")
    assert [words.split(" | ")[0] for words in out["explanation"]] == ["awful", "superb"]


def test_listed_names_make_a_row_each(run, tmp_path):
    (tmp_path / "names.txt").write_text("Acme\nM&S\n")
    table = {"Review": ["m&s and ACME are superb", "nobody is awful", "Acme is awful"]}
    out = run("predict", table, "--aspects", "names.txt")
    assert out[["aspect", "prediction", "status"]].to_numpy().tolist() == [
        ["M&S", "3", "ok"],
        ["Acme", "3", "ok"],
        ["", "", "no listed name"],
        ["Acme", "1", "ok"],
    ]
    shares = run("quantify", table, "--aspects", "names.txt")
    assert shares.groupby("aspect")["rows"].first().to_dict() == {"Acme": "2", "M&S": "1"}


def test_chunks_and_row_order_change_no_share(run, model):
    table = reviews(40, seed=3, groups=3)
    expected = model.quantify(table, "Product")
    found = run("quantify", table.sample(frac=1, random_state=0), "--by", "product")
    assert found.columns.tolist() == [
        "Product",
        "label",
        "share",
        "low",
        "high",
        "rows",
        "blank",
        "basis",
    ]
    np.testing.assert_allclose(found["share"].astype(float), expected["share"], atol=1e-9)
    assert expected.groupby("Product")["share"].sum().tolist() == pytest.approx([1, 1, 1])


def test_shares_are_near_the_truth(model):
    table = reviews(3000, seed=3, groups=3)
    true = pd.crosstab(table["Product"], table["Stars"], normalize="index").to_numpy().ravel()
    assert np.abs(model.quantify(table, "Product")["share"] - true).max() < 0.07


def test_blank_texts_are_counted_apart_and_spellings_are_joined(run):
    table = {"Review": ["superb", "", "superb", "", "superb"], "Shop": ["A", "a ", "A", "B", ""]}
    out = run("quantify", table, "--by", "Shop")
    assert out[out["label"] == "3"][["Shop", "rows", "blank"]].to_numpy().tolist() == [
        ["", "1", "0"],
        ["A", "2", "1"],
        ["B", "0", "1"],
    ]
    assert out["share"][[2, 5]].astype(float).min() > 0.9
    assert out["share"][6:].tolist() == ["", "", ""]


def test_a_late_date_settles_the_order_of_earlier_ones(run):
    dates = ["01/02/2024 10:00", "04/02/2024 23:59", "05/02/2024 00:00", "", "13/02/2024 08:00"]
    table, options = {"Review": "superb", "On": dates}, ["--date", "on", "--every", "week"]
    weeks = run("quantify", table, *options).groupby("week")["rows"].first().to_dict()
    assert weeks == {"": "1", "2024-01-29": "2", "2024-02-05": "1", "2024-02-12": "1"}

    table["On"] = dates[:3]
    assert "row 2: '01/02/2024 10:00'" in run("quantify", table, *options, fails=True)
    months = run("quantify", table, "--date", "On", "--every", "month", "--date-format", "%m/%d/%Y")
    assert sorted(set(months["month"])) == ["2024-01-01", "2024-04-01", "2024-05-01"]


@pytest.mark.parametrize("command", ["predict", "quantify"])
def test_a_failed_run_leaves_the_output_as_it_was(cli, exported, tmp_path, command):
    (tmp_path / "in.csv").write_text("Review,n\n" + "good,1\n" * 25_000 + "a,b,c\n")
    (tmp_path / "out.csv").write_text("mine")
    code, _, error = cli(
        command, tmp_path / "in.csv", "--model", exported, "-o", tmp_path / "out.csv"
    )
    assert (code, (tmp_path / "out.csv").read_text()) == (1, "mine")
    assert "row 25002" in error


def test_the_input_is_never_the_output(run):
    assert "overwritten" in run("predict", {"Review": ["a"]}, "-o", "in.csv", fails=True)


def test_a_file_with_no_rows(run):
    assert run("predict", {"Review": []}).columns[-2] == "status"
    assert run("quantify", {"Review": [], "Shop": []}, "--by", "Shop", "--report", "r.html").empty


def test_evaluate_scores_the_model_beside_the_baseline(run, model):
    table = reviews(60, seed=3)
    scores = json.loads(run("evaluate", table, "--json"))
    assert scores["model"]["accuracy"] == accuracy_score(
        table["Stars"], model.predict(table)["prediction"].astype(int)
    )
    assert scores["model"]["emd"] < scores["baseline"]["emd"]
    assert (scores["rows"], scores["trained_on"]) == (60, 0)
    assert model.evaluate(table).loc["baseline"].to_dict() == pytest.approx(scores["baseline"])
    with pytest.warns(UserWarning, match="trained on 20 of these texts"):
        model.evaluate(reviews(20).drop(columns="Product"))


def test_python_keeps_the_frames_index(model):
    frame = pd.DataFrame({"body": ["awful", None, "superb"]}, index=["x", "x", "y"])
    out = model.predict(frame, text="body")
    assert out.index.tolist() == ["x", "x", "y"]
    assert out["prediction"].fillna(0).tolist() == [1, 0, 3]
    assert frame.columns.tolist() == ["body"]


def test_a_continuous_scale_has_means(tmp_path):
    root = workspaces.make(tmp_path / "shop", scale="1..3")
    workspaces.run_stages(root, last="select")
    model, table = sentiquant.load(root / "outputs/shop/selection/shop/svr"), reviews(90, seed=3)
    means, rows = model.quantify(table, "Product"), model.predict(table, explain=True)
    assert means.columns.tolist() == ["Product", "mean", "low", "high", "rows", "blank", "basis"]
    np.testing.assert_allclose(means["mean"], rows.groupby("Product")["prediction"].mean())
    assert np.abs(rows["prediction"] - table["Stars"]).mean() < 0.45
    true = table.groupby("Product")["Stars"].mean().to_numpy()
    assert ((means["low"] <= true) & (true <= means["high"])).mean() >= 0.75
    (overall,) = model.quantify(table).eval("high - low")
    assert overall < means.eval("high - low").min() < 2

    sheet = model.audit(table, "Product", per_group=8)
    exact = model.quantify(table, "Product", audit=sheet.assign(label=sheet["Stars"]), census=True)
    np.testing.assert_allclose(exact[["mean", "low", "high"]], np.tile(true, (3, 1)).T)


def test_the_champion_is_the_default_and_versions_have_names(cli, shop, monkeypatch):
    (shop / "in.csv").write_text("Review\nsuperb\n")
    monkeypatch.chdir(shop / "data")
    names = [[], *(["--model", name] for name in ["shop", "shop@challenger", "shop/1", shop])]
    assert len({cli("predict", "../in.csv", *name)[:2] for name in names}) == 1
    assert cli("predict", "../in.csv")[0] == 0
    assert (
        "There is no shop/7. There are: shop/1"
        in cli("predict", "../in.csv", "--model", "shop/7")[2]
    )


def test_without_a_champion_it_says_what_to_try(cli, tmp_path, monkeypatch):
    root = workspaces.make(tmp_path / "noise", reviews(120).assign(Stars=[1, 3, *[2] * 118]))
    monkeypatch.chdir(root)
    assert "Run `dvc repro` first" in cli("predict", "../noise.csv")[2]
    workspaces.run_stages(root)
    code, _, error = cli("predict", "../noise.csv")
    assert code == 1
    assert "no model has beaten the baseline" in error and "--model noise@challenger" in error


def test_a_folder_predicts_without_torch_or_mlflow(exported, tmp_path):
    script = (
        "import sys, sentiquant.cli; assert 'pandas' not in sys.modules\n"
        "import pandas; sentiquant.load(sys.argv[1]).predict(pandas.DataFrame({'Review': ['a']}))\n"
        "print({'torch', 'mlflow', 'optuna'} & set(sys.modules))"
    )
    assert workspaces.shell(tmp_path, sys.executable, "-c", script, exported).stdout == "set()\n"


@pytest.mark.filterwarnings("ignore:Drift")
def test_a_group_is_one_however_its_letters_are_encoded(exported):
    table = pd.DataFrame(
        {
            "Review": "great",
            " Product": ["Café", "Café", "Cafe\u0301", "Ｃａｆé"],
        }
    )
    shares = sentiquant.load(exported).quantify(table, by="Product")
    assert set(zip(shares["Product"], shares["rows"], strict=True)) == {("Café", 4)}
