"""NPS, before against after, and whether a change is in who writes."""

import datetime as dt
import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sentiquant
from sentiquant import InputError
from tests.reports import opening, report


def test_nps_is_promoters_less_detractors():
    scores = np.repeat([0, 6, 7, 8, 9, 10], [40, 80, 60, 60, 100, 60])
    found = sentiquant.load(label="y").quantify(pd.DataFrame({"y": scores}), measure="NPS")
    margin = 1.645 * np.sqrt((0.4 + 0.3 - 0.1**2) / 400)
    expected = [0.1, 0.1 - margin, 0.1 + margin]
    assert found[["nps", "low", "high"]].iloc[0].tolist() == pytest.approx(expected, abs=0.001)
    no_detractor = pd.DataFrame({"y": [7, 9, 10, 10]})
    assert sentiquant.load(label="y").quantify(no_detractor, measure="nps")["nps"].item() == 0.75


@pytest.mark.parametrize("scale", [None, "0..10", "1,2,3,4,5,6,7", "10,9,8,7,6,5,4,3,2,1,0"])
def test_nps_refuses_other_scales(scale):
    with pytest.raises(InputError, match="nps needs ratings from 0 to 10, with 10 the best"):
        model = sentiquant.load(label="y", scale=scale)
        model.quantify(pd.DataFrame({"y": [1, 2, 5]}), measure="nps")


def tracker(*cells):
    """Each cell is a day, a product, and its numbers of rows with 1 star and with 5."""
    rows = [
        (day, product, stars)
        for day, product, *counts in cells
        for stars in np.repeat([1, 5], counts)
    ]
    frame = pd.DataFrame(rows, columns=["on", "product", "stars"])
    return frame.assign(text=np.where(frame["product"] == "toaster", "it burns", "it boils"))


BEFORE = [("2025-01-31", "kettle", 80, 320), ("2025-01-31", "toaster", 70, 30)]
AFTER = {
    "mix": [("2025-02-01", "kettle", 20, 80), ("2025-02-01", "toaster", 280, 120)],
    "within": [("2025-02-01", "kettle", 160, 240), ("2025-02-01", "toaster", 90, 10)],
    "both": [("2025-02-01", "kettle", 40, 60), ("2025-02-01", "toaster", 360, 40)],
}
SPLIT, MONTHLY = {"date": "on", "split_at": "2025-02-01"}, {"date": "on", "every": "month"}


@pytest.mark.parametrize(
    "day", ["2025-02-01", "1 Feb 2025", dt.date(2025, 2, 1), pd.Timestamp(2025, 2, 1)]
)
def test_the_day_of_a_split_begins_the_second_period(stars, day):
    rows = tracker(*AFTER["within"], ("", "kettle", 1, 0), *BEFORE)
    found = stars.quantify(rows, date="on", split_at=day, measure="net")
    assert found["period"].tolist() == ["", "before", "after"]
    assert found["net"].tolist() == pytest.approx([-1, 0.4, 0])
    assert found["change"].tolist() == ["", "", "down"]


def test_a_split_compares_each_groups_two_sides_and_has_themes_and_a_report(stars):
    rows = tracker(*BEFORE, *AFTER["within"], ("", "kettle", 1, 0), ("2025-03-01", "new", 5, 5))
    pairs = stars.compare(rows, "product", **SPLIT)
    assert pairs[["a", "b"]].to_numpy().tolist() == [
        [f"{name} · before", f"{name} · after"] for name in ("kettle", "toaster")
    ]
    assert pairs["difference"].tolist() == pytest.approx([0.4, 0.4]) and pairs["differs"].all()
    named = stars.compare(rows, pair=["After", "before"], **SPLIT)
    assert named["difference"].item() == pytest.approx(-0.4)
    parts = stars.themes(rows, themes={"Heat": ["burns"]}, explain=True, **SPLIT)
    assert parts[["a", "b"]].iloc[0].tolist() == ["after", "before"]
    assert parts["total"].sum() == pytest.approx(-0.4)
    page = report(stars, rows, "product", **SPLIT)
    assert opening(page)["Now"].startswith(
        "The net score is now 0 (from 1 February 2025 on), down from +40 (before 1 February 2025)."
    )


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"split_at": "01/02/2025"}, "'01/02/2025' is not clearly one day"),
        ({"split_at": "launch"}, "'launch' is not clearly one day"),
        ({"split_at": "2025-02-01 14:30"}, "a day with no time"),
        ({"split_at": "2026-02-01"}, "no date in the column 'on' is on or after 2026-02-01"),
        ({"split_at": "2025-01-31"}, "no date in the column 'on' is before 2025-01-31"),
        ({"split_at": "2025-02-01", "every": "day"}, "only one of --every and --split-at"),
    ],
)
def test_a_doubtful_split_is_refused(stars, options, problem):
    with pytest.raises(InputError, match=problem):
        stars.quantify(tracker(*BEFORE, *AFTER["mix"]), date="on", **options)


@pytest.mark.parametrize("periods", [SPLIT, MONTHLY])
@pytest.mark.parametrize(
    ("cause", "mix", "within"), [("mix", -0.6, 0), ("within", 0, -0.4), ("both", -0.6, -0.4)]
)
def test_a_change_is_split_into_mix_and_opinion(stars, periods, cause, mix, within):
    rows = tracker(*BEFORE, *AFTER[cause])
    found = stars.quantify(rows, "product", measure="net", **periods).attrs["change"]
    assert (found["cause"], found["mix"], found["within"]) == pytest.approx((cause, mix, within))


def test_the_parts_intervals_are_those_of_a_bootstrap(stars):
    rows, rng = tracker(*BEFORE, *AFTER["both"]), np.random.default_rng(0)
    found = stars.quantify(rows, "product", measure="net", **SPLIT).attrs["change"]
    counts = np.array([[cell[2:] for cell in side] for side in (BEFORE, AFTER["both"])])
    drawn = rng.multinomial(500, counts.reshape(2, 4) / 500, (4000, 2)).reshape(-1, 2, 2, 2)
    sizes, nets = drawn.sum(axis=3) / 500, drawn @ [-1, 1] / drawn.sum(axis=3)
    within = np.average(nets[:, 1] - nets[:, 0], axis=1, weights=stats.hmean(sizes, axis=1))
    mix = (sizes * nets).sum(axis=2) @ [-1, 1] - within
    for name, values in {"mix": mix, "within": within}.items():
        ends = [found[f"{name}_low"], found[f"{name}_high"]]
        assert ends == pytest.approx(np.quantile(values, [0.025, 0.975]), abs=0.01)


def test_a_group_that_one_side_hardly_has_leaves_the_others_change_clear(stars):
    newcomer = [("2025-01-31", "grill", 1, 1), ("2025-02-01", "grill", 250, 250)]
    rows = tracker(*BEFORE, *AFTER["within"], *newcomer)
    found = stars.quantify(rows, "product", measure="net", **SPLIT).attrs["change"]
    assert found["within_low"] < -0.4 < found["within_high"] < -0.25
    assert "change" not in stars.quantify(rows, "on", **SPLIT).attrs  # no group is on both sides


@pytest.mark.parametrize(
    ("after", "told"),
    [
        ([(10, 90), (240, 160)], "comes from the mix .* Within the groups, it went the other way"),
        ([(300, 190), (10, 0)], "is a change within the groups, and the mix by product doesn't"),
        ([(210, 140), (140, 10)], "is mostly a change within the groups. Part of it is the mix"),
    ],
)
def test_a_part_that_is_small_or_goes_the_other_way_is_not_the_cause(stars, after, told):
    rows = tracker(
        *BEFORE, ("2025-02-01", "kettle", *after[0]), ("2025-02-01", "toaster", *after[1])
    )
    notes = stars.quantify(rows, "product", measure="net", **MONTHLY).attrs["notes"]
    assert re.search(f"fell .* The fall {told}", " ".join(notes))


def test_no_theme_is_blamed_for_a_change_of_mix(stars):
    rows, own = tracker(*BEFORE, *AFTER["mix"]), {"themes": {"Heat": ["burns"]}}
    said = opening(report(stars, rows, "product", **own, **MONTHLY))
    assert "comes from the mix by product: toaster went from 20% to 80%" in said["Since when"]
    assert "the fall" not in said["About what"]
    page = html.unescape(Path("r.html").read_text("utf-8"))
    assert "mix moves the net score by −60.0 points" in page and "What changed" not in page
    notes = " ".join(stars.themes(rows, "product", **own, **MONTHLY).attrs["notes"])
    assert "No theme is named" in notes and "“Heat”" not in notes


@pytest.mark.parametrize("cause", ["mix", "within"])
def test_an_audited_change_is_split_in_corrected_figures(cause):
    rows = tracker(*BEFORE, *AFTER[cause])
    wrong = np.random.default_rng(0).random(len(rows)) < 0.15
    rows = rows.assign(llm=rows["stars"].mask(wrong, 6 - rows["stars"]))
    llm = sentiquant.load(predicted="llm", scale=[1, 5])
    sheet = llm.audit(rows, "product", total=200)
    audit = sheet.assign(label=sheet["stars"])
    found = llm.quantify(rows, "product", audit=audit, measure="5", **MONTHLY).attrs["change"]
    assert found["cause"] == cause
    assert found[f"{cause}_low"] < {"mix": -0.3, "within": -0.2}[cause] < found[f"{cause}_high"]
