"""`--predicted` and `--label`."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError
from tests.encoders import WORDS

REFUSAL = "I can't help with <b>that</b>."
pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")


def shares_of(cells, **options):
    frame = pd.DataFrame(cells if isinstance(cells, dict) else {"llm": cells})
    role = {} if "label" in options else {"predicted": "llm"}
    return sentiquant.load(**role, **options).quantify(frame)


def test_cells_that_are_no_label_are_counted_and_shown(cli):
    cells = ["Positive", "**negative**", ' "positive". ', "NEUTRAL", REFUSAL, REFUSAL, "", "mixed"]
    table = pd.DataFrame({"text": "some words", "llm": [*cells, "positive"], "shop": "a"})
    table.loc[8, "text"] = ""
    table.to_csv("in.csv", index=False)
    _, output, messages = cli("quantify", "in.csv", "--predicted", "LLM", "--report", "out.html")
    shares = pd.read_csv(io.StringIO(output))
    assert shares["label"].tolist() == list(WORDS)
    assert shares["share"].tolist() == [0.25, 0.25, 0.5]
    assert shares.loc[0, ["rows", "blank", "no_label", "basis"]].tolist() == [
        4,
        1,
        4,
        "uncorrected",
    ]
    assert f"2 {REFUSAL!r}, 1 empty, 1 'mixed'" in messages
    assert "help with &lt;b&gt;that" in Path("out.html").read_text()


@pytest.mark.parametrize(
    ("cells", "scale", "expected"),
    [
        (["1", "2", "3", "4", "5", "429 - Too many requests"], None, [0.2] * 5),
        (["1", "2", "5", "7"], "1,2,3,4,5", [1 / 3, 1 / 3, 0, 0, 1 / 3]),
        (["1", "2", "3", "4", "5"], WORDS, [0.4, 0.2, 0.4]),
        (["very positive", "positive", "neutral", "negative"], WORDS, [0.25, 0.25, 0.5]),
        (["positive", "positive"], WORDS, [0, 0, 1]),
        (["glad", "cross", "glad", "no idea"], "cross,glad", [1 / 3, 2 / 3]),
    ],
)
def test_a_columns_own_scale(cells, scale, expected):
    assert shares_of(cells, scale=scale)["share"].tolist() == pytest.approx(expected)


def test_scores_on_a_range_keep_their_mean():
    scores = np.random.default_rng(0).uniform(-1, 1, 5000)
    assert shares_of(scores)["mean"].item() == pytest.approx(scores.mean())
    assert shares_of(scores, scale="-2..2")["mean"].item() == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    ("cells", "scale", "problem"),
    [
        (["glad", "cross", "glad", "good", "bad"], None, "don't tell a scale: 'glad'"),
        (["glad", "cross"], WORDS, "are not on the scale"),
        (["", None], None, "no row has a label"),
    ],
)
def test_a_column_of_something_else_is_refused(cells, scale, problem):
    with pytest.raises(InputError, match=problem):
        shares_of(cells, scale=scale)


def test_probabilities_are_used_if_they_are_whole_and_the_columns_own():
    given = {
        "llm": ["positive", "negative", "positive", REFUSAL],
        "P_Positive": ["0,9", "40%", "", "0.5"],
        "p_negative": ["0,1", "60%", "", "0.5"],
        "p_value": ["a", "b", "c", "d"],
    }
    assert shares_of(given)["share"].tolist() == pytest.approx([0.7 / 3, 2.3 / 3])
    of_another_model = given | {"prediction": "positive", "status": "ok"}
    assert shares_of(of_another_model)["share"].tolist() == pytest.approx([1 / 3, 2 / 3])
    partial = shares_of(given, scale=WORDS)
    assert partial["share"].tolist() == pytest.approx([1 / 3, 0, 2 / 3])
    assert "Not using p_negative and P_Positive" in partial.attrs["notes"][0]
    with pytest.raises(InputError, match=r"'p_negative', row 1: '-0.4' is not a probability"):
        shares_of(given | {"p_negative": [0.1, -0.4, 0.2, 0.5]})


def test_a_file_that_predict_wrote_gives_the_models_shares(stars, cli):
    pd.DataFrame({"text": ["great box", "dirty room", "plain", ""]}).to_csv("in.csv", index=False)
    cli("predict", "in.csv", "--model", stars, "-o", "out.xlsx")
    direct, replayed = (
        pd.read_csv(io.StringIO(cli("quantify", *source, "--scale", ",".join(WORDS))[1]))["share"]
        for source in (["in.csv", "--model", stars], ["out.xlsx", "--predicted", "prediction"])
    )
    assert replayed.tolist() == pytest.approx(direct.tolist())


def test_the_sheet_hides_the_answers(cli):
    answers = {"LLM": "positive", "P_positive": 0.9, "p_negative": 0.1}
    table = pd.DataFrame({"text": ["a", "b"], "shop": "x", **answers})
    table.to_csv("in.csv", index=False)
    output = cli("audit", "in.csv", "--predicted", "llm", "--total", 2)[1]
    in_python = sentiquant.load(predicted="llm").audit(table, total=2)
    assert output.splitlines()[0].split(",") == list(in_python)
    assert list(in_python) == ["audit_id", "text", "shop", "label"]


def audited(answers, true, **options):
    """The column is added after the sheet was drawn."""
    frame = pd.DataFrame({"text": [f"text {row}" for row in range(len(true))]})
    sheet = sentiquant.audit_sheet(frame, total=150, seed=0)
    sheet["label"] = true[sheet["text"].str[5:].astype(int)]
    model = sentiquant.load(predicted="llm", **options)
    return model.quantify(frame.assign(llm=answers), audit=sheet)


def test_an_audit_learns_what_answers_and_refusals_mean():
    true = np.random.default_rng(1).choice(WORDS, 6000, p=[0.5, 0.2, 0.3])
    garbled = pd.Series(true).map(
        {"negative": REFUSAL, "neutral": "positive", "positive": "neutral"}
    )
    shares = audited(garbled, true, scale=WORDS)
    assert shares["share"].tolist() == pytest.approx([np.mean(true == w) for w in WORDS], abs=0.015)
    assert (shares["high"] - shares["low"]).max() < 0.07  # the labels alone would give 0.13
    assert shares.loc[0, ["rows", "no_label"]].tolist() == [6000, np.sum(true == "negative")]


def test_an_audit_corrects_a_mean():
    true = np.random.default_rng(1).uniform(0, 10, 3000)
    means = audited(np.sqrt(10 * true), true, scale="0..10")  # too kind by 1.7
    assert means["low"].item() < true.mean() < means["high"].item() < true.mean() + 0.5


def test_a_column_is_evaluated_on_the_rows_that_it_answers(cli):
    table = {
        "text": ["a", "b", "c", "d", "e"],
        "label": ["positive", "negative", "", "negative", "positive"],
        "llm": ["positive", REFUSAL, "positive", "positive", "positive"],
    }
    pd.DataFrame(table).to_csv("in.csv", index=False)
    options = ["--predicted", "llm", "--scale", "negative,positive", "--json"]
    scores = json.loads(cli("evaluate", "in.csv", *options)[1])
    assert (scores["rows"], scores["no_label"], scores["no_answer"]) == (3, 1, 1)
    assert scores["model"]["accuracy"] == pytest.approx(2 / 3)


def test_true_labels_are_exact_and_need_no_text(cli):
    table = {"text": "", "Stars": ["5", "4 stars", "", "1", "5", "99"], "shop": list("aaaabb")}
    pd.DataFrame(table).to_csv("in.csv", index=False)
    command = ["quantify", "in.csv", "--label", "Stars", "--by", "shop", "--census"]
    assert "row 7: the label '99'" in cli(*command)[2]
    assert "row 7: the label '99'" in cli(*command, "--scale", "1,2,3,4,5")[2]
    shares = pd.read_csv(io.StringIO(cli(*command, "--missing", 99, "--report", "out.html")[1]))
    assert shares["share"].tolist() == pytest.approx([1 / 3, 0, 0, 1 / 3, 1 / 3, 0, 0, 0, 0, 1])
    assert shares["low"].equals(shares["share"]) and shares["high"].equals(shares["share"])
    assert set(shares["no_label"]) == {1} and set(shares["basis"]) == {"true labels"}

    assert shares_of({"Stars": [1, 5, 5, 3]}, label="Stars", scale="1..5")["mean"].item() == 3.5
    with pytest.raises(InputError, match="middle label has no place"):
        shares_of({"Stars": [1, 3, 5]}, label="Stars", scale="bad,good")


def test_true_labels_show_a_step_and_no_noise():
    rng = np.random.default_rng(0)
    days = np.repeat(pd.date_range("2024-03-01", periods=8), 300)
    good = rng.random(2400) < np.repeat([0.4, 0.6], 1200)
    frame = pd.DataFrame({"day": days, "stars": 1 + good})
    shares = sentiquant.load(label="stars").quantify(frame, date="day", every="day")
    marked = shares[shares["change"] != ""]
    assert marked[["day", "change"]].to_numpy().tolist() == [
        ["2024-03-05", "down"],
        ["2024-03-05", "up"],
    ]
