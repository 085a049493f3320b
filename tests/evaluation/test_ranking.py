"""Several scorers in one evaluation."""

import io
import json
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import sentiquant
from sentiquant import InputError
from sentiquant.analysis.evaluation import speed
from tests.encoders import save_classifier
from tests.workspaces import reviews

STARS = "1,2,3,4,5"


def rated(count, seed=0, **accuracies):
    """Texts with their `label`, and a column that is right so often, and else a guess."""
    rng = np.random.default_rng(seed)
    label = rng.integers(1, 6, count)
    columns = {
        name: np.where(rng.random(count) < right, label, rng.integers(1, 6, count))
        for name, right in accuracies.items()
    }
    texts = [f"What customer number {number} wrote to us" for number in range(count)]
    return pd.DataFrame({"text": texts, "label": label, **columns})


def ranked(frame, *columns, **options):
    found = sentiquant.evaluate(frame, predicted=columns, scale=STARS, **options)
    return found.set_index("scorer"), " ".join(found.attrs["notes"])


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    labels = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]
    folder = tmp_path_factory.mktemp("stars")
    return "hf:" + save_classifier(folder, reviews(200)["Review"], labels=labels)


def test_the_verdict_claims_only_what_is_clear():
    frame = rated(400, poor=0.4, good=0.85, noise=0, static=0)
    frame["twin"] = frame["good"].mask(frame.index < 6, 3)
    table, said = ranked(frame, "poor", "twin", "good")
    assert table["clearly_behind"].to_dict() == {"good": False, "twin": False, "poor": True}
    theirs = cohen_kappa_score(frame["label"], frame["poor"], weights="quadratic")
    assert table["kappa"]["poor"] == pytest.approx(theirs)
    assert "can't tell it from twin" in said and "poor is clearly behind good" in said
    assert "believe" not in said
    assert "believe good" in ranked(frame, "poor", "good")[1]
    assert "Believe none" in ranked(frame, "noise", "static")[1]
    assert "the same label" in ranked(frame[frame["label"] == 5], "poor", "good")[1]
    assert "too few" in ranked(frame[:9], "poor", "good")[1]


def test_the_metric_decides_the_order():
    frame = rated(300, wild=0.5)
    frame["near"] = (frame["label"] + 1).clip(upper=5)
    assert list(ranked(frame, "wild", "near")[0].index) == ["near", "wild"]
    assert list(ranked(frame, "wild", "near", metric="accuracy")[0].index) == ["wild", "near"]
    assert list(ranked(frame, "wild", "near", metric="mae")[0].index) == ["near", "wild"]
    with pytest.raises(InputError, match="--metric is kappa, f1_pn"):
        ranked(frame, "wild", metric="cosine")


def test_a_lean_and_an_overused_label():
    frame = rated(400, fair=0.9)
    frame["kind"] = frame["label"].replace(3, 4)
    table, said = ranked(frame, "fair", "kind")
    threes = (frame["label"] == 3).mean()
    assert table.loc["kind", ["lean", "overused_by"]].tolist() == pytest.approx([threes, threes])
    assert table["overused"].to_dict() == {"kind": 4, "fair": None}
    assert "kind rates too high" in said and "fair rates" not in said


@pytest.mark.parametrize("metric", ["kappa", "accuracy", "mae"])
def test_refusing_the_hard_rows_gains_nothing(metric):
    frame = rated(300, bold=0.6)
    is_wrong = frame["bold"] != frame["label"]
    frame["shy"] = frame["bold"].astype(str).mask(is_wrong, "I can't help with that.")
    table, said = ranked(frame, "bold", "shy", metric=metric)
    assert list(table.index) == ["bold", "shy"]
    assert table["unanswered"].tolist() == [0, is_wrong.sum()]
    assert table["lean"]["shy"] == pytest.approx(0)
    assert f"shy left {is_wrong.sum()} of the rows unanswered" in said
    assert "shy may be behind only because" in said or "can't tell it from shy" in said


def test_no_interval_leaves_its_metrics_range_and_no_answer_has_no_lean():
    frame = rated(40, sure=1, mute=1)
    frame["mute"] = frame["mute"].where(frame.index == 0)
    frame.loc[0, "label"] = np.nan
    frame.loc[20:, "text"] = "A post that very many people shared"
    table, _ = ranked(frame, "sure", "mute")
    assert table[["kappa_high", "accuracy_high"]].max().tolist() == [1, 1]
    assert table[["mae_low", "accuracy_low"]].min().tolist() == [0, 0]
    assert table["lean"].isna().to_dict() == {"sure": False, "mute": True}


def test_a_lone_scorer_saves_no_labels_on_the_rows_that_it_refuses():
    frame = rated(600, sure=1)
    frame["sure"] = frame["sure"].mask(frame.index % 2 == 0)
    with pytest.warns(UserWarning, match="300 rows that got no answer"):
        table, _ = ranked(frame, "sure")
    assert table["kappa"].item() == 1
    assert 0.35 < table["labels_saved"].item() < 0.5


def test_copies_and_aspects_of_a_text_narrow_no_interval():
    frame = rated(100, a=0.8, b=0.7)
    once, _ = ranked(frame, "a", "b")
    short = frame.assign(text=frame.index.map("no. {}".format))
    aspects = pd.concat([short.assign(aspect=name) for name in "wxyz"], ignore_index=True)
    for repeated in (pd.concat([frame] * 4, ignore_index=True), aspects):
        again, _ = ranked(repeated, "a", "b")
        for bound in ("kappa_low", "gap_high"):
            assert again[bound].tolist() == pytest.approx(once[bound].tolist(), abs=0.02)


def test_rows_that_a_model_trained_on_are_set_aside_for_all(exported):
    new = reviews(60, seed=3).eval("llm = Stars")
    old = reviews(20).assign(llm=1)
    alone, mixed = (
        sentiquant.evaluate(frame, model=exported, predicted="llm")
        for frame in (new, pd.concat([old, new]))
    )
    assert "20 rows that a model trained on were set aside" in " ".join(mixed.attrs["notes"])
    pd.testing.assert_frame_equal(*(t.drop(columns="texts_per_second") for t in (alone, mixed)))
    with pytest.raises(InputError, match="trained on every labelled row"):
        sentiquant.evaluate(old, model=exported, predicted="llm")
    with pytest.warns(UserWarning, match="flatters"):
        lone = sentiquant.load(exported).evaluate(pd.concat([old, new]))
    assert lone.attrs["ranking"][0]["kappa"] == pytest.approx(
        alone.set_index("scorer")["kappa"][str(exported)]
    )


def test_scorers_are_put_on_one_scale_or_refused(exported, classifier):
    frame = reviews(60, seed=3).eval("llm = Stars")
    found = sentiquant.evaluate(frame, model=[classifier, exported], precision="float32")
    assert f"{classifier}: Counting" in " ".join(found.attrs["notes"])
    with pytest.raises(InputError, match="--precision is for"):
        sentiquant.evaluate(frame, model=exported, predicted="llm", precision="int8")

    frame = rated(60, stars=0.9)
    frame["words"] = np.where(frame["label"] > 3, "positive", "negative")
    with pytest.raises(InputError, match=r"stars answers on the scale 1 < 2.*words on negative"):
        sentiquant.evaluate(frame, predicted=["stars", "words"])
    with pytest.raises(InputError, match="named twice"):
        sentiquant.evaluate(frame, predicted=["stars", "stars"])


def test_no_column_borrows_the_probabilities_of_another():
    frame = rated(200, a=0.7, b=0.7)
    truth = pd.get_dummies(frame["label"], prefix="p", dtype=float)
    pd.testing.assert_frame_equal(
        ranked(frame.join(truth), "a", "b")[0], ranked(frame, "a", "b")[0]
    )


def test_a_range():
    rng = np.random.default_rng(0)
    label = rng.uniform(-0.7, 0.7, 200)
    frame = rated(200).assign(
        label=label, close=label + rng.uniform(-0.1, 0.1, 200), up=label + 0.3
    )
    table = sentiquant.evaluate(frame, predicted=["up", "close"], scale="-1..1")
    assert table["scorer"].tolist() == ["close", "up"] and table["clearly_behind"][1]
    assert table["lean"][1] == pytest.approx(0.3)
    assert table["labels_saved"].min() > 0.7  # an audit corrects a lean


def test_speed_is_the_models_and_not_the_caches(classifier, score_cache, encoded, monkeypatch):
    monkeypatch.setattr(speed.time, "perf_counter", lambda: sum(encoded) / 8)  # 8 texts a second
    frame = rated(90, llm=0.8)

    def speeds(rows):
        table, said = ranked(pd.concat([rows, rows]), "llm", model=classifier)
        assert np.isnan(table["texts_per_second"]["llm"])
        return table["texts_per_second"][classifier], said

    assert speeds(frame[:50])[0] == pytest.approx(8)
    assert speeds(frame)[0] == pytest.approx(8)
    from_the_cache, said = speeds(frame)
    assert np.isnan(from_the_cache) and "came from the cache" in said
    assert sum(encoded) == 90


@pytest.mark.slow
def test_labels_saved_are_what_a_real_audit_gains():
    frame = rated(4000, llm=0.75, noise=0).assign(blind=3).rename(columns={"label": "truth"})
    table, _ = ranked(frame, "llm", "noise", label="truth")
    variances = {"llm": 0, "blind": 0}
    for seed in range(40):
        sheet = sentiquant.audit_sheet(frame, total=120, seed=seed).eval("label = truth")
        for column in variances:
            scorer = sentiquant.load(predicted=column, scale=STARS)
            shares = scorer.quantify(frame, audit=sheet, census=True)
            variances[column] += ((shares["high"] - shares["low"]) ** 2).mean()
    gained = 1 - variances["llm"] / variances["blind"]
    assert gained - 0.1 < table["labels_saved"]["llm"] < gained + 0.02
    assert table["labels_saved"]["noise"] < 0


def test_an_audit_counts_each_row_for_the_rows_that_it_stands_for():
    frame = rated(1000).rename(columns={"label": "truth"})
    frame["shop"] = np.where(frame.index < 900, "large", "small")
    wrong = frame["truth"] % 5 + 1
    frame["a"] = frame["truth"].where(frame["shop"] == "large", wrong)
    frame["b"] = frame["truth"].where(frame["shop"] == "small", wrong)
    sheet = sentiquant.audit_sheet(frame, "shop", per_group=40, predicted="a").eval("label = truth")
    table, _ = ranked(frame, "b", "a", audit=sheet)
    assert table["accuracy"].to_dict() == pytest.approx({"a": 0.9, "b": 0.1})
    table, _ = ranked(frame, "b", "a", audit=sheet, where="shop=small")
    assert table["accuracy"].to_dict() == pytest.approx({"a": 0, "b": 1})
    lone = sentiquant.load(predicted="a", scale=STARS).evaluate(frame, audit=sheet, group="shop")
    assert lone["accuracy"].item() == pytest.approx(0.9)
    assert "here all count alike" in ranked(sheet, "b")[1]


def test_an_audited_text_counts_for_its_copies():
    frame = rated(400).rename(columns={"label": "truth"}).eval("llm = truth")
    frame.loc[:199, ["text", "truth", "llm"]] = ["A post that very many people shared", 1, 5]
    sheet = sentiquant.audit_sheet(frame, total=60).eval("label = truth")
    assert ranked(frame, "llm", audit=sheet)[0]["accuracy"].item() == pytest.approx(0.5, abs=0.01)


def test_a_sheet_alone_says_what_to_run_and_that_scores_only_its_rows(cli, classifier):
    frame = rated(300, llm=0.8).rename(columns={"label": "truth", "text": "Post"})
    frame.to_csv("all.csv", index=False)
    drawing = ["--text", "Post", "--predicted", "llm", "--scale", STARS, "--total", 50]
    cli("audit", "all.csv", *drawing, "-o", "sheet.csv")
    sheet = pd.read_csv("sheet.csv").eval("label = truth").astype({"label": str})
    sheet.loc[:2, "label"] = ["can't tell", "", ""]
    sheet.to_csv("sheet.csv", index=False)

    code, _, said = cli("evaluate", "sheet.csv", "--predicted", "llm", "--model", classifier)
    assert code == 1
    found = json.loads(cli(*shlex.split(said.splitlines()[-1])[1:], "--json")[1])
    assert (found["rows"], found["no_label"]) == (47, 1)
    audited = frame[frame["Post"].isin(sheet["Post"][3:])]
    by_name = {each["scorer"]: each for each in found["ranking"]}
    assert by_name["llm"]["accuracy"] == pytest.approx((audited["llm"] == audited["truth"]).mean())


def test_a_pipe_gets_every_figure_and_a_terminal_of_80_columns_a_line_a_scorer(cli, monkeypatch):
    names = [f"some-organisation/a-long-model-name-{number}" for number in range(6)]
    rated(200, **dict(zip(names, np.linspace(0, 0.9, 6), strict=True))).to_csv("in.csv")
    command = ["evaluate", "in.csv", *(f"--predicted={name}" for name in names)]
    table = pd.read_csv(io.StringIO(cli(*command)[1]))
    assert table["scorer"].tolist() == names[::-1] and {"emd", "mae_low"} <= set(table)

    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)
    lines = [line for line in cli(*command)[1].splitlines() if line.strip()]
    assert len(lines) == 2 * (2 + 6)
    assert [sum(f"name-{number}" in line for line in lines) for number in range(6)] == [2] * 6
