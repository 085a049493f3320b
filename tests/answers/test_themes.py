import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import sentiquant
from tests.complaints import SUBJECTS, complaints, with_more_late_parcels

pytestmark = pytest.mark.filterwarnings("ignore:These themes' figures are uncorrected")

OWN = {"Luggage": ["bag", "baggage claim"], "Delays": ["delay", "late", "check-in"]}


def themes_of(stars, texts, themes=OWN):
    return stars.with_themes(pd.DataFrame({"text": texts, "stars": 3}), themes)["theme"].tolist()


def test_found_themes_are_the_subjects_and_not_the_shops(stars):
    frame = pd.concat(
        [
            complaints(400, 1, (5, 1, 1, 1), ["Zentra Mart"]),
            complaints(400, 2, (1, 1, 1, 5), ["Borvik"]),
        ]
    )
    themes = stars.themes(frame, "shop").attrs["themes"]
    assert len(themes) == len(SUBJECTS), "though twelve were allowed"
    assert not any(name in str(themes) for name in ("zentra", "mart", "borvik"))
    found = stars.with_themes(frame, themes)["theme"]
    assert adjusted_mutual_info_score(frame["subject"], found) > 0.95


def test_themes_do_not_depend_on_the_order_of_the_rows_or_on_copies(stars):
    frame = complaints(500)
    shuffled = pd.concat([frame, frame.iloc[[0] * 300]]).sample(frac=1, random_state=0)
    assert stars.themes(frame).attrs["themes"] == stars.themes(shuffled).attrs["themes"]


def test_saved_themes_give_the_same_table_and_rows_can_be_quantified(cli):
    frame = complaints(300)
    frame.loc[0, "text"] = ""
    frame.to_csv("in.csv", index=False)
    command = ["in.csv", "--label=stars", "--by=shop"]
    _, found, _ = cli("themes", *command, "--save", "themes.txt", "--rows", "rows.xlsx")
    assert cli("themes", *command, "--themes", "themes.txt")[1] == found

    rows = pd.read_excel("rows.xlsx")
    names = pd.read_csv(io.StringIO(found))["theme"].unique()
    assert list(rows.columns[:5]) == [*frame.columns, "theme"] and len(rows) == len(frame)
    assert set(rows.columns[5:]) == {f"theme: {name}" for name in names}
    again = cli(
        "quantify", "rows.xlsx", *command[1:], "--by=theme", "--where=theme!=", "--measure=net"
    )[1]
    ours, theirs = (
        pd.read_csv(io.StringIO(text)).set_index(["shop", "theme"]).sort_index()[["net", "rows"]]
        for text in (found, again)
    )
    pd.testing.assert_frame_equal(ours, theirs)
    assert cli("quantify", "rows.xlsx", "--label=stars", "--by=theme", "--report=r.html")[0] == 0


def test_a_phrase_matches_whole_words_in_any_form(stars):
    expected = {
        "My BAGS!": "Luggage",
        "#delayed again": "Delays",
        "at check in": "Delays",
        "a late, late bag at baggage claim": "Luggage",
        "cabbage and a plate": "other",
        "ends with baggage": "other",
        "claim comes next": "other",
        "baggage. Claim it": "other",
        "late bag": "Luggage",  # a tie, and `bag` is the first of its theme
    }
    assert themes_of(stars, list(expected)) == list(expected.values())
    assert themes_of(stars, ["配送很慢", "送配"], {"配送": ["配送"]}) == ["配送", "other"]


def test_shares_and_pulls_are_the_hand_worked_ones(stars):
    texts = ["bag", "bag gone", "late", "late too", "late again", "fine", "fine", "good"]
    frame = pd.DataFrame({"text": texts, "stars": [1, 1, 1, 3, 5, 5, 5, 5]})
    table = stars.themes(frame, themes=OWN)
    assert table["theme"].tolist() == ["Luggage", "Delays", "other"]
    expected = [[2 / 8, -1, 2 / 8 * -9 / 8], [3 / 8, 0, 3 / 8 * -1 / 8], [3 / 8, 1, 3 / 8 * 7 / 8]]
    np.testing.assert_allclose(table[["share", "net", "pull"]], expected, atol=1e-12)
    assert table["texts"].tolist()[::2] == ["bag | bag gone", "fine | good"]


def test_the_parts_of_a_gap_are_the_hand_worked_ones(stars):
    a = [("bag", 1)] * 2 + [("late", 1), ("late", 1)]
    b = [("bag", 1)] + [("late", 5)] * 2 + [("fine", 5)]
    frame = pd.DataFrame((a + b) * 10, columns=["text", "stars"]).assign(shop=list("AAAABBBB") * 10)
    parts = stars.themes(frame, "shop", themes=OWN, pair=("A", "B"))
    # The net scores are -1 and 0.5, whose mean is -0.25.
    expected = {"Delays": [0, 0.5 * -2], "Luggage": [0.25 * -0.75, 0], "other": [-0.25 * 1.25, 0]}
    assert parts["theme"].tolist() == list(expected)
    found = parts[["from_share", "from_sentiment"]]
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-12)
    assert parts["total"].sum() == pytest.approx(-1.5)
    assert "−100 for A, against +50 for B" in " ".join(parts.attrs["notes"])
    assert "not its causes" in " ".join(parts.attrs["notes"])


@pytest.mark.filterwarnings("ignore:These")
@pytest.mark.parametrize(
    ("scorer", "options"),
    [
        ({"label": "stars"}, {}),
        ({"label": "stars", "scale": "1..5"}, {}),
        ({"predicted": "stars"}, {"sample": 250, "combine": "unhappy=1,2"}),
    ],
)
def test_a_theme_that_grew_is_named_first(scorer, options):
    model, frame = sentiquant.load(**scorer), with_more_late_parcels()
    parts = model.themes(frame, date="on", every="month", explain=True, **options)
    first = parts.iloc[0]
    assert (first["a"], first["b"]) == ("2024-03-01 to 2024-04-01", "2024-01-01 to 2024-02-01")
    assert first["theme"].split()[0].strip(",") in SUBJECTS["delivery"]
    assert abs(first["from_share"]) > 5 * abs(first["from_sentiment"])
    assert f"that mention “{first['theme']}” rose" in " ".join(parts.attrs["notes"])


def test_an_audit_with_no_themes_moves_their_sentiment_but_vouches_for_none():
    frame = complaints(1200).assign(llm=lambda rows: (rows["stars"] + 1).clip(upper=5))
    model = sentiquant.load(predicted="llm", scale=[1, 2, 3, 4, 5])
    sheet = model.audit(frame, total=200)
    own = {name: words.split() for name, words in SUBJECTS.items()}
    table = model.themes(
        frame, themes=own, measure="mean", audit=sheet.assign(label=sheet["stars"])
    )
    true = table["theme"].map(frame.groupby("subject")["stars"].mean())
    assert (table["mean"] - true).abs().max() < 0.25
    assert set(table["basis"]) == {"uncorrected"}


@pytest.mark.parametrize(
    "text",
    [
        "Luggage: bag, baggage claim\nDelays: delay, late, check-in",
        "\ufeff# mine\r\n\r\nLuggage = bag; baggage claim;\r\nDelays|delay|late|check-in\r\n",
        'theme,phrases\nLuggage,"bag, baggage claim",\nDelays,delay,late,check-in\n,,,',
        "Luggage\tbag\nDelays\tdelay\tlate\nluggage\tbaggage claim\nDELAYS\tcheck-in",
    ],
)
def test_a_file_of_themes_as_people_write_it(stars, text):
    Path("themes.txt").write_text(text, encoding="utf-8")
    assert stars.themes(complaints(5), themes="themes.txt").attrs["themes"] == OWN


def test_what_finds_nothing_is_said(stars):
    spaced = stars.themes(complaints(50), themes={"Post": "courier parcel van"})
    assert "No text was matched to these themes: “Post”" in " ".join(spaced.attrs["notes"])
    for few in (complaints(5), complaints(60).assign(text=[f"{n}" for n in range(60)])):
        table = stars.themes(few)
        assert table["theme"].tolist() == ["other"] and "too few" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("options", "themes", "message"),
    [
        ("--themes t.txt", "# nothing", "t.txt: it has no themes"),
        ("--themes t.txt", "words,theme\nbag,Luggage", "Swap the two columns"),
        ("--themes t.txt", ": bag", "has no name"),
        ("--themes t.txt", "Other: misc", "t.txt: 'other' is for the texts that fit no theme"),
        ("--themes t.txt --save t.txt", "a: b", "would be overwritten"),
        ("--themes gone.txt", "", "no such file"),
        ("--count 0", "", "from 1 to 200"),
        ("--explain", "", "Name what to compare"),
        ("--explain --by shop --where shop=Borvik", "", "needs two groups"),
        ("--rows in.csv", "", "would be overwritten"),
    ],
)
def test_mistakes_are_named(cli, options, themes, message):
    complaints(40).to_csv("in.csv", index=False)
    Path("t.txt").write_text(themes)
    code, output, messages = cli("themes", "in.csv", "--label=stars", *options.split())
    assert (code, output) == (1, "") and message in messages


def test_without_the_extra_ngrams_find_them(stars, monkeypatch):
    monkeypatch.delenv("SENTIQUANT_THEME_ENCODER")
    monkeypatch.setitem(sys.modules, "transformers", None)
    table = stars.themes(complaints(200))
    assert "by their phrases alone, as the extra `encoders`" in " ".join(table.attrs["notes"])
    assert len(table) >= len(SUBJECTS)


@pytest.mark.slow
def test_sentence_vectors_join_words_that_never_meet(stars, monkeypatch, score_cache):
    monkeypatch.delenv("SENTIQUANT_THEME_ENCODER")
    words = {"bags": ["suitcase", "luggage", "baggage"], "drinks": ["coffee", "espresso", "latte"]}
    frame = pd.DataFrame(
        {"text": f"my {word} {number}", "stars": 3}
        for own in words.values()
        for word in own
        for number in range(15)
    )
    themes = stars.themes(frame, count=2).attrs["themes"]
    assert sorted(map(sorted, themes.values())) == sorted(map(sorted, words.values()))
    assert stars.themes(frame, count=2).attrs["themes"] == themes, "from the cache"


@pytest.mark.parametrize("start", range(4))
def test_two_stock_answers_are_two_themes(stars, start):
    """Their phrases are two points, which leaves most of k-means's clusters empty."""
    texts = [f"{('red kettle lid leaks', 'blue toaster slot jams')[n % 2]} {n}" for n in range(200)]
    frame = pd.DataFrame({"text": texts[20 * start :], "stars": 3})
    assert stars.themes(frame)["share"].tolist() == [0.5, 0.5]


def test_another_languages_stop_words_are_no_theme(stars):
    texts = ["die Lieferung und der Bote", "das Essen oder eine Suppe", "nicht mit dem Preis"]
    frame = pd.DataFrame({"text": [f"{texts[n % 3]} {n}" for n in range(90)], "stars": 3})
    found = {word for own in stars.themes(frame).attrs["themes"].values() for word in own}
    assert found == {"lieferung", "bote", "essen", "suppe", "preis"}
