"""Rows as a sample, with weights and respondents, against statsmodels and hand-worked values."""

import io
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import sentiquant
from sentiquant.files import reading
from tests.workspaces import reviews

FIGURES, DESIGN = ["mean", "low", "high"], {"weight": "weight", "respondent": "person"}
same = partial(pd.testing.assert_frame_equal, rtol=1e-5)


def regression(rows, columns, clusters):
    fit = sm.WLS(rows["stars"], columns, rows["weight"]).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}
    )
    # statsmodels also allows for the number of columns, and survey packages don't.
    return fit.params, fit.bse * np.sqrt(fit.df_resid / (len(rows) - 1))


def test_three_ratings_of_five_are_not_certain_unless_they_are_all_that_matters(stars):
    rows = pd.DataFrame({"stars": [5, 5, 5]})
    t = stats.t.ppf(0.95, 2)
    assert stars.quantify(rows, measure="mean")[FIGURES].iloc[0].tolist() == pytest.approx(
        [5, 1 + 4 * 2 / (2 + t**2), 5]
    )
    assert stars.quantify(rows, measure="mean", census=True)[FIGURES].iloc[0].tolist() == [5, 5, 5]
    assert stars.quantify(rows[:1], measure="mean")["low"].item() == pytest.approx(1)


@pytest.mark.parametrize("fives", [0, 3, 150, 300])
def test_a_share_has_about_wilsons_interval(stars, fives):
    found = stars.quantify(pd.DataFrame({"stars": [5] * fives + [1] * (300 - fives)})).iloc[-1]
    wilson = proportion_confint(fives, 300, alpha=0.1, method="wilson")
    assert found[["low", "high"]].tolist() == pytest.approx(wilson, abs=3e-4)


@pytest.mark.parametrize("respondent", [None, "person"])
def test_weighted_means_and_their_errors_are_those_of_statsmodels(stars, survey, respondent):
    found = stars.quantify(survey, "shop", measure="mean", weight="weight", respondent=respondent)
    clusters = survey[respondent] if respondent else survey.index
    means, errors = regression(survey, pd.get_dummies(survey["shop"], dtype=float), clusters)
    np.testing.assert_allclose(found["mean"], means)
    np.testing.assert_allclose(found["standard_error"], errors, rtol=1e-5)
    assert ((found["high"] - found["low"]) / 2 / errors.to_numpy()).between(1.6, 2.1).all()


def test_effective_rows_are_kishs_with_a_respondent_as_one(stars):
    rows = pd.DataFrame({"stars": [1, 2, 5, 5], "w": [1, 1, 2, 4], "who": ["a", "A ", "", "N/A"]})
    weighted = stars.quantify(rows, weight="w")
    assert weighted["share"].tolist() == [1 / 8, 1 / 8, 0, 0, 6 / 8]
    assert weighted[["rows", "effective_rows"]].iloc[0].tolist() == pytest.approx([4, 64 / 22])
    both = stars.quantify(rows, weight="w", respondent="who")
    assert both["effective_rows"][0] == pytest.approx(64 / (4 + 4 + 16))
    assert stars.quantify(rows[:2], respondent="who")["standard_error"].isna().all()


@pytest.mark.skipif("SENTIQUANT_ORACLES" not in os.environ, reason="needs R's samples of schools")
@pytest.mark.parametrize(
    ("name", "options", "means", "errors"),
    [
        ("apistrat", {}, [662.287], [9.585]),
        ("apiclus1", {"respondent": "dnum"}, [644.169], [23.779]),
        (
            "apiclus1",
            {"respondent": "dnum", "by": "stype"},
            [648.868, 618.571, 631.440],
            [22.587, 38.403, 31.927],
        ),
    ],
)
def test_the_schools_of_rs_survey_package(name, options, means, errors):
    rows = pd.read_csv(Path(os.environ["SENTIQUANT_ORACLES"], f"{name}.csv"))
    found = sentiquant.load(label="api00", scale="200..1000").quantify(rows, weight="pw", **options)
    assert found["mean"].round(3).tolist() == means
    assert found["standard_error"].round(3).tolist() == errors


def test_repeating_each_respondents_row_adds_no_evidence(stars, survey):
    once = survey.assign(person=survey.index)
    thrice = pd.concat([once] * 3)
    same(*(stars.quantify(each, "shop", **DESIGN).drop(columns="rows") for each in (once, thrice)))


def test_the_same_people_on_both_sides_give_a_paired_comparison(stars):
    rng = np.random.default_rng(1)
    before = rng.integers(1, 5, 400)
    after = before + (rng.random(400) < 0.1)
    rows = pd.DataFrame({"stars": [*before, *after], "person": [*range(400)] * 2})
    rows["on"] = np.repeat(["2025-01-01", "2025-02-01"], 400)
    options = {"date": "on", "split_at": "2025-02-01", "measure": "mean"}
    paired = stars.compare(rows, respondent="person", **options).iloc[0]
    peer = stats.ttest_rel(before, after).confidence_interval(0.9)
    assert paired[["low", "high"]].tolist() == pytest.approx(peer, abs=0.005)
    assert not stars.compare(rows, **options)["differs"].item()
    assert stars.quantify(rows, respondent="person", **options)["change"].tolist() == ["", "up"]
    assert stars.quantify(rows, **options)["change"].tolist() == ["", ""]


def test_a_gap_can_vanish_under_weights_and_is_exact_in_a_census(stars):
    rows = pd.DataFrame(
        {"sex": [*"mmff"], "stars": [5, 1, 5, 1], "weight": [3.0, 1, 1, 1]},
    ).loc[[0] * 100 + [1] * 300 + [2] * 200 + [3] * 200]
    assert stars.compare(rows, "sex")["differs"].item()
    weighted = stars.compare(rows, "sex", weight="weight").iloc[0]
    assert weighted["difference"] == pytest.approx(0) and not weighted["differs"]
    exact = stars.compare(rows, "sex", census=True).iloc[0]
    assert exact[["difference", "low", "high"]].tolist() == pytest.approx([0.5] * 3)


def scorers(survey, exported):
    llm = sentiquant.load(predicted="llm", scale=[1, 2, 3, 4, 5])
    sheet = llm.audit(survey, "shop", total=90)
    audit = {"audit": sheet.assign(label=sheet["stars"])}
    return [
        (sentiquant.load(label="stars"), {}),
        (llm, {}),
        (llm, audit),
        (llm, audit | {"sample": 50}),
        (sentiquant.load(exported), {}),
    ]


@pytest.mark.filterwarnings("ignore:.*uncorrected")
def test_the_weights_unit_changes_no_figure_of_any_scorer(survey, exported):
    options = {"date": "on", "every": "month", "respondent": "person"}
    survey["Review"] = reviews(len(survey), seed=2)["Review"].array
    for model, own in scorers(survey, exported):

        def figures(weights, model=model, own=own):
            return model.quantify(survey.assign(w=weights), "shop", weight="w", **own, **options)

        same(figures(survey["weight"]), figures(survey["weight"] * 1e-5))
        same(figures(2500), model.quantify(survey, "shop", **own, **options))
        assert not np.allclose(figures(survey["weight"])["share"], figures(1)["share"], atol=1e-6)


def test_a_weight_of_zero_leaves_the_row_out(stars, survey):
    survey.loc[survey["shop"] == "C", "weight"] = 0
    survey.loc[:50, "weight"] = 0
    found = stars.quantify(survey, "shop", **DESIGN)
    same(found, stars.quantify(survey[survey["weight"] > 0], "shop", **DESIGN))


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ("", "it has no weight"),
        ("-2", "'-2' is not a weight"),
        ("heavy", "'heavy' is not a weight"),
        ("inf", "'inf' is not a weight"),
        ("1e300", "'1e300' is not a weight"),
        ("1,234", "the comma in '1,234' could mark decimals or thousands"),
    ],
)
@pytest.mark.parametrize("command", [["quantify", "--label=stars"], ["audit", "--total=2"]])
def test_a_bad_weight_is_refused_with_its_row(cli, command, cell, problem):
    Path("in.csv").write_text(f'text,stars,w\nfine,5,2\nbad,1,"{cell}"\nok,3,1\n')
    code, out, error = cli(command[0], "in.csv", *command[1:], "--weight=w")
    assert (code, out) == (1, "") and f"column 'w', row 3: {problem}" in error


def test_a_row_that_does_not_count_needs_no_weight(stars):
    rows = pd.DataFrame({"stars": [5, None, 1, 2], "w": [1, None, 3, None], "done": [*"yyyn"]})
    assert stars.quantify(rows, weight="w", where="done=y", measure="mean")["mean"].item() == 2


def test_chunks_and_decimal_commas_change_nothing(cli, stars, survey, monkeypatch):
    monkeypatch.setattr(reading, "read_chunks", partial(reading.read_chunks, chunk_rows=70))
    survey.to_csv("in.csv", index=False, sep=";", decimal=",")
    options = ["--label=stars", "--by=shop", "--measure=net", "--weight=Weight"]
    out = cli("quantify", "in.csv", *options, "--respondent=person")[1]
    same(pd.read_csv(io.StringIO(out)), stars.quantify(survey, "shop", measure="net", **DESIGN))


def test_a_themes_share_and_interval_are_weighted(stars, survey):
    survey["text"] += np.where(survey.index % 3, " on delivery", " on price")
    themes = stars.themes(survey, themes={"Price": ["price"]}, measure="mean", **DESIGN)
    price, own = themes.set_index("theme").loc["Price"], survey[::3]
    assert price["share"] == pytest.approx(own["weight"].sum() / survey["weight"].sum())
    alone = stars.quantify(own, measure="mean", **DESIGN).iloc[0]
    assert price[["mean", "low", "high"]].tolist() == pytest.approx(alone[FIGURES].tolist())


def test_a_frame_of_several_chunks_is_answered_whole():
    rows = pd.DataFrame({"llm": [1, 2, 2] * 20_000}, index=range(60_000, 0, -1))
    model = sentiquant.load(predicted="llm", scale=[1, 2])
    assert model.predict(rows)["prediction"].astype(int).equals(rows["llm"])
