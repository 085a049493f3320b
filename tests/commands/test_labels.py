"""What `init` makes of a label column, and what `add` takes for the same row."""

import json

import pandas as pd
import pytest

from sentiquant import InputError
from sentiquant.data.guess import guess_scale
from sentiquant.pipeline.scaffold.repeats import already_in
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.scales import make_scale, scale_spec
from tests.workspaces import reviews

STARS = ["1", "2", "3", "4", "5"] * 4


def guess(labels):
    rows = range(2, len(labels) + 2)
    return scale_spec(guess_scale(pd.Series(labels, rows, dtype="str"), "in.csv"))


@pytest.mark.parametrize(
    ("labels", "scale"),
    [
        ("2 stars|1 star|3 Stars", ["1 star", "2 stars", "3 Stars"]),
        ("1 star|1 stars|2 stars|5 stars", [1, 2, 3, 4, 5]),
        ("5.0 out of 5|4.0 out of 5|2.0 out of 5", [1, 2, 3, 4, 5]),
        ("10/10|9/10|8/10", list(range(1, 11))),
        ("2|3 - Good|1 - Very poor", ["1 - Very poor", "2", "3 - Good"]),
        ("Good (2)|Poor (1)", ["Poor (1)", "Good (2)"]),
        (
            "1 - Strongly agree|2 - Agree|3 - Disagree",
            ["3 - Disagree", "2 - Agree", "1 - Strongly agree"],
        ),
        (
            "Agree|Neither agree nor disagree|Disagree",
            ["disagree", "neither agree nor disagree", "agree"],
        ),
        ("Rated 4 out of 5 stars|Rated 2 out of 5 stars", [1, 2, 3, 4, 5]),
        ("★★★★☆|★★★★★|★★☆☆☆", [1, 2, 3, 4, 5]),
        ("★★☆|★☆☆|★★★", ["★☆☆", "★★☆", "★★★"]),
        ("⭐️⭐️⭐️⭐️⭐️|⭐ ⭐ ⭐ ⭐|⭐", [1, 2, 3, 4, 5]),
        ("★½|★|★★", ["★", "★½", "★★"]),
        (
            "Extremely likely - 10|9|7|Not at all likely - 0",
            ["Not at all likely - 0", *"123456789", "Extremely likely - 10"],
        ),
        ("Good – 1|Very bad – 3|Bad – 2", ["Very bad – 3", "Bad – 2", "Good – 1"]),
        (
            "very_satisfied|SATISFIED|very-dissatisfied",
            ["very dissatisfied", "dissatisfied", "satisfied", "very satisfied"],
        ),
        ("Promoter|Detractor|Passive", ["detractor", "passive", "promoter"]),
        ("Promoters|Passives", ["detractors", "passives", "promoters"]),
        ("1|2.5|3|3,5", [1, 1.5, 2, 2.5, 3, 3.5]),
        ("1|2|3|4|7|8|9|10", list(range(1, 11))),
        ("0|2|3|4|5|6|7|8|9|10", list(range(11))),
        ("0|100|" + "|".join(map(str, range(30, 70, 3))), "0..100"),
    ],
)
def test_labels_order_themselves(labels, scale):
    labels = pd.Series(labels.split("|"))
    assert guess(labels.tolist()) == scale
    assert len(make_scale(scale).parse(labels, "in.csv")) == len(labels)


@pytest.mark.parametrize(
    ("labels", "code"),
    [
        (STARS, "99"),
        (STARS, "9"),
        (STARS, "-1"),
        (STARS, "3.05"),
        (["-1", "0", "1", "1"] * 3, "3"),
        (STARS, "6 - Don't know"),
        (["0", "1"] * 5, "99"),
        (list(map(str, range(11))), "99"),
        (list(map(str, range(0, 101, 3))), "999"),
        ([f"{n / 20}" for n in range(-20, 21)], "-99"),
        (["Agree", "Disagree"], "Not applicable"),
        (["1 star", "2 stars", "3 stars"], "98"),
    ],
)
def test_a_code_or_a_total_is_named_with_the_way_past(labels, code):
    with pytest.raises(InputError, match=rf"row {len(labels) + 2}: .*{code}.* pass --missing"):
        guess([*labels, code])


def test_labels_on_two_scales_are_refused():
    with pytest.raises(InputError, match="out of 5 and some out of 10"):
        guess(["4 out of 5", "8 out of 10"])
    with pytest.raises(InputError, match="order of these labels is not known"):
        guess(["0: neutral", "1: positive", "2: negative"])
    for scale, label in [
        (["1 - Poor", "2 - Good"], "1 - Good"),
        ([3, 4, 5], "4/10"),
        ("0..10", "4 out of 5"),
    ]:
        with pytest.raises(InputError, match=f"the label '{label}' is not"):
            make_scale(scale).parse(pd.Series([label]), "in.csv")


def test_codes_lists_and_non_answers_are_set_aside_now_and_later(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in [("in.jsonl", 0), ("more.jsonl", 1)]:
        records = reviews(40, seed).to_dict("records")
        for record in records:
            record["Stars"] = [record["Stars"]]
        records[0]["Stars"], records[1]["Stars"], records[2]["Stars"] = [], [99], "98.0"
        records[3]["Review"], records[4]["Review"] = "Pass.", "N/A"
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
    options = [
        "--text",
        "Review",
        "--label",
        "Stars",
        "--missing",
        "98,99",
        "--non-answers",
        "pass",
    ]
    set_aside = (
        "Set aside 1: blank text or non-answer (row 4)\nSet aside 3: no label (rows 1, 2, 3)"
    )
    assert f"Rows: 36\n{set_aside}" in cli("init", "made", "--data", "in.jsonl", *options)[1]
    assert Workspace(tmp_path / "made").params.tasks["made"].labels == [1, 2, 3]
    monkeypatch.chdir("made")
    assert f"Rows added: 36\n{set_aside}" in cli("add", "../more.jsonl")[1]


@pytest.mark.parametrize(
    ("stored", "resaved", "other"),
    [
        ("2024-01-02", "2024-01-02 00:00:00", "2024-01-03"),
        ("2024-01-02", "1/2/2024", "1/3/2024"),
        ("2024-01-02T21:05:09Z", "02/01/2024 9:05 PM", "02/01/2024 9:05 AM"),
        ("007", "7", "8"),
        ("1.50", "1,5", "1.51"),
        ("true", "TRUE", "FALSE"),
        ("570306133677760999", "570306133677760000", "570306134677760000"),
        ("570306133677760999", "570306133677761024", "570306134677760000"),
        ("570306133677760999", "570306133677760999", "570306133677760998"),
        ("570306133677760999", "5.70306E+17", "5.70307E+17"),
        ("a\r\nb", "a\nb", "ab"),
    ],
)
def test_a_cell_that_a_spreadsheet_respelt_is_the_same_cell(stored, resaved, other):
    def table(*cells):
        return pd.DataFrame({"text": "Great!", "cell": cells})

    assert already_in(table(stored), table(other, resaved, resaved)).tolist() == [
        False,
        True,
        False,
    ]


def test_texts_that_mention_the_same_day_are_no_repeats():
    stored = pd.DataFrame({"text": ["Lovely on 31/01/2024"]}, dtype="str")
    new = pd.DataFrame({"text": ["Awful on 31/01/2024", "Lovely on 31/01/2024"]}, dtype="str")
    assert already_in(stored, new).tolist() == [False, True]


def test_the_nps_of_named_bands(cli, tmp_path):
    (tmp_path / "in.csv").write_text("band\n" + "Promoter\n" * 5 + "Passive\n" * 2 + "Detractor\n")
    _, table, _ = cli("quantify", tmp_path / "in.csv", "--label", "band", "--measure", "nps")
    assert float(table.splitlines()[1].split(",")[0]) == pytest.approx((5 - 1) / 8)


def test_one_odd_cell_among_ratings_is_named_with_its_row(cli, tmp_path):
    (tmp_path / "in.csv").write_text("\n".join(["stars", *STARS, "#DIV/0!"]))
    code, _, said = cli("quantify", tmp_path / "in.csv", "--label", "stars")
    assert code == 1 and "row 22: the label '#DIV/0!' is unlike the others" in said


def test_a_number_at_the_end_of_a_remark_is_no_rating():
    cells = pd.Series(["Retries: 3", "Failed, attempt - 2", "Good - 4"])
    assert make_scale([1, 2, 3, 4, 5]).read(cells).fillna(-1).tolist() == [-1, -1, 3]
