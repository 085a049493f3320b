import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.audit.sheet import Sheet, read_draws
from sentiquant.scales import OrderedScale


@pytest.fixture
def llm():
    return sentiquant.load(predicted="llm", scale=[1, 2])


def posts(groups):
    names = np.repeat(list(groups), list(groups.values()))
    return pd.DataFrame({"text": [f"post {n}" for n in range(len(names))], "by": names, "llm": 1})


def test_unnamed_and_tiny_groups_get_few_labels_but_keep_a_chance(llm):
    rows = posts({"a": 1000, "b": 500, "c": 200, "": 100, "Unknown": 100, "pair": 2})
    sheet = llm.audit(rows, "by", total=320)
    counts = sheet["by"].value_counts()
    assert counts[["a", "b", "c"]].between(99, 101).all()
    assert 19 <= counts[""] + counts["Unknown"] <= 21
    half = llm.audit(posts({"a": 400, **dict.fromkeys(range(100), 2)}), "by", total=150)
    assert (half["by"] == "a").sum() == 100  # every row has a chance of one in four
    assert llm.audit(rows, "by", per_group=5)["by"].value_counts()["Unknown"] == 5
    assert llm.audit(rows, "by", total=100)["text"].tolist() == sheet["text"][:100].tolist()


@pytest.fixture
def heavy_and_misread():
    """A tenth of the rows have half the weight. They are all 2s, which the scorer can't see."""
    rows = posts({"all": 2000})
    return rows.assign(truth=1 + (rows.index % 10 == 0), weight=1 + 8 * (rows.index % 10 == 0))


@pytest.mark.parametrize(
    ("drawn_by", "counted_by", "true"),
    [("weight", "weight", 0.5), (None, "weight", 0.5), ("weight", None, 0.1)],
)
def test_an_audit_is_unbiased_under_weights(llm, heavy_and_misread, drawn_by, counted_by, true):
    found = []
    for seed in range(6):
        sheet = llm.audit(heavy_and_misread, total=400, weight=drawn_by, seed=seed)
        assert (0.3 < (sheet["weight"] > 1).mean() < 0.5) == bool(drawn_by)
        sheet["label"] = sheet["truth"][:300]
        options = {"weight": counted_by, "measure": "2", "census": True}
        found.append(llm.quantify(heavy_and_misread, audit=sheet, **options).iloc[0])
    found = pd.DataFrame(found)
    assert found["2"].mean() == pytest.approx(true, rel=0.08)
    assert ((found["low"] < true) & (true < found["high"])).sum() >= 4


def test_a_fully_labelled_file_has_its_weighted_shares(llm, heavy_and_misread):
    rows = heavy_and_misread[:50].assign(
        weight=lambda rows: rows["weight"].mask(rows.index == 1, 0)
    )
    sheet = llm.audit(rows, total=50, weight="weight")
    assert len(sheet) == 49
    found = llm.quantify(
        rows, audit=sheet.assign(label=sheet["truth"]), weight="weight", census=True
    )
    assert found[["share", "low", "high"]].iloc[1].tolist() == pytest.approx([45 / 89] * 3)


def test_a_sheet_of_format_5_gives_each_label_its_rows():
    """Among 100 rows, a row of the usual weight, one of half, and one with 60 rows of copies."""
    start = "a-0123abcd-{0}00000000000-0123abcd-{0}-3of100-n100-d012345-g0"
    ends = ["", "-m500000", "-m1000000-c60000000"]
    ids = [start.format(n) + end for n, end in enumerate(ends)]
    sheet = Sheet(pd.DataFrame({"audit_id": ids, "label": 1}), "sheet")
    (draw,) = read_draws([sheet], OrderedScale([1, 2]))
    usual, light, copied = draw.rows["weight"]
    assert 1 - 1 / usual == pytest.approx((1 - 1 / light) ** 2)  # their chances of being missed
    assert usual + light / 2 + (copied + 59) == pytest.approx(100)
    assert draw.rows["has_copies"].tolist() == [False, False, True]


def test_advice_says_when_the_rows_are_the_limit(llm):
    rows = posts({"a": 60, "b": 60}).assign(truth=[1, 2] * 60)
    sheet = llm.audit(rows, "by", total=20)
    sheet["label"] = sheet["truth"]
    found = llm.quantify(rows, "by", audit=sheet)
    said = " ".join(found.attrs["notes"])
    assert "hold about nine times in ten" in said
    assert "The rows, and not the labels, are the limit" in said and "would be ±11" in said
    assert found.attrs["labels_needed"] is None
    assert 0 < llm.quantify(rows, "by", audit=sheet, census=True).attrs["labels_needed"] < 100
    in_a_census, in_a_sample = (
        llm.quantify(rows, "by", audit=sheet, width=0.25, census=census).attrs["labels_needed"]
        for census in (True, False)
    )
    assert in_a_census < in_a_sample
