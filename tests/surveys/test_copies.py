from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant

VIRAL = "Never buying from these people again, what a shambles"


def with_copies(survey, texts, **cells):
    copies = pd.DataFrame({"text": texts, "stars": 1, "llm": 1, "shop": "C", "on": "2025-02-15"})
    return pd.concat([survey.filter(copies.columns), copies.assign(**cells)], ignore_index=True)


def width(table):
    return (table["high"] - table["low"]).item()


@pytest.mark.parametrize(
    "texts",
    [
        [VIRAL] * 201,
        [f"RT @user{n}: {VIRAL.upper()} https://t.co/{n}" for n in range(201)],
        ["@shop never again"] * 201,
        ["二度とこの店では買いません、本当にひどい対応でした"] * 201,
    ],
)
def test_copies_count_in_the_shares_but_make_no_gap_or_change(stars, survey, texts):
    rows = with_copies(survey, texts)
    monthly = stars.quantify(rows, "shop", date="on", every="month", measure="mean")
    assert monthly["mean"].tolist() == pytest.approx(rows.groupby(["shop", "on"])["stars"].mean())
    assert set(monthly["change"]) == {""} and "change" not in monthly.attrs
    assert not stars.compare(rows, "shop")["differs"].any()
    assert any(note.startswith("One text has 200 copies") for note in monthly.attrs["notes"])


@pytest.mark.parametrize("text", ["Bad", "Not good at all, sorry.", ""])
def test_stock_answers_are_independent(stars, survey, text):
    rows = with_copies(survey, [text] * 201)
    found = stars.compare(rows, "shop")
    pd.testing.assert_frame_equal(
        found, stars.compare(rows.drop(columns="text"), "shop"), rtol=1e-5
    )
    assert found["differs"].tolist() == [False, True, True]
    assert not any("copies" in note for note in found.attrs["notes"])


def test_copies_are_one_piece_of_evidence_across_respondents_too(stars, survey):
    rows = with_copies(survey, [VIRAL] * 201).assign(person=range(801))
    found = stars.quantify(rows, measure="mean", respondent="person")
    assert found["effective_rows"].item() == pytest.approx(801**2 / (600 + 201**2))
    assert width(found) == pytest.approx(width(stars.quantify(rows, measure="mean")))


def test_retweets_that_last_for_weeks_make_no_lasting_change(stars):
    """Each week alone has a fifth of copies, which eight weeks together mustn't take for proof."""
    week = np.repeat(np.arange(16), 100)
    is_copy = (week >= 8) & (np.arange(1600) % 100 < 20)
    rows = pd.DataFrame({"stars": np.where(is_copy, 1, [4, 5] * 800)})
    rows["on"] = pd.Timestamp("2025-01-06") + pd.to_timedelta(7 * week, "D")
    options = {"date": "on", "every": "week", "measure": "mean"}
    viral = stars.quantify(rows.assign(text=np.where(is_copy, VIRAL, "")), **options)
    assert set(viral["change"]) == {""}
    assert stars.quantify(rows, **options)["change"][8] == "down"


@pytest.mark.parametrize(
    "text", ["Acme and Zenith", "I compared Acme with Zenith this week, no. {}"]
)
def test_the_mentions_in_one_text_are_one_piece_of_evidence(stars, text):
    rows = pd.DataFrame(
        {"text": map(text.format, range(80)), "stars": [1, 5] * 40, "on": "2025-01-01"}
    )
    stars.quantify(rows, aspects=["Acme", "Zenith"], measure="mean", report="both.html")
    alone = stars.quantify(rows, measure="mean").iloc[0]
    said = Path("both.html").read_text("utf-8")
    assert "160 texts, the mean rating is 3.00" in said
    assert f"likely between {alone.low:.2f} and {alone.high:.2f}" in said


def test_a_file_with_more_texts_than_are_kept_gets_nearly_the_same_errors(stars):
    rng = np.random.default_rng(0)
    post = np.r_[np.arange(270_000), rng.integers(300, size=30_000), [0] * 400]
    rows = pd.DataFrame({"stars": rng.integers(1, 6, 270_000)[post], "post": post, "one": 1})
    texts = rows.assign(text="@shop " + rows["post"].astype(str))
    sketched = stars.quantify(texts, measure="mean", weight="one").iloc[0]
    exact = stars.quantify(rows, measure="mean", respondent="post").iloc[0]
    figures = ["mean", "standard_error", "effective_rows"]
    assert sketched[figures].tolist() == pytest.approx(exact[figures].tolist(), rel=0.02)
    assert sketched["standard_error"] != exact["standard_error"]


@pytest.fixture
def llm():
    return sentiquant.load(predicted="llm", scale=[1, 2, 3, 4, 5])


@pytest.mark.parametrize(
    "size", [{"total": 90}, {"per_group": 30}, {"total": 90, "focus": "overall"}]
)
def test_an_audit_asks_for_a_text_once_and_its_label_holds_for_the_copies(llm, survey, size):
    rows = with_copies(survey, [VIRAL] * 900, llm=5, shop=[*"ABC"] * 300)
    sheet = llm.audit(rows, "shop", **size)
    assert len(sheet) == 90 and sheet["text"].is_unique and VIRAL in set(sheet["text"])
    found = llm.quantify(
        rows, "shop", audit=sheet.assign(label=sheet["stars"]), measure="mean", census=True
    )
    np.testing.assert_allclose(found["mean"], rows.groupby("shop")["stars"].mean(), atol=0.15)
    assert (found["high"] - found["low"]).max() < 0.35
    assert not any("labels stand for" in note for note in found.attrs["notes"])


def test_a_text_is_asked_for_again_toward_another_aspect(llm):
    rows = pd.DataFrame({"text": VIRAL, "llm": 1, "about": [*"aab"]})
    assert sorted(llm.audit(rows, total=3, aspect="about")["about"]) == ["a", "b"]


def test_cant_tell_on_a_much_copied_text_leaves_all_its_copies_open(llm, survey):
    rows = with_copies(survey, [VIRAL] * 600)
    sheet = llm.audit(rows, total=100)
    sheet["label"] = sheet["stars"].astype(str).mask(sheet["text"] == VIRAL, "can't tell")
    assert width(llm.quantify(rows, audit=sheet, measure="1", census=True)) > 0.5
