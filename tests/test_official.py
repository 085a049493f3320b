import json
import os
from pathlib import Path

import pytest

GOLD = '1\tcats\tpositive\tso "good\n2\tcats\tnegative\tbad\t\n'
GOLD += "3\tcats\tpositive\tfine\n1\tdogs\tnegative\tno\n"


def score(cli, folder, task, submission, gold=GOLD):
    (folder / "gold.tsv").write_text(gold)
    (folder / "mine.tsv").write_text(submission, newline="")
    return cli("score", folder / "gold.tsv", folder / "mine.tsv", "--task", task, "--json")


def test_answers_are_matched_by_id_and_topic(cli, tmp_path):
    mine = "\ufeff1\tdogs\tnegative\r\n3\tCats\tNEGATIVE\r\n\r\n"
    mine += "2\tcats\tnegative\r\n1\tcats\tpositive\r\n"
    scores = json.loads(score(cli, tmp_path, "tweets-b", mine)[1])
    assert scores == pytest.approx(
        {"macro_recall": 0.75, "accuracy": 0.75, "f1_pn": (0.8 + 2 / 3) / 2}
    )


def test_the_scores_come_with_their_directions(cli, tmp_path):
    score(cli, tmp_path, "tweets-d", "dogs\t0\t1\ncats\t0.5\t0.5\n")
    files = tmp_path / "gold.tsv", tmp_path / "mine.tsv"
    _, scores, legend = cli("score", *files, "--task", "tweets-d")
    assert len(scores.splitlines()) == legend.count("lower is better") == 3


def test_subtask_d_puts_positive_first(cli, tmp_path):
    scores = json.loads(score(cli, tmp_path, "tweets-d", "dogs\t0\t1\ncats\t0.5\t0.5\n")[1])
    assert scores["ae"] == pytest.approx((0 + 1 / 6) / 2)


def test_a_date_after_a_tweet_is_not_a_topic(cli, tmp_path):
    gold = "1\tneutral\tone\tWed Jul 29\n2\tpositive\ttwo\n3\tnegative\tthree\n"
    out = score(cli, tmp_path, "tweets-a", "1\tneutral\n2\tpositive\n3\tneutral\n", gold)[1]
    assert json.loads(out)["accuracy"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("task", "submission", "cause"),
    [
        ("tweets-b", "1\tcats\tpositive\n", "lacks 3 of the 4 answers"),
        ("tweets-b", "9\tcats\tpositive\n", "row 1: '9, cats' is not in the gold file"),
        ("tweets-b", "1\tcats\tneutral\n", "row 1: the label 'neutral'"),
        ("tweets-b", "1,cats,positive\n", "row 1: expected 3 tab-separated fields"),
        ("tweets-b", "", "has no rows"),
        ("tweets-d", "cats\t0.5\t0.2\ndogs\t0\t1\n", "row 1: the shares don't sum to 1"),
        ("tweets-a", "1\tpositive\n", "only subtask A's has no topics"),
    ],
)
def test_a_wrong_submission_is_refused(cli, tmp_path, task, submission, cause):
    code, out, error = score(cli, tmp_path, task, submission)
    assert (code, out) == (1, "")
    assert cause in error


@pytest.mark.skipif(
    not {"SENTIQUANT_DATA", "SENTIQUANT_ORACLES"} <= os.environ.keys(),
    reason="needs the corpora, and submissions that the organisers' scorers have scored",
)
@pytest.mark.parametrize(
    ("task", "gold", "submission", "expected"),
    [
        ("tweets-a", "A", "A.tsv", {"f1_pn": 0.643, "macro_recall": 0.682, "accuracy": 0.680}),
        ("tweets-b", "BD", "B.tsv", {"macro_recall": 0.721, "accuracy": 0.735}),
        ("tweets-c", "CE", "C.tsv", {"mae_macro": 0.803, "mae": 0.696}),
        ("tweets-d", "BD", "D.tsv", {"kld": 0.121, "ae": 0.180, "rae": 2.843}),
        ("tweets-e", "CE", "E.tsv", {"emd": 0.448}),
        (
            "headlines",
            None,
            "headlines-slstm.json",
            {"cosine": 0.7289, "headline_cosine": 0.6155, "hybrid_cosine": 0.6864},
        ),
        (
            "headlines",
            None,
            "headlines-elstm.json",
            {"cosine": 0.7320, "headline_cosine": 0.6198, "hybrid_cosine": 0.6924},
        ),
    ],
)
def test_the_official_scores_are_reproduced(cli, task, gold, submission, expected):
    name = f"twitter-2016devtest-{gold}.tsv" if gold else "Headlines_Testdata_withscores.csv"
    files = (
        Path(os.environ["SENTIQUANT_DATA"], name),
        Path(os.environ["SENTIQUANT_ORACLES"], submission),
    )
    scores = json.loads(cli("score", *files, "--task", task, "--json")[1])
    assert {metric: round(scores[metric], 3 if gold else 4) for metric in expected} == expected
