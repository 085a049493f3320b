import io
import json
import shlex
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sentiquant
from sentiquant.files import reading
from tests import workspaces
from tests.workspaces import reviews

FIGURES = ["share", "low", "high"]


@pytest.fixture
def new(tmp_path, monkeypatch):
    """Drifted reviews: half of what reads as three stars now gets two."""
    table = reviews(900, seed=3, groups=6)
    table.loc[(table["Stars"] == 3) & (table.index // 6 % 2 == 0), "Stars"] = 2
    table.loc[table.index % 50 < 3, "Review"] = "très superb"
    table["Product"] = table["Product"].str.replace("product 3-", "00")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "read_chunks", partial(reading.read_chunks, chunk_rows=250))
    table.drop(columns="Stars").to_csv("new.csv", index=False)
    return table


@pytest.fixture
def run(cli, exported):
    def run(command, *options, file="new.csv", fails=False):
        code, out, said = cli(command, file, "--model", exported, "--by", "Product", *options)
        assert code == fails, said
        return pd.read_csv(io.StringIO(out), dtype={"Product": str}) if out else None, said

    return run


@pytest.fixture
def sheet(run, new):
    drawn = run("audit", "--per-group", 25)[0]
    drawn["label"] = drawn["Id"].map(new.set_index("Id")["Stars"])
    drawn.to_csv("sheet.csv", index=False)
    return drawn


@pytest.fixture
def model(exported):
    return sentiquant.load(exported)


def true_shares(table):
    return pd.crosstab(table["Product"], table["Stars"], normalize="index").to_numpy().ravel()


def test_the_sheet_is_a_seeded_sample_with_no_guess(run, new, cli, exported):
    small, large = (run("audit", "--per-group", count)[0] for count in (3, 10))
    assert small.columns.tolist() == ["audit_id", "Id", "Review", "Product", "label"]
    assert small["label"].isna().all() and set(small["Product"].value_counts()) == {3}
    assert large["Id"][:18].tolist() == small["Id"].tolist()
    assert set(run("audit", "--per-group", 3, "--seed", 1)[0]["Id"]) != set(small["Id"])
    assert run("audit", "--total", 20)[0]["Id"].tolist() == large["Id"][:20].tolist()
    cli("predict", "new.csv", "--model", exported, "-o", "guessed.csv")
    assert not run("audit", "--total", 5, file="guessed.csv")[0].filter(regex="^p[r_]").size
    assert "--per-group N or --total N" in run("audit", fails=True)[1]


def test_every_row_is_as_likely_to_be_drawn(model, new):
    drawn = [model.audit(new[:10], total=3, seed=seed)["Id"] for seed in range(150)]
    assert pd.concat(drawn).value_counts().between(25, 65).sum() == 10


def test_an_audit_corrects_drift_and_says_what_it_rests_on(run, new, sheet, model):
    (plain, _), (audited, said) = run("quantify"), run("quantify", "--audit", "sheet.csv")
    true = true_shares(new)
    assert np.abs(audited["share"] - true).mean() < np.abs(plain["share"] - true).mean() / 2
    assert ((audited["low"] <= true) & (true <= audited["high"])).mean() > 0.8
    assert (set(plain["basis"]), set(audited["basis"])) == ({"uncorrected"}, {"audit"})
    right = np.mean(model.predict(sheet)["prediction"] == sheet["label"])
    assert f"accuracy is {right:.1%}" in said and "more labels" in said


def test_a_sheet_survives_a_spreadsheet_and_the_file_a_sort_or_a_save(run, new, sheet, model):
    expected = run("quantify", "--audit", "sheet.csv")[0][FIGURES]
    mangled = pd.concat([sheet, sheet[:2]]).sort_values("Review").rename(columns=str.upper)
    mangled = mangled.assign(PRODUCT=mangled["PRODUCT"].astype(int), LABEL=1.0 * mangled["LABEL"])
    mangled.to_csv("saved.csv", sep=";", decimal=",", encoding="cp1252", index=False)
    mangled.to_excel("saved.xlsx", index=False)
    file = new.drop(columns="Stars")
    file.sample(frac=1, random_state=0).to_csv("sorted.csv", index=False)
    file.drop(columns="Id").to_excel("edited.xlsx", index=False)
    for found in (
        run("quantify", "--audit", "saved.csv")[0],
        run("quantify", "--audit", "saved.xlsx", file="sorted.csv")[0],
        run("quantify", "--audit", "sheet.csv", file="edited.xlsx")[0],
        model.quantify(file, "Product", audit=sheet),
    ):
        np.testing.assert_allclose(found[FIGURES], expected, atol=1e-6)


def test_a_fully_labelled_group_is_exact_beside_unlabelled_ones(model, new):
    sheet = model.audit(new, "Product", per_group=1000)
    sheet["label"] = sheet["Stars"].where(sheet["Product"] == "000")
    shares = model.quantify(new, "Product", audit=sheet, census=True)
    np.testing.assert_allclose(shares[FIGURES][:3].T, [true_shares(new)[:3]] * 3)
    assert (shares["high"] - shares["low"])[3:].min() > 0.05


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.assign(label=""), "no row has a label yet"),
        (lambda s: s.assign(label=s["label"].mask(s.index == 4, 7)), "row 6: the label '7'"),
        (
            lambda s: s.assign(audit_id=s["audit_id"].mask(s.index == 1, "")),
            "row 3: its `audit_id`",
        ),
        (lambda s: pd.concat([s[:1].assign(label=n) for n in (1, 2)]), "row 3: an earlier row"),
        (lambda s: s.drop(columns="audit_id"), "no column is named 'audit_id'"),
    ],
)
def test_a_bad_sheet_is_refused_by_its_row(run, sheet, change, message):
    change(sheet).to_csv("bad.csv", index=False)
    assert message in run("quantify", "--audit", "bad.csv", fails=True)[1]


def test_another_files_sheet_is_refused_and_labels_are_never_overwritten(run, new, sheet):
    reviews(900, seed=4, groups=6).to_csv("other.csv", index=False)
    said = run("quantify", "--audit", "sheet.csv", file="other.csv", fails=True)[1]
    assert "drawn from another file" in said
    assert "would be lost" in run("audit", "--total", 5, "-o", "sheet.csv", fails=True)[1]
    assert pd.read_csv("sheet.csv")["label"].notna().sum() == 150


def test_a_workbook_has_a_drop_down_and_the_files_own_label_is_kept_apart(run, new):
    new.assign(Label="mine").to_csv("new.csv", index=False)
    run("audit", "--total", 30, "-o", "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    title, cells = rule.formula1.split("!")
    assert [cell.value for (cell,) in book[title][cells]] == [1, 2, 3, "can't tell"]
    assert "G2" in rule
    assert [cell.value for cell in book.active[1]][-2:] == ["Label (file)", "label"]
    for row in range(2, 12):
        book.active[f"G{row}"] = book.active[f"D{row}"].value
    book.save("sheet.xlsx")
    assert "an audit of 10 rows" in run("quantify", "--audit", "sheet.xlsx")[1]


@pytest.mark.parametrize("suffix", ["tsv", "jsonl", "parquet"])
def test_a_sheet_can_be_of_any_format(run, new, suffix):
    run("audit", "--total", 5, "-o", f"sheet.{suffix}")
    assert "no row has a label yet" in run("quantify", "--audit", f"sheet.{suffix}", fails=True)[1]


def test_rows_that_the_model_trained_on_are_not_drawn(model, new):
    assert (
        model.audit(pd.concat([reviews(100), new[:7]]), total=50)["Id"].str[0].tolist() == ["3"] * 7
    )
    with pytest.raises(sentiquant.InputError, match="trained on 100 of them"):
        model.audit(reviews(100), total=50)


def test_a_sheet_judges_and_trains_a_model_but_never_both(cli, sheet, shop):
    assert json.loads(cli("evaluate", "../sheet.csv", "--json")[1])["rows"] == 150
    sheet.assign(label=sheet["label"][:100]).to_csv("../part.csv", index=False)
    assert "Rows added: 100" in cli("add", "../part.csv")[1]
    workspaces.run_stages(shop)
    fresh = (~sheet["Review"].isin(sheet["Review"][:100])).sum()
    assert f"on {fresh} rows" in cli("promote", "shop", "--on", "../sheet.csv")[1]
    quantify = partial(cli, "quantify", "../new.csv", "--model", "shop/2", "--audit")
    assert f"an audit of {fresh} rows" in quantify("../sheet.csv")[2]
    assert "trained on all 100" in quantify("../part.csv")[2]


def test_listed_names_are_audited_each(model):
    table = reviews(200, seed=3)
    table["Review"] += np.where(table.index % 2, " acme", " acme and zenith")
    names = {"aspects": ["Acme", "Zenith"]}
    sheet = model.audit(table, per_group=100, **names)
    shares = model.quantify(table, audit=sheet.assign(label=sheet["Stars"]), census=True, **names)
    true = table["Stars"][::2].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(shares[FIGURES][3:].T, [true] * 3)


def test_too_high_a_level_gives_the_whole_scale_and_says_why(run, new):
    reviews(900, seed=4).to_csv("new.csv", index=False)
    shares, said = run("quantify", "--level", 0.99)
    assert (shares["high"] - shares["low"] == 1).all() and "need 99 independent" in said
    assert "such as 0.9" in run("quantify", "--level", 90, fails=True)[1]


def test_figures_are_uncorrected_where_texts_differ_and_only_there(run, cli, new, model, tmp_path):
    reviews(900, seed=4).to_csv("alike.csv", index=False)
    shares, said = run("quantify", file="alike.csv")
    assert set(shares["basis"]) == {"held-out groups"} and "Drift" not in said
    assert "12 held-out groups" in said and "resemble the training texts" in said

    unlike = new.assign(Review=new["Review"].str[:12] + " barang rusak dan pengiriman lama")
    unlike.to_csv("unlike.csv", index=False)
    shares, said = run("quantify", "--report", "r.html", file="unlike.csv")
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "fewer familiar words" in said and "fewer familiar words" in report
    assert set(shares["basis"]) == {"uncorrected"} and (shares["high"] - shares["low"] == 1).all()
    means = model.predict(unlike).groupby("Product")[["p_1", "p_2", "p_3"]].mean()
    assert shares["share"].tolist() == pytest.approx(means.to_numpy().ravel())
    drawing = next(line for line in said.splitlines() if "sentiquant audit" in line)
    assert cli(*shlex.split(drawing)[1:])[0] == 0


def test_a_real_step_is_marked_in_the_table_and_the_report(run, new, tmp_path):
    table = reviews(3000, seed=5, groups=1)
    table["On"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(table.index % 42, "D")
    table[(table["On"] < "2024-01-29") | (table["Stars"] < 3)].to_csv("new.csv", index=False)
    shares = run("quantify", "--date", "On", "--every", "week", "--report", "r.html")[0]
    marked = shares.dropna(subset="change")
    assert set(marked["week"]) == {"2024-01-29"}
    assert marked.set_index("label")["change"][3] == "down"
    assert "The fall came in the week of 29 January 2024." in (tmp_path / "r.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("kept", ["all rows", "labelled rows", "all rows of format 1"])
def test_a_half_filled_sheet_is_weighted_by_its_labels(model, kept):
    """The model can tell nothing from these texts. 1,000 of the 1,400 have three stars."""
    products = ["large"] * 1000 + [f"small {number % 20}" for number in range(400)]
    file = pd.DataFrame({"Review": "the box", "Product": products, "Id": range(1400)})
    sheet = model.audit(file, "Product", per_group=200)
    sheet["label"] = pd.Series(np.where(sheet["Product"] == "large", 3, 1))[:210]
    if kept == "labelled rows":
        sheet = sheet.dropna(subset="label")
    if kept.endswith("format 1"):
        sheet["audit_id"] = sheet["audit_id"].str.replace(r"-g\d+$", "", regex=True)
    assert model.quantify(file, audit=sheet)["share"][2] == pytest.approx(1000 / 1400, abs=0.05)


def test_groups_with_no_label_yet_are_mentioned(model, new):
    sheet = model.audit(new, "Product", per_group=20)
    sheet["label"] = sheet["Stars"].where(sheet["Product"] < "003")
    assert "stand for 50% of the rows" in " ".join(model.quantify(new, audit=sheet).attrs["notes"])


def test_a_trend_is_told_once_and_an_audit_keeps_its_marks(run, new, model, tmp_path):
    table = reviews(1500, seed=5, groups=1)
    week = table.index % 7
    table["On"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * week, "D")
    fading = np.random.default_rng(0).random(len(table)) < week / 6
    table = table[~(fading & (table["Stars"] == 3))]
    table.to_csv("new.csv", index=False)
    sheet = run("audit", "--total", 70)[0]
    sheet.assign(label=sheet["Stars"]).to_csv("sheet.csv", index=False)
    weekly = ["quantify", "--date", "On", "--every", "week", "--report", "r.html"]
    for audit in ([], ["--audit", "sheet.csv"]):
        shares, said = run(*weekly, *audit)
        assert set(shares.query("label == 3")["change"].dropna()) == {"down"}
        assert "could have been missed if it is under about" in said
        report = (tmp_path / "r.html").read_text("utf-8")
        assert "The fall came little by little." in report
