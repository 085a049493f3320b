"""What may be said of a student, before and after people have labelled some texts."""

import mlflow
import pandas as pd
import pytest

import sentiquant
from sentiquant.pipeline.tracking.store import as_default
from sentiquant.pipeline.training.crossval import CrossValidation
from tests import workspaces
from tests.students.conftest import prepared, too_kind

pytestmark = pytest.mark.filterwarnings("ignore:.*are uncorrected")
TAUGHT = too_kind(300)


def card(root, number):
    return workspaces.client(root).get_model_version("shop", str(number)).description


def add(cli, root, rows):
    rows[["Id", "Review", "Stars"]].to_csv(path := root.parent / "people.csv", index=False)
    assert cli("add", path, "--label", "Stars")[0] == 0
    return path


def test_shares_are_uncorrected_wherever_the_student_is_used(shop, cli):
    TAUGHT.to_csv(file := shop.parent / "texts.csv", index=False)
    folder = shop.parent / "exported"
    assert cli("export", "shop", folder)[0] == 0
    for model in ("shop", folder):
        _, table, said = cli("quantify", file, "--model", model)
        assert table.count(",0.0,1.0,") == table.count("uncorrected") == 3
        assert "learnt from the labels of the column 'llm'" in said

    store, texts = workspaces.client(shop), pd.DataFrame({"text": TAUGHT["Review"]})
    logged = store.search_logged_models([store.get_experiment_by_name("shop").experiment_id])
    assert {"ridge", "ridge trial 0", "baseline"} <= {model.name for model in logged}
    with as_default(store):
        for model in logged:
            served = mlflow.pyfunc.load_model(model.model_uri)
            shares = served.predict(texts, params={"output": "shares"})
            assert set(shares["basis"]) == {"uncorrected"}


def test_a_model_that_builds_on_a_student_is_one_too(shop):
    people = workspaces.reviews(120, seed=3)
    with workspaces.without_starting_dvc():
        sentiquant.init(
            root := shop.parent / "next", people, text="Review", label="Stars", model="shop"
        )
    with workspaces.editing(root) as params:
        own = {"task": "next", "model": "svm"}
        both = {"task": "next", "model": "ensemble", "members": ["own", "next-start"]}
        params["experiments"] = {"next-start": params["experiments"]["next-start"]}
        params["experiments"] |= {"own": own, "both": both}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        workspaces.run_stages(root, last="select")

    def basis(system):
        model = sentiquant.load(root / "outputs/next/selection/next" / system)
        return model.quantify(people)["basis"].iloc[0]

    assert [basis(each) == "uncorrected" for each in ("start", "both", "own")] == [1, 1, 0]


def test_scores_against_the_teacher_are_called_agreement(shop, cli):
    text = card(shop, 1)
    assert "**A student of** `the column 'llm'`" in text
    assert f"{len(TAUGHT)} rows model-labelled by the teacher, and none by people" in text
    report = (shop / "outputs/shop/report.html").read_text("utf-8")
    for shown in (text, report, cli("stage", "publish")[2], "".join(cli("results")[1:])):
        assert "agreement with the teacher" in " ".join(shown.split())
        assert "rightly" not in shown

    store = workspaces.client(shop)
    run = store.get_run(store.get_model_version("shop", "1").run_id).data
    assert (run.params["teacher"], run.tags["cv_labels"]) == ("the column 'llm'", "teacher")
    assert run.metrics["teacher/texts"] == len(TAUGHT) and run.metrics["teacher/seconds"] > 0


def test_the_registry_and_the_description_say_so_too(shop, cli):
    assert "shop/1: cv is agreement with the teacher." in cli("models")[1]
    description = workspaces.client(shop).get_experiment_by_name("shop").tags["mlflow.note.content"]
    assert "The cv scores are agreement with the teacher" in description


def test_a_models_predictions_cant_pass_for_peoples_labels(shop, cli):
    TAUGHT.to_csv(texts := shop.parent / "texts.csv", index=False)
    answers = shop.parent / "answers.csv"
    assert cli("predict", texts, "-o", answers)[0] == 0
    init = ["init", shop.parent / "other", "--data", answers, "--text", "Review"]
    for command in (init, ["add", answers]):
        code, _, said = cli(*command, "--label", "Prediction")
        assert code == 1 and "run `init` with --predicted prediction" in said
    assert cli(*init, "--predicted", "prediction")[0] == 0


def test_people_can_judge_a_student_on_the_very_texts_that_taught_it(shop):
    model = sentiquant.load()
    sheet = model.audit(TAUGHT, total=120)
    sheet["label"] = sheet["Stars"]
    shares = model.quantify(TAUGHT, audit=sheet, census=True)
    middling = shares.iloc[1]
    assert middling["basis"] == "audit" and "audit of 120 rows" in " ".join(shares.attrs["notes"])
    assert 0 < middling["low"] <= (TAUGHT["Stars"] == 2).mean() <= middling["high"]

    with pytest.warns(UserWarning, match=f"teacher's answers for {len(TAUGHT)} of these texts"):
        scores = model.evaluate(TAUGHT, label="Stars")
    assert "trained on" not in " ".join(scores.attrs.get("notes", []))
    assert scores.loc["model", "accuracy"] == pytest.approx((TAUGHT["Stars"] != 2).mean(), abs=0.02)


def test_a_ranking_counts_the_texts_that_taught_a_student(shop, cli):
    new = TAUGHT[40:].assign(Review=TAUGHT["Review"] + " again")
    rows = pd.concat([TAUGHT[:40], new]).assign(truth=lambda rows: rows["Stars"])
    command = ["evaluate", shop.parent / "rows.csv", "--label", "Stars", "--model", "shop"]
    rows.to_csv(command[1], index=False)
    said = cli(*command, "--predicted", "truth")[2]
    assert "shop learnt its teacher's answers for 40 of these texts" in said
    assert "believe truth: on these texts" in said

    rows[40:].to_csv(command[1], index=False)
    said = cli(*command, "--predicted", "truth")[2]
    assert "teacher" not in said and "believe truth: on such texts" in said


def test_a_few_labels_replace_and_outweigh_the_teachers_but_cant_promote(shop, cli):
    few = TAUGHT[:20].assign(Review=TAUGHT["Review"].str.upper())
    add(cli, shop, few)
    workspaces.run_stages(shop)
    scored, unscored = prepared(shop, "train"), prepared(shop, "unscored")
    assert set(scored["text"]) == set(TAUGHT["Review"][20:])
    assert (unscored["y"] + 1).tolist() == few["Stars"].tolist()
    crossval = CrossValidation(scored, unscored)
    split = crossval._scheme("folds").splits[0]
    times = crossval.corpus.rows["text"].iloc[split.train].value_counts()
    assert set(times[few["Review"]]) == {5} and set(times.drop(few["Review"])) == {1}

    assert "promote shop --on FILE" in cli("stage", "publish")[2]
    code, _, message = cli("promote", "shop")
    assert code == 1 and "Only the teacher's labels are held out" in message
    TAUGHT.to_csv(path := shop.parent / "all.csv", index=False)
    said = "".join(cli("promote", "shop", "--on", path, "--label", "Stars")[1:])
    assert f"on {len(TAUGHT) - 20} rows" in said and "Left out 20 rows that a model" in said
    assert f"The champion learnt its teacher's answers for {len(TAUGHT) - 20} of these" in said


def test_enough_labels_mend_the_teachers_bias_and_promote_the_student(shop, cli):
    add(cli, shop, TAUGHT[:80])
    workspaces.run_stages(shop)
    assert "are by the 80 rows that people labelled" in card(shop, 2)
    assert "agreement" not in card(shop, 2)
    code, *said = cli("promote", "shop")
    assert code == 0 and "on 80 rows, from held-out predictions" in "".join(said)

    new = too_kind(200, seed=9)
    before, after = (sentiquant.load(f"shop/{n}").predict(new)["prediction"] for n in (1, 2))
    assert (before == 2).sum() == 0
    assert (after == 2)[new["Stars"] == 2].mean() > 0.7
    assert set(sentiquant.load().quantify(new)["basis"]) == {"uncorrected"}


def test_labels_that_lack_a_common_one_dont_calibrate(shop, cli):
    """The student would then never give it."""
    add(cli, shop, TAUGHT[TAUGHT["Stars"] > 1][:80])
    assert "Add texts that are “1”" in cli("stage", "prepare", "shop")[2]
    assert len(prepared(shop, "unscored")) == 80


def test_a_filled_in_sheet_is_added_once(shop, cli):
    sheet = sentiquant.load().audit(TAUGHT.drop(columns="llm"), total=30)
    sheet["label"] = sheet.pop("Stars").astype(str)
    sheet.loc[sheet.index[0], "label"] = "can't tell"
    sheet.to_csv(path := shop.parent / "sheet.csv", index=False)
    assert "Rows added: 29" in cli("add", path)[1]
    assert "Nothing has changed" in cli("add", path)[1]
