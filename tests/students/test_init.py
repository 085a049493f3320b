"""The sample that `init` draws for a teacher, and what the teacher's answers become."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import sentiquant
from sentiquant.errors import InputError
from sentiquant.predictor import Predictor
from tests import workspaces
from tests.encoders import save_classifier
from tests.students.conftest import SCALE, prepared, sample_of, student, too_kind


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    labels = ["1 star", "2 stars", "3 stars"]
    folder = tmp_path_factory.mktemp("teacher")
    return "hf:" + save_classifier(folder, too_kind(200)["Review"], labels=labels)


def test_each_different_text_has_one_chance_wherever_it_stands(tmp_path, classifier):
    """The first tenth of the texts have 60 copies each, and the frame is read in two chunks."""
    numbers = np.concatenate([np.repeat(np.arange(1000), 60), np.arange(1000, 10_000)])
    table = pd.DataFrame({"Review": [f"order {number}" for number in numbers]})
    table.loc[::2, "Review"] = table["Review"].str.upper()
    for size in (300, 1000):
        student(tmp_path / f"of-{size}", table, teacher=classifier, sample_size=size)
    few, many = (
        sample_of(tmp_path / f"of-{size}")["Review"].str[6:].astype(int) for size in (300, 1000)
    )
    assert (len(few), many.nunique()) == (300, 1000)
    assert set(few) < set(many)
    assert chisquare(np.bincount(many // 1000)).pvalue > 0.01


def test_a_column_gives_only_its_answered_rows_and_its_probabilities(tmp_path):
    table = too_kind(60)[["Review", "llm"]].astype(str).assign(p_1=0.1, p_2=0.3, p_3=0.6)
    table.loc[table["llm"] == "1", ["p_1", "p_3"]] = [0.6, 0.1]
    table.loc[:4, "llm"] = ["", "I can't help with that.", "", "99", "error"]
    lines = student(root := tmp_path / "shop", table, missing=[99])
    assert "5 rows have no label" in "\n".join(lines)

    workspaces.run_stages(root, last="prepare")
    rows = prepared(root, "train").set_index("text").loc[table["Review"][5:]]
    assert len(prepared(root, "train")) == 55
    assert (rows["y"] + 1).tolist() == table["llm"][5:].astype(int).tolist()
    np.testing.assert_allclose(rows[["p_0", "p_1", "p_2"]], table[["p_1", "p_2", "p_3"]][5:])


def test_a_label_between_two_of_the_scales_is_shared_between_them(tmp_path):
    table = too_kind(60)
    table["llm"] = table["Stars"].map({1: "negative", 2: "neutral", 3: "positive"})
    student(root := tmp_path / "shop", table, scale="negative,positive")
    workspaces.run_stages(root, last="prepare")
    rows = prepared(root, "train").set_index("text").loc[table["Review"]]
    assert rows["p_1"].tolist() == ((table["Stars"] - 1) / 2).tolist()


@pytest.mark.parametrize("scale", [SCALE, "0..10"])
def test_a_model_teaches_what_it_predicts(tmp_path, classifier, scale):
    table = too_kind(80)[["Review"]].assign(prediction="mine", status="mine")
    student(root := tmp_path / "shop", table, teacher=classifier, scale=scale)
    workspaces.run_stages(root, last="select")
    rows = prepared(root, "train")
    expected = sentiquant.load(classifier, scale=scale).predict(rows[["text"]])
    given = rows.filter(like="p_") if scale == SCALE else rows["y"]
    wanted = expected.filter(like="p_") if scale == SCALE else expected["prediction"]
    np.testing.assert_allclose(given, wanted, atol=1e-5)

    model = sentiquant.load(root / "outputs/shop/selection/shop/ridge")
    assert model.predict(table, explain=True)["explanation"].str.len().max() > 0
    with pytest.warns(UserWarning, match="learnt from the labels of"):
        assert set(model.quantify(table)["basis"]) == {"uncorrected"}


def test_a_student_learns_the_probabilities_and_not_only_the_labels(tmp_path):
    """Every label is 1 or 3, and only the probabilities tell the middling reviews apart."""
    table = too_kind(200)
    soft = {1: [0.9, 0.1, 0], 2: [0, 0.4, 0.6], 3: [0, 0, 1]}
    table[["p_1", "p_2", "p_3"]] = table["Stars"].map(soft).tolist()
    student(root := tmp_path / "shop", table, trials=1)
    workspaces.run_stages(root, last="select")
    predictor = Predictor.load(root / "outputs/shop/selection/shop/ridge")
    scores = predictor.scores(pd.DataFrame({"text": table["Review"], "aspect": ""}))
    means = pd.DataFrame(scores).groupby(table["Stars"].to_numpy()).mean()
    np.testing.assert_allclose(means, list(soft.values()), atol=0.2)
    assert means.loc[2, 1] > 0.2  # from the labels alone it would be 0


def test_a_trained_teacher_is_copied_and_passes_on_no_label_that_it_learnt(tmp_path, exported):
    known, new = workspaces.reviews(240), workspaces.reviews(50, seed=7)
    lines = student(root := tmp_path / "fast", pd.concat([known, new]), teacher=exported)
    assert "Set aside 240 rows that the teacher trained on." in lines
    workspaces.run_stages(root, last="prepare")
    assert set(prepared(root, "train")["text"]) == set(new["Review"])


def test_peoples_labels_never_take_the_name_of_the_teachers_column(tmp_path):
    table = too_kind(40).rename(columns={"llm": "Label"})
    student(root := tmp_path / "shop", table, predicted="Label")
    with workspaces.editing(root) as params:
        assert params["tasks"]["shop"]["data"]["columns"]["label"] == "human_label"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predicted": "llm", "teacher": "off-the-shelf"}, "only one of --teacher and --predicted"),
        ({"predicted": "llm", "label": "Stars"}, "sentiquant add FILE --label"),
        ({"predicted": "llm", "sample_size": 0}, "--sample-size is a whole number"),
        ({"predicted": "llm", "group": "llm"}, "can have no other use"),
        ({"predicted": "llm", "group": "Shop"}, "Shop"),
        ({"predicted": "llm", "text": None}, "with --text"),
        ({"predicted": "one"}, "two different labels"),
        ({"label": "Stars", "sample_size": 20}, "are for a student"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_folder(tmp_path, options, message):
    given = {"text": "Review", "scale": SCALE} | options
    with pytest.raises(InputError, match=message):
        sentiquant.init(tmp_path / "shop", too_kind(40).assign(one=1), **given)
    assert not list(tmp_path.iterdir())


def test_a_pipeline_without_the_stage_asks_for_an_upgrade(tmp_path, cli, monkeypatch):
    student(root := tmp_path / "shop")
    monkeypatch.chdir(root)
    code, _, message = cli("stage", "prepare", "shop")
    assert code == 1 and "sentiquant upgrade" in message
