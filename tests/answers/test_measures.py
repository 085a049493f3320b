import io

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import sentiquant
from tests.workspaces import reviews


@pytest.mark.parametrize(
    ("asked", "column", "expected"),
    [
        ({"measure": "mean"}, "mean", [2.4, 4.2]),
        ({"measure": "NET"}, "net", [-0.4, 0.8]),
        ({"measure": "5"}, "5", [0.2, 0.4]),
        ({"measure": "unhappy", "combine": "unhappy=1,2"}, "unhappy", [0.6, 0]),
        ({"measure": "low", "combine": {"low": [1, 2]}}, "low (share)", [0.6, 0]),
    ],
)
def test_one_number_is_the_hand_worked_one(stars, two_shops, asked, column, expected):
    table = stars.quantify(two_shops, "shop", census=True, **asked)
    assert list(table.columns[:4]) == ["shop", column, "low", "high"]
    for name in (column, "low", "high"):
        assert table[name].tolist() == pytest.approx(expected)


def test_joined_labels_stand_beside_the_others(cli, two_shops):
    two_shops.to_csv("in.csv", index=False)
    joining = ["--combine", "unhappy = 1, 2 stars", "--combine", "happy=4,5"]
    table = pd.read_csv(io.StringIO(cli("quantify", "in.csv", "--label=stars", *joining)[1]))
    assert table["label"].tolist() == ["unhappy", "3", "happy"]
    assert table["share"].tolist() == pytest.approx([0.3, 0.2, 0.5])


@pytest.mark.parametrize(
    ("scale", "mean", "net"),
    [
        (["bad", "poor", "good", "great"], (1 + 2 + 2 + 4) / 4, -0.5),
        ([0, 5, 20, 100], (0 + 5 + 5 + 100) / 4, -0.5),
        ([4, 3, 2, 1], (4 + 3 + 3 + 1) / 4, -0.5),
    ],
)
def test_words_uneven_numbers_and_grades_that_count_down(scale, mean, net):
    frame = pd.DataFrame({"y": [scale[rank] for rank in (0, 1, 1, 3)]})
    model = sentiquant.load(label="y", scale=scale)
    table = model.quantify(frame, measure="mean")
    assert table["mean"].item() == pytest.approx(mean)
    assert ("from 1 for “bad”" in " ".join(table.attrs["notes"])) == (scale[0] == "bad")
    assert model.quantify(frame, measure="net")["net"].item() == pytest.approx(net)


def test_a_models_measure_agrees_with_its_shares(exported):
    model, frame = sentiquant.load(exported), reviews(600, seed=4)
    sheet = model.audit(frame, "Product", per_group=8)
    sheet["label"] = sheet["Stars"]
    for audit in (None, sheet):
        shares = model.quantify(frame, "Product", audit=audit)
        wide = shares.pivot(index="Product", columns="label", values="share")
        net = model.quantify(frame, "Product", audit=audit, measure="net").set_index("Product")
        np.testing.assert_allclose(net["net"], wide[3] - wide[1])
        assert ((net["low"] < net["net"]) & (net["net"] < net["high"])).all()

        joined = model.quantify(frame, "Product", audit=audit, combine="not best=1,2")
        kept, own = joined[joined["label"] == "3"], shares[shares["label"] == 3]
        np.testing.assert_allclose(kept[["share", "low", "high"]], own[["share", "low", "high"]])


@pytest.mark.filterwarnings("ignore:These shares are uncorrected")
def test_an_uncorrected_measure_could_be_anything(two_shops):
    table = sentiquant.load(predicted="stars").quantify(two_shops, measure="mean")
    assert table[["mean", "low", "high"]].to_numpy().tolist() == [[pytest.approx(3.3), 1, 5]]


def test_each_measure_has_marks_of_its_own(stars):
    """In the third month opinion splits, and in the fifth it falls."""
    months = [[3] * 6 + [1, 5]] * 2 + [[1, 5] * 3 + [3, 3]] * 2 + [[1] * 6 + [3, 3]] * 2
    frame = pd.DataFrame(
        {"on": f"2024-0{month}-01", "stars": each}
        for month, own in enumerate(months, 1)
        for each in own * 40
    )

    def marks(**asked):
        return stars.quantify(frame, date="on", every="month", **asked)["change"].tolist()

    assert marks(measure="net") == marks(measure="mean") == ["", "", "", "", "down", ""]
    assert marks(measure="unhappy", combine="unhappy=1,2") == ["", "", "up", "", "up", ""]
    assert marks(combine=["strong=1,5", "mild=2,3,4"])[::2] == ["", "", "up", "", "", ""]


def test_a_group_column_gives_way_to_the_measure(stars, two_shops):
    frame = two_shops.rename(columns={"shop": "net"})
    assert list(stars.quantify(frame, "net", measure="net").columns[:2]) == ["net (group)", "net"]
    assert stars.quantify(frame, "net").columns[0] == "net"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--measure median", "--measure is mean, net, nps, 1, 2, 3, 4 or 5, not 'median'"),
        ("--combine unhappy", "as in unhappy=1,2"),
        ("--combine unhappy=1,9", "'9' is not a label"),
        ("--combine a=1,2 --combine b=2,3", "“2” can't be in two"),
        ("--combine 3=1,2", "the name '3' is taken"),
        ("--combine net=1,2", "the name 'net' is taken"),
        ("--combine all=1,2,3,4,5", "joins every label"),
        ("--scale 1..5 --measure net", "Its only measure is `mean`"),
        ("--title Mine", "Add --report"),
    ],
)
def test_mistakes_are_named(cli, two_shops, options, message):
    two_shops.to_csv("in.csv", index=False)
    code, output, messages = cli("quantify", "in.csv", "--label=stars", *options.split())
    assert (code, output) == (1, "") and message in messages


def test_excel_shows_percentages_under_a_frozen_header(cli, two_shops):
    two_shops.replace({"shop": {"A": "The shop on the corner"}}).to_csv("in.csv", index=False)
    cli("quantify", "in.csv", "--label=stars", "--by=shop", "-o", "shares.xlsx")
    cli("quantify", "in.csv", "--label=stars", "--by=shop", "--measure=mean", "-o", "mean.xlsx")
    sheet = load_workbook("shares.xlsx").active
    formats = {top.value: cell.number_format for top, cell in zip(sheet[1], sheet[2], strict=True)}
    assert [name for name in formats if "%" in formats[name]] == ["share", "low", "high"]
    assert (sheet.freeze_panes, sheet["C4"].value) == ("A2", pytest.approx(0.2))
    assert sheet.column_dimensions["A"].width > len("The shop on the corner")
    assert load_workbook("mean.xlsx").active["B2"].number_format == "0.00"


def test_measures_allow_for_all_that_nobody_could_tell():
    """Those rows could all be at either end."""
    frame = pd.DataFrame({"text": map(str, range(3000)), "llm": [1, 1, 2, 3, 2] * 600})
    model = sentiquant.load(predicted="llm", scale=[1, 2, 3])
    sheet = model.audit(frame, total=1500)
    is_hard = sheet["text"].astype(int) % 5 == 4
    labels = sheet["text"].astype(int).map(frame["llm"]).astype(str).mask(is_hard, "can't tell")
    for measure, middle in {"net": -0.2, "mean": 1.8}.items():
        found = model.quantify(frame, measure=measure, audit=sheet.assign(label=labels)).iloc[0]
        bounds = [middle - is_hard.mean(), middle + is_hard.mean()]
        assert [found["low"], found["high"]] == pytest.approx(bounds, abs=0.005)
