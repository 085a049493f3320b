import io

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError
from tests.workspaces import reviews

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_each_group_and_period_is_sampled_once_however_it_is_spelt(stars, encoded, cli):
    """Over three chunks, in which only the last date shows that days come first."""
    rows = np.arange(45_000)
    table = pd.DataFrame({"text": [f"order {row}" for row in rows]})
    table["shop"] = np.where(rows % 15_000, np.take(["Big", "big ", "Other"], rows % 3), "tiny")
    table["day"] = np.take(["04/03/2024", "05/03/2024", "11/03/2024", "12/03/2024"], rows % 4)
    table.loc[44_999, "day"] = "13/03/2024"
    table.to_csv("in.csv", index=False)
    options = "--by shop --date day --every week --sample 20"
    _, output, messages = cli("quantify", "in.csv", "--model", stars, *options.split())
    assert sum(encoded) == 4 * 20 + 3
    assert "a random sample of 83 was scored, in place of 45,000" in messages
    sizes = pd.read_csv(io.StringIO(output)).groupby("shop")["rows"].sum() // 5
    assert sizes.to_dict() == {"Other": 15_000, "big": 29_997, "tiny": 3}


def test_audited_rows_are_always_scored(stars, encoded, score_cache):
    table = reviews(600, groups=3).drop_duplicates("Review").rename(columns={"Review": "text"})
    sheet = sentiquant.audit_sheet(table, "Product", total=60).eval("label = Stars")
    model = sentiquant.load(stars, scale=[1, 2, 3])
    model.quantify(table, "Product", audit=sheet, sample=5)
    model.predict(sheet)
    assert sum(encoded) == 60 + 3 * 5


def test_a_sample_of_all_the_rows_changes_nothing(exported):
    model, table = sentiquant.load(exported), reviews(300, seed=1, groups=3)
    sheet = model.audit(table, "Product", total=30).eval("label = Stars")
    for audit in (None, sheet):
        whole, sampled = (
            model.quantify(table, "Product", audit=audit, sample=n) for n in (None, 100)
        )
        pd.testing.assert_frame_equal(whole, sampled)


def test_a_reports_total_weighs_each_sample_by_its_group(cli, tmp_path):
    table = {"llm": ["good"] * 900 + ["bad"] * 100, "shop": ["a"] * 900 + ["b"] * 100}
    pd.DataFrame(table).to_csv("in.csv", index=False)
    cli("quantify", "in.csv", "--predicted=llm", "--by=shop", "--sample=7", "--report=out.html")
    total = (tmp_path / "out.html").read_text().split("All rows")[1].split("</tr>")[0]
    assert ">10%<" in total and ">90%<" in total and "1,000" in total


@pytest.mark.parametrize("basis", ["audit", "validation"])
def test_intervals_allow_for_the_sample(basis, exported):
    """The scorers are nearly always right, so almost all the error is the sample's."""
    table = reviews(6000, seed=2, groups=12, noise=0)
    model, sheet = sentiquant.load(exported), None
    if basis == "audit":
        model = sentiquant.load(predicted="Stars")
        sheet = sentiquant.audit_sheet(table, "Product", total=120, text="Review")
        sheet["label"] = sheet["Stars"]
    true = pd.crosstab(table["Product"], table["Stars"], normalize="index").to_numpy().ravel()
    draws = [
        model.quantify(table, "Product", text="Review", audit=sheet, sample=30, seed=seed)
        for seed in range(8)
    ]
    coverage = np.mean([(each["low"] <= true) & (true <= each["high"]) for each in draws])
    assert 0.87 < coverage < (0.97 if basis == "audit" else 1)
    assert not draws[0]["share"].equals(draws[1]["share"])


@pytest.mark.slow
def test_a_sample_marks_no_change_by_chance():
    rng = np.random.default_rng(0)
    days = np.repeat(pd.date_range("2024-03-01", periods=10), 2000)
    table = pd.DataFrame({"day": days, "llm": rng.choice(["bad", "good"], len(days))})
    model = sentiquant.load(predicted="llm")
    marked = [
        (model.quantify(table, date="day", every="day", sample=50, seed=seed)["change"] != "").any()
        for seed in range(10)
    ]
    assert sum(marked) <= 2


@pytest.mark.parametrize("size", [0, -1, 2.5])
def test_a_sample_is_a_count(size, exported):
    with pytest.raises(InputError, match="from 1 up"):
        sentiquant.load(exported).quantify(reviews(9), sample=size)
