"""What a report or `themes` may say, and what it may quote."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.text.masking import masked
from tests.complaints import complaints, with_more_late_parcels
from tests.reports import opening, report
from tests.workspaces import reviews

PRIVATE = [
    "+44 7700 900123",
    "(555) 867-5309",
    "06.12.34.56.78",
    "07700900123",
    "０９０－１２３４－５６７８",
    "4111 1111 1111 1111",
    "4111-1111-1111-1111",
    "DE89 3704 0044 0532 0130 00",
    "a.reader+shop@mail.example.com",
    "zoë@example.de",
    "reader [at] example.org",
    "@some_customer",
    "u/some-customer",
    "https://example.com/u/123?key=1",
    "www.example.de",
    "bit.ly/3abc",
]


@pytest.mark.parametrize("detail", PRIVATE)
def test_a_private_detail_is_masked_whole(detail):
    assert re.fullmatch(r"Try \[[\w-]+\] today", masked(f"Try {detail} today"))


@pytest.mark.parametrize(
    "text",
    [
        "Order 5141 came on 2024-03-05 at 10:30, or 05.03.2024",
        "It cost $1,299.99 in 2019-2020, and I give it 4/5",
        "Late.Really late, and/or lost. 2 @ 5 each",
    ],
)
def test_dates_prices_and_prose_are_not(text):
    assert masked(text) == text


@pytest.mark.filterwarnings("ignore:These shares are uncorrected")
def test_nothing_that_is_quoted_holds_one():
    frame = complaints(300).assign(llm=lambda rows: rows["stars"].astype(str))
    frame["text"] += np.resize([f" {detail}" for detail in PRIVATE], 300)
    frame.loc[0, "text"] = "courier " * 33 + "call 4111 1111 1111 1111"  # where a quote is cut
    frame.loc[1, "llm"] = "I can't rate a text that gives +44 7700 900123"
    model = sentiquant.load(predicted="llm")
    page = html.unescape(report(model, frame, examples=300)).partition("</style>")[2]
    themes = model.themes(frame)
    for shown in (page, themes.to_csv() + " ".join(themes.attrs["notes"])):
        assert not re.search("4111|900123|5309|reader|example|some.customer|3abc", shown)
        assert "[number]" in shown and "Names and street addresses in running text remain" in shown


@pytest.mark.parametrize("thin", ["first", "last"])
def test_a_thin_period_at_an_end_doesnt_turn_a_trend(stars, thin):
    """Over 21 months the mean falls evenly from 4 to 2."""
    months = pd.date_range("2023-01-01", periods=23, freq="MS")
    rows = [(months[1 + n], 4 if row < 60 - 3 * n else 2) for n in range(21) for row in range(60)]
    rows.append((months[0], 1) if thin == "first" else (months[-1], 5))
    page = report(
        stars, pd.DataFrame(rows, columns=["on", "stars"]), date="on", every="month", measure="mean"
    )
    said = opening(page)
    assert said["Now"].startswith(
        "The mean rating is now 2.00 (October 2024), down from 4.00 (February 2023)."
    )
    assert ("Later months have too few" in said["Now"]) == (thin == "last")
    assert said["Since when"] == "The fall came little by little."


def test_the_fullest_opening_still_says_that_no_audit_was_made(exported):
    frame = reviews(2400, seed=3).sort_values("Stars", kind="stable")
    late = np.random.default_rng(0).random(len(frame)) < frame["Stars"] / 4
    frame["on"] = np.where(late, "2024-02-01", "2024-01-01")
    said = opening(report(sentiquant.load(exported), frame, "Product", date="on", every="month"))
    assert len(said) == 5 and said["How sure"].startswith("No audit was made")


def test_the_extremes_of_many_alike_groups_could_be_chance(stars):
    themes, doubted = {"parcels": ["parcel"], "bills": ["invoice"]}, 0
    for seed in range(30):
        frame = complaints(1200, seed, shops=[f"shop {number}" for number in range(20)])
        notes = stars.themes(frame, "shop", themes=themes, explain=True).attrs["notes"]
        doubted += "could be chance, as these are the extremes of 20 groups" in " ".join(notes)
    assert doubted >= 27


def test_a_real_gap_among_many_groups_is_not_doubted(stars):
    frame = complaints(1200, shops=[f"shop {number}" for number in range(20)])
    frame.loc[frame["shop"] == "shop 3", "stars"] = 1
    parts = stars.themes(frame, "shop", explain=True)
    assert set(parts["a"]) == {"shop 3"} and "could be chance" not in " ".join(parts.attrs["notes"])


def test_ratings_with_no_text_count_in_the_shares_and_in_no_theme(stars):
    written = with_more_late_parcels()
    silent = written.assign(text=np.resize(["", "Did not answer", "<br>"], len(written)), stars=5)
    frame = pd.concat([written, silent, silent.assign(shop="Silent")], ignore_index=True)
    themes = {"parcels": ["parcel", "courier"]}
    found = stars.themes(frame, "shop", themes=themes)
    pd.testing.assert_frame_equal(found, stars.themes(written, "shop", themes=themes))
    assert "leave out the 3,200 rows that have a label and no text" in " ".join(
        found.attrs["notes"]
    )
    assert set(stars.quantify(frame)["rows"]) == {4800}
    assert set(stars.with_themes(silent, themes)["theme"]) == {""}
    assert "Did not answer" not in report(stars, frame, "shop", date="on", every="month")
    assert "Across 1,600 texts" in report(stars, silent, "shop")
    with pytest.raises(sentiquant.InputError, match="No row has a text"):
        stars.themes(silent)
