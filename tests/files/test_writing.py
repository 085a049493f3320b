import csv
import datetime as dt
import io
import signal
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import load_workbook

from sentiquant import InputError
from sentiquant.files.atomic import atomic
from sentiquant.files.cells import DROP_DOWNS, NUMBER_FORMATS
from sentiquant.files.delimited_writing import write_stream
from sentiquant.files.reading import read_chunks
from sentiquant.files.writing import write_table


def column(*cells):
    return pd.DataFrame({"x": pd.Series(cells, dtype=object)})


def failing():
    yield column("a")
    raise RuntimeError("midway")


def as_csv(*chunks):
    write_stream(chunks, stream := io.StringIO())
    return stream.getvalue()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    with pytest.raises(RuntimeError, match="midway"):
        write_table(failing(), path)
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {path: "old"}


@pytest.mark.parametrize(
    ("name", "message"), [("out.xls", "can't be written"), ("no/out.csv", "doesn't exist")]
)
def test_the_path_is_checked_before_any_work(tmp_path, name, message):
    chunks = iter(["untouched"])
    with pytest.raises(InputError, match=message):
        write_table(chunks, tmp_path / name)
    assert list(chunks) == ["untouched"]


def test_atomic_gives_usual_permissions_and_keeps_existing_ones(tmp_path):
    usual, new, private = (tmp_path / name for name in ("usual", "new", "private"))
    usual.touch()
    private.touch(mode=0o600)
    for path in (new, private):
        with atomic(path) as temporary:
            temporary.write_text("report")
        assert path.read_text() == "report"
    assert new.stat().st_mode == usual.stat().st_mode
    assert private.stat().st_mode & 0o777 == 0o600


def test_csv_has_one_header_and_no_index():
    assert as_csv(column("a,b", 5), column(5.0, "c\rd")) == 'x\n"a,b"\n5\n5.0\n"c\rd"\n'


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", " =A1", "@SUM(A1)", "+SUM (A1)", "-2+3", "+A1", "-1+app|x!A0", "+Sheet2!B3"),
        *("-A1=B1", '+1+1+"2"', '+"a b"&A1', "-A1<>B1", "+TRUE+1", "-A:A", "+{1;2}", "-1e3*2"),
        *("+#N/A", "-R1C1", "＝1+1", "\t+1+1"),
    ],
)
def test_csv_formulas_get_an_apostrophe(text):
    assert list(csv.reader(io.StringIO(as_csv(column(text))))) == [["x"], [f"'{text}"]]


@pytest.mark.parametrize(
    "text",
    [
        "-2",
        "+0.5",
        "-1e-05",
        "-5%",
        "-",
        "- good",
        "@name hi! (really)",
        "+1 agree",
        "a=b",
        "-_-",
        "--",
    ],
)
def test_csv_numbers_and_prose_are_untouched(text):
    assert as_csv(column(text)) == f"x\n{text}\n"


def test_excel_stores_as_text_what_it_would_otherwise_change(tmp_path):
    moment = dt.datetime(2024, 1, 31, 9)
    cells = column("=1+1", "#N/A", 2**60, moment.replace(tzinfo=dt.UTC), 5, moment)
    write_table([cells], tmp_path / "a.xlsx")
    sheet = load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        ("=1+1", "s"),
        ("#N/A", "s"),
        ("1152921504606846976", "s"),
        ("2024-01-31 09:00:00+00:00", "s"),
        (5, "n"),
        (moment, "d"),
    ]


def test_excel_gets_number_formats_and_drop_downs(tmp_path):
    table = pd.DataFrame({"share": [0.25, None], "label": [None, "=c"], "other": None})
    table.attrs[DROP_DOWNS] = dict.fromkeys(["label", "other"], ("a,b", "=c"))
    table.attrs[NUMBER_FORMATS] = {"share": "0.0%"}
    write_table([table], tmp_path / "a.xlsx")
    sheet, choices = load_workbook(tmp_path / "a.xlsx")
    assert (sheet["A2"].value, sheet["A2"].number_format) == (0.25, "0.0%")
    [drop_down] = sheet.data_validations.dataValidation
    assert (
        "B3" in drop_down
        and "C2" in drop_down
        and drop_down.formula1 == f"{choices.title}!$A$1:$A$2"
    )
    assert list(choices.values) == [("a,b",), ("=c",)]


def test_excel_limits_are_explained(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="32,767 characters in a cell, and row 3"):
        write_table([column("a", "a" * 32_768)], tmp_path / "a.xlsx")
    monkeypatch.setattr("sentiquant.files.excel.MAX_ROWS", 2)  # a million rows take too long
    with pytest.raises(InputError, match="at most 2 rows"):
        write_table([column("a", "b")], tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("note", "message"), [("", "at most 25,000 rows"), ("a" * 32_768, "and row 2 has more")]
)
def test_too_much_for_a_workbook_is_refused_before_any_row_is_scored(
    cli, exported, tmp_path, monkeypatch, note, message
):
    monkeypatch.setattr("sentiquant.files.excel.MAX_ROWS", 25_000)
    monkeypatch.delattr("sentiquant.analysis.answers.predictions.score_on_the_scale")
    (source := tmp_path / "in.csv").write_text(f"Review,Note\nfine,{note}\n" + "fine,\n" * 25_000)
    code, _, said = cli("predict", source, "--model", exported, "-o", tmp_path / "out.xlsx")
    assert code == 1 and message in said


WRITING = """
import resource, sys
from pathlib import Path
import pandas as pd
from sentiquant import cli
from sentiquant.files.writing import write_table

def chunks():
    yield pd.DataFrame({"x": map(str, range(20_000))})
    print(flush=True)
    sys.stdin.read()

resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
cli.app = lambda: write_table(chunks(), Path(sys.argv[1]))
cli.main()
"""


def start_writing(path, most_bytes=10**9):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-Bc", WRITING, path, str(most_bytes)], **pipes)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_failed_write_names_its_file(tmp_path, suffix):
    _, said = start_writing(tmp_path / f"out{suffix}", most_bytes=1000).communicate()
    assert f"out{suffix}: can't be written (File too large). Make room" in said.decode()
    assert b"Traceback" not in said and not list(tmp_path.iterdir())


def test_a_killed_runs_draft_is_removed_and_a_living_runs_is_not(tmp_path):
    with start_writing(tmp_path / "a.csv") as first, start_writing(tmp_path / "b.csv") as second:
        for each in (first, second):
            each.stdout.readline()
        first.kill()
        first.wait()
        assert len(list(tmp_path.iterdir())) == 2
        write_table([column("a")], tmp_path / "c.csv")
        (draft,) = tmp_path.glob(".*")
        assert f"-{second.pid}-" in draft.name
        second.terminate()
        assert second.wait() == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["c.csv"]


def test_json_lines_are_strict_json(tmp_path):
    path = tmp_path / "a.jsonl"
    write_table([column(float("nan"), float("inf"), ["é"], dt.date(2024, 1, 31))], path)
    lines = ['{"x": null}', '{"x": "inf"}', '{"x": ["é"]}', '{"x": "2024-01-31"}']
    assert path.read_text(encoding="utf-8").splitlines() == lines


@pytest.mark.parametrize(
    ("chunks", "values"),
    [
        ([[None], [5]], [None, 5]),
        ([[None], ["a"]], [None, "a"]),
        ([[1], [2.5]], [1.0, 2.5]),
        ([[1], ["a", None]], ["1", "a", None]),
        ([[2**60 + 1], [0.5]], ["1152921504606846977", "0.5"]),
        ([[dt.date(2024, 1, 31), 5]], ["2024-01-31", "5"]),
        ([[{"a": 1}], [[2]]], ['{"a": 1}', "[2]"]),
    ],
)
def test_parquet_finds_a_type_for_the_whole_column(tmp_path, chunks, values):
    write_table([column(*cells) for cells in chunks], tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["x"].to_pylist() == values


def test_parquet_columns_come_out_as_they_went_in(tmp_path):
    source = pa.table(
        {
            "id": pa.array([None, 7], pa.int32()),
            "text": ["a", None],
            "shop": pa.array(["x", "y"]).dictionary_encode(),
            "price": [Decimal("1.50"), None],
            "tags": [["a", "b"], None],
            "posted": [dt.datetime(2024, 1, 31, tzinfo=dt.UTC), None],
        }
    )
    pq.write_table(source, tmp_path / "in.parquet")
    for name in ("out.parquet", "out.csv"):
        write_table(read_chunks(tmp_path / "in.parquet", ["text"], chunk_rows=1), tmp_path / name)
    result = pq.read_table(tmp_path / "out.parquet")
    assert (result.schema.types, result.to_pylist()) == (source.schema.types, source.to_pylist())
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [
        ',a,x,1.50,"[""a"", ""b""]",2024-01-31 00:00:00+00:00',
        "7,,y,,,",
    ]
