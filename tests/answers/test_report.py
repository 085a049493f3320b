"""What a report's opening says. The files are synthetic, and most have no chance in them."""

import re

import numpy as np
import pandas as pd
import pytest

import sentiquant
from tests import workspaces
from tests.answers.test_theme_figures import COLUMNS, FRAME, WORDS, ByItsWords, flights
from tests.complaints import complaints, with_more_late_parcels
from tests.reports import monthly, opening, rated, report, table_in

MONTHS = {"date": "on", "every": "month"}


def story(stars, nets, count=400):
    """The first two paragraphs, without the net score's definition."""
    said = opening(report(stars, rated(*monthly(nets, count)), **MONTHS))
    return re.sub(r" The net score is the share .*", "", said["Now"]) + " " + said["Since when"]


def test_it_opens_with_the_figure_and_the_ends_of_the_ranking(stars, two_shops):
    page = report(stars, two_shops, "shop", title="Spring <sales>", census=True)
    assert opening(page) == {
        "Overall": "Across 400 texts, the net score is +20. That is 50% “4” or “5” minus 30% “1” "
        "or “2”.",
        "Who": "By shop, A does worst, at −40. B does best, at +80.",
        "How sure": "The figures count the rows' own labels, so nothing in them is estimated.",
    }
    assert "<h1>Spring &lt;sales&gt;</h1>" in page
    assert opening(report(stars, two_shops, "shop"))["How sure"].endswith("between +13 and +27.")
    sad = report(stars, two_shops, "shop", combine="sad=1,2")
    assert "A does worst, at 60%. B does best, at 0%" in sad
    grades = sentiquant.load(label="stars", scale=[5, 4, 3, 2, 1])
    said = opening(report(grades, two_shops, "shop", measure="mean"))
    assert "B does worst, at 4.20" in said["Who"]
    assert said["Overall"].endswith("The scale runs from 5, the worst, to 1, the best.")


@pytest.mark.parametrize(
    ("nets", "told"),
    [
        (
            [40, 40, 40, 0, 0, 0],
            "The net score is now 0 (April to June 2024), down from +40 (January to March 2024). "
            "The fall came in April 2024.",
        ),
        (
            [40, 40, -40, -40, 0, 0],
            "The net score is now 0 (May to June 2024), down from +40 (January to February 2024). "
            "On the way, it fell to a low of −40 (March to April 2024), and then rose. "
            "The fall came in March 2024.",
        ),
        (
            [0, -50, 0, 0, 0, 0],
            "The net score is now 0 (March to June 2024). It started at 0 (January 2024). "
            "On the way, it fell to a low of −50 (February 2024), and then rose. "
            "The fall came in February 2024.",
        ),
        (
            [80, 80, -20, -20, 40, 40, 10, 10],
            "The net score is now +10 (July to August 2024), down from +80 (January to February "
            "2024). On the way, it fell to a low of −20 (March to April 2024), and then rose. "
            "Its latest move was a fall, from +40 (May to June 2024) to +10 (July to August 2024). "
            "The fall came in March 2024.",
        ),
        (
            [50, 45, 40, 35, 30, 25, 20, 15, 10, 5, 0, -5],
            "The net score is now −5 (December 2024), down from +50 (January 2024). "
            "The fall came little by little.",
        ),
    ],
)
def test_it_tells_now_the_start_and_the_main_turn(stars, nets, told):
    assert story(stars, nets) == told


def test_shares_that_dont_add_up_as_written_say_why(stars):
    frame = pd.DataFrame({"stars": np.repeat([1, 3, 5], [96, 210, 694])})
    assert opening(report(stars, frame))["Overall"].endswith(
        "is +60. That is 69% “4” or “5” minus 10% “1” or “2”, before rounding."
    )


def test_a_record_low_after_a_small_rebound_is_the_story_and_a_year_is_a_year(stars):
    nets = dict(zip(range(2014, 2021), [80, 80, 80, 0, 30, -10, -40], strict=True))
    frame = rated(*((f"{year}-06-01", "A", 1000, net) for year, net in nets.items()))
    page = report(stars, frame, date="on", every="year", measure="mean")
    said = opening(page)
    assert said["Now"].startswith(
        "The mean rating is now 2.20 (2020), down from 4.60 (2014 to 2016). That is its lowest yet."
    )
    assert said["Since when"] == "The largest step down came in 2017."
    assert "-01-01" not in page


def test_a_step_is_dated_no_more_closely_than_the_rows_allow(stars):
    cells = monthly([60] * 5 + [-40] * 5)
    del cells[5:7]
    said = opening(report(stars, rated(*cells), **MONTHS))["Since when"]
    assert said == "The fall came between June 2024 and August 2024."
    assert "between May 2024 and June 2024" in story(stars, [60] * 4 + [10] + [-40] * 4, count=40)


@pytest.mark.parametrize(
    ("nets", "counts"),
    [
        ([-84, 16, 16, 16], [12, 400, 400, 400]),
        ([16, 16, 16, -100], [400, 400, 400, 25]),
        ([16, 16, 17, 17], [100_000] * 4),
    ],
)
def test_a_thin_period_or_a_tiny_move_starts_no_sentence(stars, nets, counts):
    frame = rated(*monthly(nets, counts))
    assert set(stars.quantify(frame, measure="net", **MONTHS)["change"]) != {""}
    page = report(stars, frame, **MONTHS)
    assert opening(page)["Since when"].startswith("The net score shows no clear rise or fall")
    levels = re.findall(r'class="level".*?<span>(.*?)<', page.partition("</section>")[0])
    assert min(int(each.replace("−", "-")) for each in levels) >= -10


def test_periods_that_are_all_thin_still_tell_a_story_together(stars):
    assert story(stars, [60] * 10 + [-60] * 10, count=10).startswith(
        "The net score is now −60 (November 2024 to August 2025), down from +60 (January to "
        "October 2024)."
    )


def test_one_groups_change_leads_and_a_shared_one_names_those_that_show_it(stars):
    steady, falling = [20] * 6, [20, 20, 20, -30, -30, -30]
    frame = rated(*monthly(steady), *monthly(steady, shop="B"), *monthly(falling, shop="C"))
    assert opening(report(stars, frame, "shop", **MONTHS))["Since when"] == (
        "For C, the net score fell from +20 (January to March 2024) to −30 (April to June 2024). "
        "The fall came in April 2024."
    )
    small = monthly([20, 20, 20, -10, -10, -10], 30, "C")
    frame = rated(*monthly(falling), *monthly(falling, shop="B"), *small)
    marks = stars.quantify(frame, "shop", measure="net", **MONTHS).query("shop == 'C'")["change"]
    page = report(stars, frame, "shop", **MONTHS)
    assert set(marks) == {""}
    assert opening(page)["Since when"].endswith("The fall is clear for A and B.")
    assert [row[0] for row in table_in(page, "moves")] == ["shop", "A", "B", "C"]


def test_it_says_which_theme_moved_with_the_whole(stars):
    frame = with_more_late_parcels()
    page = report(stars, frame, "shop", measure="mean", **MONTHS)
    said = opening(page)
    assert "The fall is a change within the groups" in said["Since when"]
    assert said["Who"] == "By shop, no group clearly does worst over the whole time."
    late = (frame["subject"] == "delivery").groupby(frame["on"] > "2024-03").mean()
    assert re.match(
        r"With the fall, unhappy texts that mention “[^”]*courier[^”]*” rose from "
        rf"{late[False]:.0%} to {late[True]:.0%} of the texts\. Unhappy",
        said["About what"],
    )
    assert said["About what"].endswith("uncorrected, as nobody has checked the texts' themes.")
    headings = re.findall(r"<h2[^>]*>(.*?)</h2>", page.partition("</main>")[0])
    assert headings[1:] == [
        "By month",
        "What to fix, uncorrected",
        "In their words",
        "How these figures were made",
    ]


def test_no_theme_is_singled_out_where_all_grew_alike(stars):
    def month(day, unhappy):
        texts = np.resize(["late parcel", "wrong invoice", "cold soup"], 900)
        return pd.DataFrame(
            {"on": day, "text": texts, "stars": np.where(np.arange(900) < unhappy, 1, 5)}
        )

    themes = {"Post": ["parcel"], "Bills": ["invoice"], "Food": ["soup"]}
    frame = pd.concat([month("2024-01-01", 300), month("2024-02-01", 600)])
    said = opening(report(stars, frame, themes=themes, **MONTHS))["About what"]
    assert "That doesn't clearly stand out from the other complaints." in said


def test_a_surge_on_one_theme_in_one_group_is_found_though_no_score_moved(stars):
    def cell(day, shop, parcels):
        texts = ["late parcel"] * parcels + ["wrong invoice"] * (60 - parcels) + ["good soup"] * 40
        return pd.DataFrame({"on": day, "shop": shop, "text": texts, "stars": [1] * 60 + [5] * 40})

    frame = pd.concat(
        cell(f"2024-0{month}-01", shop, 45 if shop == "B" and month > 4 else 10)
        for month in range(1, 7)
        for shop in "ABC"
    )
    themes = {"Post": ["parcel"], "Bills": ["invoice"], "Food": ["soup"]}
    assert opening(report(stars, frame, "shop", themes=themes, **MONTHS))["Since when"] == (
        "For B, unhappy texts that mention “Post” rose from 10% of the texts (January to April "
        "2024) to 45% (May to June 2024). Those shares are uncorrected. The net score shows no "
        "clear rise or fall (January to June 2024)."
    )


def test_a_surge_in_every_group_is_not_put_down_to_one(stars):
    def cell(day, shop, parcels, invoices):
        texts = ["late parcel"] * parcels + ["wrong invoice"] * invoices
        texts += ["good soup"] * (300 - len(texts))
        unhappy = np.arange(300) < parcels + invoices
        return pd.DataFrame({"on": day, "shop": shop, "text": texts, "stars": 5 - 4 * unhappy})

    sides = [("2024-01-01", 20, 100), ("2024-02-01", 150, 30)]
    frame = pd.concat(cell(day, shop, *counts) for day, *counts in sides for shop in "AB")
    themes = {"Post": ["parcel"], "Bills": ["invoice"], "Food": ["soup"]}
    said = opening(report(stars, frame, "shop", themes=themes, **MONTHS))
    assert said["Since when"].endswith("The fall is clear for A and B.")
    assert "“Post” rose from 7% to 50% of the texts" in said["About what"]


def test_themes_by_group_are_marked_by_chance_no_more_than_the_level_allows(stars):
    themes, marked = {"Post": ["parcel"], "Bills": ["invoice"], "Food": ["soup"]}, 0
    for seed in range(20):
        frame = complaints(600, seed, shops=[f"shop {number}" for number in range(12)])
        page = report(stars, frame, "shop", themes=themes, examples=0)
        marked += bool(re.search(r'<td class="(up|down)', page))
    assert marked <= 2


def test_a_viral_text_leads_the_opening_and_makes_no_other_claim(stars):
    steady = [rated(*monthly([20] * 6, 100, shop)) for shop in "AB"]
    viral = rated(("2024-06-01", "B", 300, -100)).assign(text="RT @shop never ever again")
    said = opening(report(stars, pd.concat([*steady, viral]), "shop", **MONTHS))
    assert "One text has 299 copies, and makes up 75% of “B · June 2024”." in said["Overall"]
    assert "no clear rise or fall" in said["Since when"] and "no group clearly" in said["Who"]


def test_a_viral_text_hides_no_real_change(stars):
    viral = rated(("2024-07-01", "A", 900, 100)).assign(text="RT @shop best ever")
    frame = pd.concat([rated(*monthly([40] * 4 + [-20] * 6, 200)), viral])
    said = opening(report(stars, frame, **MONTHS))
    assert "now −20 (August to October 2024), down from +40 (January to April 2024)" in said["Now"]
    assert said["Since when"] == "The fall came in May 2024."


@pytest.mark.filterwarnings("ignore:These themes")
@pytest.mark.parametrize("audited", [False, True])
def test_each_number_in_the_opening_equals_its_tables(audited):
    """The tables are those of `quantify` and `themes`, and then the report's own."""
    unhappy = {1: 0.2, 2: 0.2, 3: 0.9, 4: 0.9, 5: 0.5, 6: 0.5}
    truth = pd.concat(
        flights(
            250,
            10 * month + n,
            unhappy=(food, 0.9 if n else 0.1, 0.5),
            on=f"2024-0{month}-01",
            shop=shop,
        )
        for month, food in unhappy.items()
        for n, shop in enumerate("AB")
    ).reset_index(drop=True)
    model, options = sentiquant.load(label="label", scale=WORDS), {}
    rows = truth.drop(columns=COLUMNS)
    if audited:
        model, rows = sentiquant.Model(ByItsWords()), rows.drop(columns="label")
        sheet = model.audit(rows.assign(row=rows.index), "shop", total=300, themes=FRAME)
        labels = {name: sheet["row"].map(truth[name]) for name in ["label", *COLUMNS]}
        rows, options = rows.assign(row=rows.index), {"audit": sheet.assign(**labels)}
    page = report(model, rows, "shop", themes=FRAME, **MONTHS, **options)
    said = opening(page)

    def points(net):
        return f"{100 * net:+.0f}".replace("-", "−")

    by_month = model.quantify(rows, measure="net", **MONTHS, **options)["net"]
    start, low, now = (points(by_month[first : first + 2].mean()) for first in (0, 2, 4))
    assert f"{now} (May to June 2024), down from {start} (January to February 2024)" in said["Now"]
    assert f"a low of {low} (March to April 2024)" in said["Since when"]
    by_shop = model.quantify(rows, "shop", measure="net", **options).set_index("shop")["net"]
    assert re.findall("[−+]\\d+", said["Who"]) == [points(by_shop["B"]), points(by_shop["A"])]
    themes = model.themes(rows, "shop", themes=FRAME, **options)
    crew = themes[themes["theme"] == "Crew"].set_index("shop")["complaint"]
    assert f"for B: {crew['B']:.0%} of its texts, against {crew['A']:.0%}" in said["About what"]

    stages = [re.findall("[−+]\\d+", row[1]) for row in table_in(page, "stages")[1:]]
    assert [each[0] for each in stages] == [start, low, now]
    assert re.findall("[−+]\\d+", said["How sure"]) == stages[-1][1:]
    assert re.findall(r"<strong.*?>(.*?)<", page)[:3] == [start, low, now]
    assert [row[1].split()[-4] for row in table_in(page, "periods")[1:]] == list(
        map(points, by_month)
    )
    food = next(row for row in table_in(page, "theme-changes") if row[0] == "Food")
    before, after = (re.search(r"\d+%", cell)[0] for cell in food[1:3])
    assert f"“Food” rose from {before} to {after} of the texts" in said["About what"]


def test_uncorrected_answers_name_no_best_or_worst(two_shops):
    page = report(sentiquant.load(predicted="stars"), two_shops, "shop")
    said = " ".join(opening(page).values())
    assert "the uncorrected net score is +20" in said and "that order may be wrong" in said
    assert "worst" not in said and "These shares are uncorrected" in page


def test_small_groups_are_told_apart_if_they_can_be_but_not_ranked(stars):
    shops = ["one review"] + ["poor"] * 25 + ["fine"] * 25
    frame = pd.DataFrame({"shop": shops, "stars": [1] + [1] * 22 + [3] * 3 + [5] * 25})
    page = report(stars, frame, "shop")
    assert opening(page)["Who"] == (
        "By shop, no group clearly does worst. poor, at −88, differs from fine, at +100."
    )
    assert [row[0] for row in table_in(page, "ranking")[1:]] == ["poor", "one review", "fine"]


def test_it_says_that_a_model_is_of_synthetic_data_and_names_it_last(shop, exported):
    frame = workspaces.reviews(60, seed=2)
    assert "synthetic" not in report(sentiquant.load(exported), frame)
    workspaces.change(shop, "tasks.shop.data.synthetic", True)
    workspaces.run_stages(shop, last="select")
    page = report(sentiquant.load(shop / "outputs/shop/selection/shop/svm"), frame)
    findings, method = page.split("How these figures were made")
    assert "trained on synthetic data" in findings and "svm" not in findings and "svm" in method


def test_a_report_changes_no_figure(exported):
    model, frame = sentiquant.load(exported), workspaces.reviews(400, seed=2)
    plain, beside = (
        model.quantify(frame, "Product", sample=20, report=to) for to in (None, "r.html")
    )
    pd.testing.assert_frame_equal(plain, beside, check_exact=True)
