"""`--model hf:`, and the way from no labels to corrected shares."""

import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from transformers import pipeline

import sentiquant
from sentiquant import InputError
from sentiquant.analysis.scan import forecast
from sentiquant.analysis.scorers.label_map import map_by_names
from sentiquant.cli.next_steps import with_a_model
from sentiquant.scales import ContinuousScale, OrderedScale
from tests.encoders import WORDS, save_classifier, save_encoder
from tests.reports import opening
from tests.workspaces import reviews

TABLE = reviews(240, groups=3).rename(columns={"Review": "text"})
pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")


def by_name(model, texts):
    answers = pipeline("text-classification", model.removeprefix("hf:"), top_k=None)(list(texts))
    return pd.DataFrame([{each["label"]: each["score"] for each in row} for row in answers])


def named(tmp_path, *labels, **settings):
    return "hf:" + save_classifier(tmp_path / "model", TABLE["text"], labels=labels, **settings)


def test_stars_are_ordered_by_name_and_fold_onto_words(stars):
    expected = by_name(stars, TABLE["text"]).sort_index(axis="columns")
    answers = sentiquant.load(stars).predict(TABLE)
    assert list(answers.filter(like="p_")) == [f"p_{label}" for label in expected]
    assert answers.filter(like="p_").to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)
    assert answers["prediction"].tolist() == expected.idxmax(axis=1).tolist()

    one, two, three, four, five = expected.mean()
    shares = sentiquant.load(stars, scale=WORDS).quantify(TABLE)
    assert shares["share"].tolist() == pytest.approx([one + two, three, four + five], abs=1e-5)
    mean = sentiquant.load(stars, scale="1..5").quantify(TABLE)["mean"].item()
    assert mean == pytest.approx(expected.mean() @ np.arange(1, 6), abs=1e-5)


@pytest.mark.parametrize(
    "in_order",
    [["NEG", "NEU", "POS"], ["very_negative", "negative", "positive"], ["Bearish", "Bullish"]],
)
def test_words_are_ordered_by_name(in_order, tmp_path):
    model = named(tmp_path, *in_order[1:], in_order[0])
    ours = sentiquant.load(model).quantify(TABLE)["share"]
    assert ours.tolist() == pytest.approx(by_name(model, TABLE["text"])[in_order].mean(), abs=1e-5)


@pytest.mark.parametrize(
    ("own", "scale", "expected"),
    [
        ("1 2 3 4 5", "bad good", [[1, 0], [1, 0], [0.5, 0.5], [0, 1], [0, 1]]),
        ("1 2 3 4 5", "1 2 3", np.eye(3)[[0, 0, 1, 2, 2]]),
        ("1 2 3", "1 2 3 4 5", np.eye(5)[[0, 2, 4]]),
        ("1 2 3", "positive neutral negative", np.eye(3)[[2, 1, 0]]),
        ("neutral positive", "1 2 3", np.eye(3)[[1, 2]]),
        ("negative positive", "cross calm glad", np.eye(3)[[0, 2]]),
        ("bad good", "terrible bad good excellent", np.eye(4)[[1, 2]]),
    ],
)
def test_folds(own, scale, expected):
    fold = map_by_names(OrderedScale(own.split()), OrderedScale(scale.split()))
    assert fold.tolist() == np.array(expected).tolist()


def test_a_fold_onto_a_range_keeps_neutral_in_the_middle():
    fold = map_by_names(OrderedScale(["neutral", "positive"]), ContinuousScale(0, 10))
    assert (10 * fold[:, 1]).tolist() == [5, 10]


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1", "LABEL_2"], ["0", "1", "2"]])
def test_names_that_tell_nothing_are_never_taken_in_their_order(labels, tmp_path):
    model = named(tmp_path, *labels)
    with pytest.raises(InputError, match="list these very names with --scale"):
        sentiquant.load(model)
    with pytest.raises(InputError, match="don't tell their order"):
        sentiquant.load(model, scale=WORDS).quantify(TABLE)
    told = [labels[2], labels[0], labels[1]]
    shares = sentiquant.load(model, scale=told).quantify(TABLE)["share"]
    assert shares.tolist() == pytest.approx(by_name(model, TABLE["text"])[told].mean(), abs=1e-5)


@pytest.mark.parametrize(
    ("labels", "settings"),
    [(["score"], {}), (["joy", "anger"], {"problem_type": "multi_label_classification"})],
)
def test_a_model_that_chooses_no_label_is_refused(labels, settings, tmp_path):
    with pytest.raises(InputError, match="doesn't choose one label"):
        sentiquant.load(named(tmp_path, *labels, **settings))


def test_mistaken_names_say_what_to_write(stars, exported, tmp_path):
    for model, options, advice in [
        ("hf:" + save_encoder(tmp_path / "plain", ["word"]), {}, "not a trained classifier"),
        (stars.removeprefix("hf:"), {}, "Name it as hf:"),
        ("acme/tiny", {}, "write hf:ORG/NAME"),
        (None, {}, r'sentiquant.load\("off-the-shelf"\)'),
        (exported, {"scale": WORDS}, "answers on no other"),
        (exported, {"precision": "int8"}, "params.yaml"),
        (stars, {"predicted": "llm"}, "only one of"),
    ]:
        with pytest.raises(InputError, match=advice):
            sentiquant.load(model, **options)


def test_a_long_text_is_cut_and_says_so(tmp_path):
    model = sentiquant.load(named(tmp_path, *WORDS, max_position_embeddings=34))
    answers = model.predict(pd.DataFrame({"text": ["great " * 30, "great " * 31, "", "N/A"]}))
    assert answers["status"].tolist() == ["ok", "cut to fit", "blank text", "blank text"]


def test_the_commands_that_it_prints_lead_to_corrected_shares(stars, cli, monkeypatch):
    monkeypatch.setattr("sentiquant.loading.OFF_THE_SHELF", stars.removeprefix("hf:"))
    table = TABLE.rename(columns={"text": "The review"})
    table.drop(columns="Stars").to_csv("my file.csv", index=False)

    def printed(messages):
        return [shlex.split(line)[1:] for line in messages.splitlines() if line.startswith("  ")]

    code, _, messages = cli("quantify", "my file.csv", "--by", "Product", "--report", "out.html")
    assert code == 1
    code, output, messages = cli(*printed(messages)[0])
    shares = pd.read_csv(io.StringIO(output))
    assert set(shares["basis"]) == {"uncorrected"}
    assert (shares["high"] - shares["low"]).eq(1).all()
    page = Path("out.html").read_text()
    assert "are uncorrected" in page and "sentiquant audit" in page and "0–100" not in page

    draw, label, use = printed(messages)
    assert label == ["label", "to_label.xlsx", "--file", "my file.csv"]
    assert cli(*draw)[0] == 0
    sheet = pd.read_excel("to_label.xlsx")
    sheet["label"] = np.take(WORDS, sheet["Id"].map(table.set_index("Id")["Stars"]) - 1)
    sheet.to_excel("to_label.xlsx", index=False)
    shares = pd.read_csv(io.StringIO(cli(*use)[1]))
    true = pd.crosstab(table["Product"], table["Stars"], normalize="index").to_numpy().ravel()
    assert set(shares["basis"]) == {"audit"}
    assert shares["share"].to_numpy() == pytest.approx(true, abs=0.12)
    # The sheet has no labels on themes, so they alone stay uncorrected.
    page = Path("out.html").read_text()
    assert [topic for topic, text in opening(page).items() if "uncorrected" in text] == [
        "About what"
    ]
    assert ", uncorrected</h1>" not in page and "What to fix, uncorrected" in page

    scoring = ["evaluate", "to_label.xlsx", "--text", "The review", "--model", stars, "--json"]
    assert "Pass --scale=negative,neutral,positive" in cli(*scoring)[2]
    scores = json.loads(cli(*scoring, "--scale", ",".join(WORDS))[1])
    ours = sentiquant.load(stars, scale=WORDS).predict(sheet, text="The review")["prediction"]
    assert scores["model"]["accuracy"] == pytest.approx((ours == sheet["label"]).mean())


def test_a_printed_command_holds_no_password(monkeypatch):
    monkeypatch.setattr(
        "sys.argv", ["sentiquant", "predict", "https://ann:secret@example.org/a.csv"]
    )
    assert with_a_model(None, "text") == "sentiquant predict URL --model off-the-shelf"


@pytest.mark.parametrize("texts", [[], ["", "N/A"]])
def test_a_table_with_nothing_to_score_has_no_shares(texts, stars):
    model, frame = sentiquant.load(stars), pd.DataFrame({"text": texts, "shop": texts}, dtype="str")
    assert model.predict(frame)["prediction"].isna().all()
    for by in (None, "shop"):
        assert model.quantify(frame, by, sample=5)["share"].isna().all()


@pytest.mark.filterwarnings("ignore:These names are common words")
def test_each_name_is_sampled_as_a_group(stars):
    shares = sentiquant.load(stars).quantify(TABLE, aspects=["box", "staff"], sample=5)
    mentions = {name: TABLE["text"].str.contains(name).sum() for name in ("box", "staff")}
    assert shares.groupby("aspect")["rows"].first().to_dict() == mentions


def test_a_sheet_needs_no_model_and_no_scale(cli):
    TABLE.to_csv("in.csv", index=False)
    code, output, _ = cli("audit", "in.csv", "--by", "Product", "--total", 30)
    in_python = sentiquant.audit_sheet(TABLE, "Product", total=30)
    assert pd.read_csv(io.StringIO(output))["Id"].tolist() == in_python["Id"].tolist()
    assert code == 0 and len(in_python) == 30


def test_a_long_run_is_announced_with_its_distinct_texts(stars, monkeypatch, capsys):
    def stop(message):
        raise KeyboardInterrupt(message)

    monkeypatch.setattr(forecast, "WORTH_SAYING", 0)
    monkeypatch.setattr("sentiquant.analysis.scan.forecast.say", stop)
    texts = pd.DataFrame({"text": [f"order {row % 20_000}" for row in range(60_000)]})
    with pytest.raises(KeyboardInterrupt, match=r"about (19|20|21),000 texts takes.*--sample 200"):
        sentiquant.load(stars).quantify(texts)


def test_a_bad_date_stops_the_run_before_the_encoder_starts(stars, encoded):
    dated = TABLE.assign(day=["2024-03-01"] * 239 + ["soon"])
    with pytest.raises(InputError, match="'soon' is not a date"):
        sentiquant.load(stars).quantify(dated, date="day", every="week")
    assert not encoded
