"""SPSS and Stata files, with value labels and declared missing values. All texts are synthetic."""

import datetime as dt
import gzip
import io
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.io.stata import StataMissingValue

from sentiquant.data.tables import pick_columns, read_labelled
from sentiquant.files.reading import read_table
from sentiquant.files.source import Source
from sentiquant.scales import make_scale

SATISFIED = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
GERMAN = ["sehr gut", "gut", "mittel", "schlecht", "sehr schlecht"]
ANSWERS = [1, 2, 3, 4, 4, 5, 5, 5]  # 3 of 8 are fives, and the mean is 29 / 8


def saved(path, columns, labels=None, **options):
    frame, labels = pd.DataFrame(columns), labels or {}
    if path.suffix.lower() == ".dta":
        frame.to_stata(path, write_index=False, value_labels=labels, **options)
    else:
        options["compress"] = path.suffix == ".zsav"
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, **options)
    return path


def rated(folder, codes, labels, **options):
    labels = labels if isinstance(labels, dict) else dict(enumerate(labels, 1))
    return saved(folder / "survey.sav", {"q": codes}, {"q": labels}, **options)


@pytest.fixture
def table(cli):
    def run(*arguments):
        code, out, err = cli(*arguments)
        assert code == 0, err
        return pd.read_csv(io.StringIO(out), keep_default_na=False)

    return run


@pytest.fixture
def refusal(cli):
    def run(*arguments):
        code, out, err = cli(*arguments)
        assert code and not out
        return " ".join(err.split())

    return run


@pytest.fixture
def figure(table):
    def run(path, measure, *options):
        return table("quantify", path, "--label", "q", "--measure", measure, *options)[measure][0]

    return run


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta", "A.SAV", "A.Dta"])
def test_groups_show_value_labels_and_other_codes_as_plain_numbers(tmp_path, table, name):
    path = saved(
        tmp_path / name,
        {"q": ANSWERS, "sex": [1.0, 1, 2, 2, 7, 3, 4, 4]},
        {"q": dict(enumerate(SATISFIED, 1)), "sex": {1: "Men", 2: "Women", 3: "Other", 4: "Other"}},
    )
    means = table("quantify", path, "--label", "q", "--by", "sex", "--measure", "mean")
    expected = {"Men": 1.5, "Women": 3.5, "7": 4, "Other (3)": 5, "Other (4)": 5}
    assert dict(zip(means["sex"], means["mean"], strict=True)) == expected
    men = table("quantify", path, "--label", "q", "--where", "sex=Men", "--measure", "mean")
    assert men[["mean", "rows"]].values.tolist() == [[1.5, 2]]


@pytest.mark.parametrize(("labels", "net"), [(SATISFIED, 3 / 8), (SATISFIED[::-1], -3 / 8)])
def test_known_words_say_which_end_is_best(tmp_path, table, figure, labels, net):
    path = rated(tmp_path, ANSWERS, labels)
    shares = table("quantify", path, "--label", "q")
    assert [label[len("1 - ") :] for label in shares["label"]] == SATISFIED
    assert figure(path, "net") == figure(path, "net", "--scale", ",".join(SATISFIED)) == net
    assert figure(path, "top", "--combine", "top=Satisfied,Very satisfied") == (7 / 8 + net) / 2


@pytest.mark.parametrize(
    ("first", "between"),
    [(0, lambda n: None), (0, lambda n: "."), (0, str), (1, str)],
    ids=["unlabelled", "dots", "numbers", "codes from 1"],
)
def test_a_scale_with_words_at_its_ends_alone(tmp_path, table, figure, first, between):
    ends = {0: "Not at all likely", 10: "Extremely likely"}
    ends = {n: f"{n} - {words}" if first else words for n, words in ends.items()}
    labels = {first + n: label for n in range(11) if (label := ends.get(n) or between(n))}
    path = rated(tmp_path, [first + n for n in (0, 3, 7, 9, 10, 10)], labels)
    points = table("quantify", path, "--label", "q")["label"].tolist()
    assert points == ["0 - Not at all likely", *"123456789", "10 - Extremely likely"]
    assert figure(path, "mean") == pytest.approx(39 / 6)


def test_codes_in_no_order_give_way_to_the_words(tmp_path, table):
    words = pd.Categorical(["Agree", "Agree", "Neutral", "Disagree"])  # coded alphabetically
    shares = table("quantify", saved(tmp_path / "a.dta", {"q": words}), "--label", "q")
    expected = [["disagree", 0.25], ["neutral", 0.25], ["agree", 0.5]]
    assert shares[["label", "share"]].values.tolist() == expected


def test_unknown_words_ask_for_a_scale_of_labels_or_of_codes(tmp_path, figure, refusal):
    path = rated(tmp_path, ANSWERS, GERMAN)
    assert "--scale 5,4,3,2,1" in refusal("quantify", path, "--label", "q", "--measure", "net")
    for scale in ("5,4,3,2,1", ",".join(GERMAN[::-1])):
        assert figure(path, "net", "--scale", scale) == -3 / 8


def test_two_points_with_one_label_stay_apart(tmp_path, figure):
    path = rated(tmp_path, ANSWERS, ["Bad", "Bad", "Neutral", "Good", "Good"])
    assert figure(path, "mean") == 29 / 8


@pytest.mark.parametrize("scale", [SATISFIED, ["Poor", "Fair", "Good", "Very good", "Excellent"]])
@pytest.mark.parametrize("label", ["Don't know", "Did not use"])
def test_an_undeclared_code_is_not_the_best_rating(tmp_path, figure, refusal, scale, label):
    path = rated(tmp_path, [*ANSWERS, 6], [*scale, label])
    assert "--missing" in refusal("quantify", path, "--label", "q")
    assert {figure(path, "mean", "--missing", code) for code in ("6", label)} == {29 / 8}


def test_spss_missing_values_and_ranges_are_empty(tmp_path, figure):
    path = saved(
        tmp_path / "a.sav",
        {
            "q": [1, 5, 97, 99, -1, None],
            "area": ["N", "S", "X", "N", "", "X"],
            "why": ["a long answer " * 40 + "ends", "REFUSED", "", "b", "c", "d"],
        },
        {"q": {**dict(enumerate(SATISFIED, 1)), 99: "Refused"}, "area": {"N": "North", "X": "?"}},
        missing_ranges={"q": [{"lo": 97, "hi": 99}, -1], "area": ["X"], "why": ["REFUSED"]},
    )
    assert figure(path, "mean") == 3
    (cells,) = Source(path).chunks(["WHY", "area"], others=False)
    assert cells["area"].tolist() == ["North", "S", "", "North", "", ""]
    assert cells["why"].tolist() == ["a long answer " * 40 + "ends", "", "", "b", "c", "d"]


@pytest.mark.parametrize("version", [114, 118])
def test_stata_missing_values_are_empty_even_with_labels(tmp_path, version):
    labelled_a = StataMissingValue.BASE_MISSING_VALUES["int32"] + 1
    labels = {"q": {1: "Yes", labelled_a: "Refused"}}
    path = saved(tmp_path / "a.dta", {"q": np.int8([1, 71, 72, 73, 2])}, labels, version=version)
    # pandas writes no missing integers, so the bytes of ., .a and .z are put in.
    path.write_bytes(path.read_bytes().replace(bytes([1, 71, 72, 73]), bytes([1, 101, 102, 127])))
    assert read_table(path, ["q"])["q"].tolist() == ["Yes", "", "", "", "2"]


def test_numbers_keep_their_digits_and_a_weight_ignores_its_labels(tmp_path):
    weights = [1 / 3, 1.0, 1234567.123456789]
    columns = {"plain": weights, "labelled": weights, "single": np.float32([0.1, 1, 2.5])}
    cells = read_table(saved(tmp_path / "a.dta", columns, {"labelled": {1: "Unweighted"}}), [])
    for name, expected in {"plain": weights, "labelled": weights, "single": [0.1, 1, 2.5]}.items():
        assert list(map(float, pick_columns(cells, {"weight": name})["weight"])) == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.sav", {}),
        ("a.sav", {"variable_format": {"day": "EDATE10"}}),
        ("a.sav", {"variable_format": {"day": "MOYR8"}}),
        *(("a.dta", {"convert_dates": {"day": unit}}) for unit in ("tc", "td", "tm")),
    ],
)
def test_dates(tmp_path, table, name, options):
    days = pd.to_datetime(["2024-01-31 23:59", "2024-01-02 00:00", "2024-02-01 08:00", None])
    path = saved(tmp_path / name, {"q": [1, 2, 5, 4], "day": days}, **options)
    by_month = ["--date", "day", "--every", "month", "--measure", "mean"]
    means = table("quantify", path, "--label", "q", *by_month).set_index("month")["mean"]
    assert means[["2024-01-01", "2024-02-01"]].tolist() == [1.5, 5]


def test_a_stata_date_in_a_display_format_of_its_own(tmp_path):
    frame, path = pd.DataFrame({"day": [23407.0]}), tmp_path / "a.dta"
    pyreadstat.write_dta(frame, path, variable_format={"day": "%tdDD/NN/CCYY"})
    assert read_table(path, ["day"])["day"].tolist() == [dt.date(2024, 2, 1)]


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
@pytest.mark.parametrize("rows", [0, 20, 3000])
def test_blocks_give_each_row_once_and_skip_few(tmp_path, monkeypatch, name, rows):
    path = saved(tmp_path / name, {"n": np.arange(1.0, rows + 1), "other": 0.5})
    monkeypatch.setattr("sentiquant.files.statistics_packages.CHUNK_ROWS", 10)
    calls, reader = [], "read_dta" if name == "a.dta" else "read_sav"
    real = getattr(pyreadstat, reader)
    monkeypatch.setattr(pyreadstat, reader, lambda f, **o: calls.append(o) or real(f, **o))
    cells = pd.concat(Source(path).chunks(["n"], others=False))
    assert cells["n"].tolist() == cells.index.tolist() == list(range(1, rows + 1))
    assert sum(call.get("row_offset", 0) for call in calls) <= 6 * rows
    assert calls[-1]["usecols"] == ["n"]


def test_compressed_files_and_archives(tmp_path, figure):
    (folder := tmp_path / "waves").mkdir()
    path = rated(folder, ANSWERS, SATISFIED)
    (packed := folder / "later.sav.gz").write_bytes(gzip.compress(path.read_bytes()))
    archive = shutil.make_archive(tmp_path / "waves", "zip", folder)
    assert [figure(each, "net") for each in (packed, folder, archive)] == [3 / 8] * 3


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda stored: stored[:100], "damaged, cut short or not from"),
        (lambda stored: stored[: len(stored) * 3 // 4], "damaged, cut short or not from"),
        (lambda stored: b"q,sex\n1,2\n" * 50, "correct its suffix"),
        (lambda stored: b"", "the file is empty"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, refusal, name, damage, said):
    path = saved(tmp_path / name, {"q": np.random.default_rng(0).integers(1, 6, 2000)})
    path.write_bytes(damage(path.read_bytes()))
    message = refusal("quantify", path, "--label", "q")
    assert said in message and name in message


@pytest.mark.parametrize(
    ("version", "code", "said"), [(118, 1, "cut short"), (114, 0, "lacks the value labels of q")]
)
def test_stata_labels_that_are_cut_off_are_missed(tmp_path, cli, version, code, said):
    labels = {"q": dict(enumerate(SATISFIED[::-1], 1))}
    path = saved(tmp_path / "a.dta", {"q": ANSWERS}, labels, version=version)
    path.write_bytes(path.read_bytes()[:-60])
    status, _, err = cli("quantify", path, "--label", "q")
    assert bool(status) == code and said in " ".join(err.split())


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_a_wrong_encoding_is_refused_until_the_right_one_is_named(tmp_path, table, refusal, name):
    options = {"version": 118} if name == "a.dta" else {}
    path = saved(tmp_path / name, {"q": [1, 5], "town": "Zurich"}, **options)
    path.write_bytes(path.read_bytes().replace(b"Zurich", "Zürich".encode("cp1252")))
    command = ["quantify", path, "--label", "q", "--by", "town"]
    assert "--encoding cp1252" in refusal(*command)
    assert "'klingon' is unknown" in refusal(*command, "--encoding", "klingon")
    assert set(table(*command, "--encoding", "latin-1")["town"]) == {"Zürich"}


@pytest.fixture
def survey(tmp_path):
    texts = [f"the {thing} was {word}" for thing in "abcdefghijkl" for word in ("bad", "good")]
    return saved(
        tmp_path / "survey.sav",
        {"id": range(24), "text": texts, "q": [1, 2] * 12, "sex": [1, 1, 2, 7] * 6},
        {"q": {1: "negative", 2: "positive"}, "sex": {1: "Men", 2: "Women"}},
    )


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.jsonl", "out.parquet", "parts/"])
def test_predict_writes_the_labels(survey, cli, output):
    output = f"{survey.parent}/{output}"
    code, _, err = cli("predict", survey, "--predicted", "q", "-o", output)
    assert code == 0, err
    written = pick_columns(next(Source(output).chunks(["sex"])), {"id": "id", "sex": "sex"})
    assert written.values[1:4].tolist() == [["1", "Men"], ["2", "Women"], ["3", "7"]]


def test_these_formats_are_not_written(survey, refusal):
    output = survey.with_name("out.sav")
    assert "can't be written" in refusal("predict", survey, "--model", "absent", "-o", output)


def test_an_audit_sheet_finds_its_rows_again(survey, cli, table):
    sheet, scorer = survey.with_name("sheet.csv"), ["--predicted", "q"]
    code, _, err = cli("audit", survey, *scorer, "--total", 24, "-o", sheet)
    assert code == 0, err
    rows = pd.read_csv(sheet)
    rows.assign(label=np.where(rows["id"] < 6, "negative", "positive")).to_csv(sheet, index=False)
    shares = table("quantify", survey, *scorer, "--audit", sheet)
    assert shares["share"].tolist() == pytest.approx([0.25, 0.75], abs=0.01)


def test_a_workspace_reads_value_labels_on_its_own_scale(survey):
    scale = make_scale(["negative", "neutral", "positive"])
    rows, _ = read_labelled(survey, {"text": "text", "label": "q", "group": "sex"}, scale, "utf-8")
    assert rows[["group", "y"]].values[1:4].tolist() == [["Men", 2], ["Women", 0], ["7", 2]]
