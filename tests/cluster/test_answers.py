import io
import subprocess
import time

import pandas as pd
import psutil
import pytest

from sentiquant.errors import InputError
from sentiquant.files import reading
from sentiquant.files.places import Place
from sentiquant.files.writing import write_table
from sentiquant.runtime.cluster import pool
from tests.encoders import save_classifier
from tests.workspaces import background, free_port, reviews, shell

pytestmark = pytest.mark.slow

WEEKLY = ["--by", "Product", "--date", "Day", "--every", "week"]
CAPTURED = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    """Eight row groups."""
    table = pd.concat([reviews(8000, seed=3)] * 20, ignore_index=True)
    table["Id"], table["Day"] = table.index, [f"2024-03-{1 + row % 28:02}" for row in table.index]
    table.loc[::97, "Review"] = ""
    path = tmp_path_factory.mktemp("posts") / "posts.parquet"
    table.to_parquet(path, row_group_size=20_000)
    return path


@pytest.fixture
def command(posts, exported):
    return lambda name, *options: ["sentiquant", name, posts, "--model", exported, *options]


def test_local_workers_equal_one_process_and_listen_on_loopback(command, tmp_path):
    shell(tmp_path, *command("audit", "--total", 200, "-o", "sheet.csv"))
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    sheet.assign(label=sheet["Stars"]).to_csv(tmp_path / "sheet.csv", index=False)
    audited = command("quantify", *WEEKLY, "--audit", "sheet.csv", "--report", "report.html")
    alone = shell(tmp_path, *audited)
    report = (tmp_path / "report.html").read_text()
    shared = shell(tmp_path, *audited, "--workers", 2)
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert (tmp_path / "report.html").read_text() == report

    shell(tmp_path, *command("predict", "-o", "alone.csv"))
    hosts = set()
    with background(tmp_path, *command("predict", "-o", "shared.csv", "--workers", 2)) as process:
        while process.poll() is None:
            family = {process.pid, *(p.pid for p in psutil.Process(process.pid).children(True))}
            sockets = psutil.net_connections()
            hosts |= {s.laddr.ip for s in sockets if s.pid in family and s.status == "LISTEN"}
            time.sleep(0.3)
    assert hosts == {"127.0.0.1"}
    assert (tmp_path / "shared.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()


def test_workers_give_the_same_survey_figures(command, posts, tmp_path):
    survey = ["--weight", "Stars", "--respondent", "Review", "--measure", "net"]
    split = command("quantify", *WEEKLY[:4], "--split-at", "2024-03-15", *survey)
    alone, shared = (shell(tmp_path, *split, *more) for more in ([], ["--workers", 2]))
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert "effective_rows" in alone.stdout


def test_a_killed_worker_loses_no_prediction(command, cluster, tmp_path):
    alone = shell(tmp_path, *command("predict", "-o", "alone.parquet"))
    spread = command("predict", "-o", "parts/", "--scheduler", cluster.address)
    with background(tmp_path, *spread, **CAPTURED) as process:
        cluster.kill(after_tasks=1)
        said = process.communicate()[1]
    assert said == alone.stderr.replace("alone.parquet", "parts")
    pd.testing.assert_frame_equal(
        *(pd.read_parquet(tmp_path / n) for n in ("parts", "alone.parquet"))
    )
    [plugins] = cluster.client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    assert not [name for name in plugins if name.startswith("sentiquant")]


def test_a_killed_worker_changes_no_share(command, cluster, tmp_path):
    alone = shell(tmp_path, *command("quantify", *WEEKLY))
    spread = command("quantify", *WEEKLY, "--scheduler", cluster.address)
    with background(tmp_path, *spread, **CAPTURED) as process:
        cluster.kill(after_tasks=1)
        assert process.communicate() == (alone.stdout, alone.stderr)
    assert len(cluster.client.nthreads()) == 1


def test_workers_read_what_they_can_reach_and_are_dealt_the_rest(
    posts, cluster, monkeypatch, exported, cli, tmp_path
):
    table = pd.read_parquet(posts)
    for folder in (tmp_path / "folder", "memory://folder"):  # no worker sees this process's memory
        Place.of(folder).fs.makedirs(Place.of(folder).path)
        for part in range(4):
            write_table([table[part::4]], Place.of(folder) / f"{part}.csv")
    read_here, read_chunks = [], reading.read_chunks

    def watched(file, *arguments, **options):
        read_here.append(file.name.rpartition("/")[2])
        return read_chunks(file, *arguments, **options)

    def quantify(where, *options):
        read_here.clear()
        return cli("quantify", where, "--model", exported, *WEEKLY, *options), read_here[:]

    monkeypatch.setattr(reading, "read_chunks", watched)
    spread = ["--scheduler", cluster.address]
    alone, every_file = quantify(tmp_path / "folder")
    assert alone[0] == 0
    assert quantify(tmp_path / "folder", *spread) == (alone, ["0.csv"])  # for its columns
    assert quantify("memory://folder", *spread) == (alone, every_file)
    assert quantify(posts, *spread)[1] == []

    with (tmp_path / "folder" / "2.csv").open("a") as file:
        file.write("a,ragged row\n")
    (code, _, error), _ = quantify(tmp_path / "folder", *spread)
    assert code == 1
    assert "2.csv: row 40002 has 2 cell(s)" in error


def test_a_scheduler_that_dies_or_never_was_is_a_clear_error(command, cluster, tmp_path):
    spread = command("predict", "-o", "parts/", "--scheduler", cluster.address)
    with background(tmp_path, *spread, **CAPTURED) as process:
        cluster.kill(after_tasks=1)
        cluster.scheduler.kill()
        lost = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "scheduler was lost" in lost
    nowhere = command("quantify", "--scheduler", f"tcp://127.0.0.1:{free_port()}")
    absent = shell(tmp_path, *nowhere, check=False, timeout=60).stderr
    assert "scheduler can't be reached" in absent
    assert "Traceback" not in lost + absent
    assert "127.0.0.1" not in lost + absent
    assert not list(tmp_path.glob("parts/*"))


def test_a_stream_that_closes_is_a_lost_scheduler_but_a_full_disk_is_not(cluster):
    with pool(exec, scheduler=cluster.address) as workers:
        with pytest.raises(InputError, match="scheduler was lost"):
            workers.submit("from distributed import comm; raise comm.CommClosedError")()
        with pytest.raises(OSError, match="No space left"):
            workers.submit("raise OSError('No space left')")()


@pytest.mark.parametrize("scorer", [["--model", "hf:model"], ["--predicted", "Stars"]])
def test_workers_sample_and_correct_a_scorer_with_no_training(scorer, posts, tmp_path, score_cache):
    save_classifier(tmp_path / "model", reviews(200)["Review"])
    reading = [posts, "--text", "Review", "--scale", "1,2,3"]
    shell(tmp_path, "sentiquant", "audit", *reading, "--total", 90, "-o", "sheet.csv")
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    sheet.assign(label=sheet["Stars"]).to_csv(tmp_path / "sheet.csv", index=False)
    command = ["sentiquant", "quantify", *reading, *scorer, *WEEKLY, "--audit", "sheet.csv"]
    shared, alone = (
        pd.read_csv(io.StringIO(shell(tmp_path, *command, "--sample", 30, *where).stdout))
        for where in (["--workers", 2], ["--no-cache"])
    )
    pd.testing.assert_frame_equal(shared, alone, atol=1e-4)
    assert score_cache.exists() == ("--model" in scorer)
