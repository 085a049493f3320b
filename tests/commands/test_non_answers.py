import io

import pandas as pd
import pytest

import sentiquant
from sentiquant.predictor import Predictor
from tests import workspaces
from tests.workspaces import reviews

NON_ANSWERS = ["N/A", " n/a ", "#N/A", "-", "—", ".", "?", "[deleted]", "No comment."]
NON_ANSWERS += ["Did not answer", "DON’T KNOW", "dont know", "none!", "Nothing.", "<p>N/A</p>"]
MARKUP = ["<br>", "&nbsp;", "<p>&nbsp;</p><p><br /></p><p>&#160;</p><div></div>"]
ANSWERS = [":(", ":-)", "😀", "No", "none of it works", "?!", "Nothing works", "<3", "<b>bad</b>"]


@pytest.fixture
def model(exported):
    return sentiquant.load(exported)


@pytest.mark.parametrize(
    ("options", "unanswered"),
    [
        ([], NON_ANSWERS + MARKUP),
        (["--non-answers", ""], MARKUP),
        (["--non-answers", "no, -"], ["-", "—", *MARKUP, "No"]),
    ],
)
def test_they_pass_through_predict_and_count_as_blank(cli, exported, tmp_path, options, unanswered):
    pd.DataFrame({"Review": NON_ANSWERS + MARKUP + ANSWERS}).to_csv(
        tmp_path / "in.csv", index=False
    )

    def run(command):
        out = cli(command, tmp_path / "in.csv", "--model", exported, *options)[1]
        return pd.read_csv(io.StringIO(out), keep_default_na=False, dtype=str)

    answers = run("predict")
    assert answers["Review"].tolist() == NON_ANSWERS + MARKUP + ANSWERS
    assert answers["Review"][answers["prediction"] == ""].tolist() == unanswered
    assert set(run("quantify")["blank"]) == {str(len(unanswered))}


def test_a_task_keeps_its_own_list_for_training_and_in_its_model(tmp_path):
    table = reviews(60)
    table.loc[:4, "Review"] = "Pass"
    root = workspaces.make(tmp_path / "own", table, trials=1)
    workspaces.change(root, "tasks.own.data.non_answers", ["pass"])
    workspaces.run_stages(root, last="select")
    assert len(pd.read_parquet(root / "outputs/own/data/train.parquet")) == 55
    folder = root / "outputs/own/selection/own/svm"
    assert Predictor.load(folder).non_answers == ["pass"]
    answers = sentiquant.load(folder).predict(pd.DataFrame({"Review": ["PASS", "N/A"]}))
    assert answers["status"].tolist() == ["blank text", "ok"]


def test_a_sheet_that_holds_non_answers_still_audits_the_rest(model):
    """As one of format 1 does, which was drawn with no such list."""
    table = reviews(90, seed=7)
    table.loc[::3, "Review"] = "N/A"
    sheet = model.audit(table, total=90, non_answers=[])
    shares = model.quantify(table, audit=sheet.assign(label=sheet["Stars"]))
    truth = table["Stars"][table["Review"] != "N/A"].value_counts(normalize=True).sort_index()
    assert shares["share"].tolist() == pytest.approx(truth.tolist())
    assert set(shares["blank"]) == {30}
    assert "N/A" not in model.audit(table, total=90)["Review"].tolist()


def test_a_sheet_that_counted_a_surveys_questions_still_audits_it(cli, model, exported, tmp_path):
    answers = reviews(30, seed=7).astype(str)
    questions = [["Id?", "Why?", "1", "Which?"], ['{"ImportId":"a"}', '{"ImportId":"b"}', "1", ""]]
    table = pd.concat([pd.DataFrame(questions, columns=answers.columns), answers])
    table.to_csv(tmp_path / "in.csv", index=False)
    sheet = model.audit(table, total=32)  # in a frame, they are rows
    sheet.assign(label=sheet["Stars"]).to_csv(tmp_path / "sheet.csv", index=False)
    _, out, said = cli(
        "quantify", tmp_path / "in.csv", "--model", exported, "--audit", tmp_path / "sheet.csv"
    )
    truth = answers["Stars"].value_counts(normalize=True).sort_index()
    assert pd.read_csv(io.StringIO(out))["share"].tolist() == pytest.approx(truth.tolist())
    assert said.count("Qualtrics") == 1
