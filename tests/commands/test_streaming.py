import io
import sys
from functools import partial

import pandas as pd
import pytest

from sentiquant.files import reading
from tests.workspaces import reviews, shell

WEEKLY = ["--by", "Product", "--date", "Day", "--every", "week"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """In `in.csv`, and in three files in `folder`. The first days could be month-first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "read_chunks", partial(reading.read_chunks, chunk_rows=40))
    table = reviews(300, seed=5, groups=2).assign(
        Day=[f"{1 + row // 11:02}/02/2024" for row in range(300)]
    )
    table.to_csv("in.csv", index=False)
    (tmp_path / "folder").mkdir()
    for part in range(3):
        table[100 * part : 100 * part + 100].to_csv(f"folder/{part}.csv.gz", index=False)
    return table


@pytest.fixture
def run(cli, exported):
    def run(*arguments, fails=False):
        code, out, error = cli(*arguments, "--model", exported)
        assert code == fails, error
        return error if fails else out

    return run


@pytest.mark.parametrize(
    "command", [["predict"], ["quantify", *WEEKLY], ["audit", "--total", 30], ["evaluate"]]
)
def test_a_folder_of_compressed_files_gives_what_one_file_does(table, run, command):
    whole, parts = (
        pd.read_csv(io.StringIO(run(*command, where))) for where in ("in.csv", "folder")
    )
    pd.testing.assert_frame_equal(whole, parts)


def test_chunks_that_settle_their_dates_join_those_that_do_not(table, run):
    shares = pd.read_csv(io.StringIO(run("quantify", "in.csv", *WEEKLY[2:])))
    weeks = pd.to_datetime(table["Day"], dayfirst=True).dt.to_period("W").dt.start_time
    expected = weeks.dt.strftime("%Y-%m-%d").value_counts().to_dict()
    assert shares.groupby("week")["rows"].first().to_dict() == expected


def test_files_that_each_settle_another_order_of_dates_are_refused(table, run):
    table.assign(Day="02/28/2024").to_csv("folder/3.csv", index=False)
    error = run("quantify", "folder", *WEEKLY, fails=True)
    assert "row 2 of 3.csv: '02/28/2024' is month-first, unlike row 34 of 1.csv.gz" in error


def test_parts_are_written_whole_or_not_at_all(table, run, tmp_path):
    run("predict", "in.csv", "-o", "out/")
    parts = sorted(tmp_path.glob("out/part-*.csv"))
    assert len(parts) == 8
    assert (tmp_path / "out" / "_SUCCESS").exists()
    joined = pd.concat(map(pd.read_csv, parts), ignore_index=True)
    pd.testing.assert_frame_equal(joined, pd.read_csv(io.StringIO(run("predict", "in.csv"))))

    assert "already exists" in run("predict", "in.csv", "-o", "out", fails=True)
    assert sorted(tmp_path.glob("out/part-*.csv")) == parts
    with (tmp_path / "in.csv").open("a") as file:
        file.write("a,ragged row\n")
    assert "row 302" in run("predict", "in.csv", "-o", "new/", fails=True)
    assert not (tmp_path / "new").exists()


def test_output_is_not_written_among_the_input(table, run):
    assert "would be read as data" in run("predict", "folder", "-o", "folder/out.csv", fails=True)


@pytest.mark.parametrize(
    ("command", "heavy"),
    [
        (["--help"], {"pandas", "numpy", "sklearn", "torch", "mlflow"}),
        (["predict", "in.csv"], {"torch", "mlflow", "distributed"}),
        (["quantify", "in.csv"], {"torch", "mlflow", "distributed"}),
    ],
)
def test_a_command_imports_only_what_it_needs(table, exported, tmp_path, command, heavy):
    program = [sys.executable, "-X", "importtime", "-c", "from sentiquant.cli import main; main()"]
    report = shell(tmp_path, *program, *command, *["--model", exported] * (len(command) > 1)).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & heavy
