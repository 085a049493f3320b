"""A large file: reading it, `quantify` from the shell, and how many workers a command can feed."""

import os
import pickle
import sys
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import tweets
from benchmarks.publishing import ROOT
from benchmarks.releases import source_of
from benchmarks.speed import linear
from benchmarks.speed.timing import in_turns, ratio
from benchmarks.usage import cost
from tests import workspaces

RELEASE, ROWS, FANNED_OUT_ROWS = "de4ffd3", 1_000_000, 10_000_000
_READ = """import pathlib, sys, time
from sentiquant.files.reading import read_chunks
started = time.perf_counter()
rows = sum(map(len, read_chunks(pathlib.Path(sys.argv[1]), ["text"])))
print(rows, time.perf_counter() - started)"""
_COUNT = """import pickle, sys, pandas
pipeline = pickle.load(open(sys.argv[2], "rb"))
chunks = pandas.read_csv(sys.argv[1], chunksize=100_000)
rows = pandas.concat(c[["group"]].assign(label=pipeline.predict(c["text"])) for c in chunks)
rows.groupby("group")["label"].value_counts(normalize=True).to_csv(sys.argv[3])"""


def measure(scratch: Path) -> dict:
    file = tweets.large_file(scratch / "million.csv", ROWS)
    return {
        "reading": _reading(scratch, file) | {"rows": ROWS},
        "end_to_end": _end_to_end(scratch, file) | {"rows": ROWS},
        "fan_out": _fan_out(scratch) | {"rows": FANNED_OUT_ROWS},
    }


def _reading(scratch: Path, file: Path) -> dict:
    def read(source: Path) -> float:
        environment = os.environ | {"PYTHONPATH": str(source)}
        said = workspaces.shell(scratch, sys.executable, "-c", _READ, file, env=environment).stdout
        rows, seconds = said.split()
        assert int(rows) == ROWS
        return float(seconds)

    sources = (ROOT / "src", source_of(RELEASE, scratch / RELEASE))
    return ratio(*pd.DataFrame([map(read, sources) for _ in range(5)]).median())


def _end_to_end(scratch: Path, file: Path) -> dict:
    train = tweets.read(scratch, "BD")
    model = tweets.trained_model(scratch / "binary", train, linear.SETTINGS | linear.FIXED)
    pipeline = scratch / "pipeline.pickle"
    fitted = linear.peer(linear.SETTINGS).fit(train["text"], train["y"])
    pipeline.write_bytes(pickle.dumps(fitted))
    shell, shares = partial(workspaces.shell, ROOT), scratch / "shares.csv"
    return in_turns(
        lambda: shell(
            "sentiquant", "quantify", file, "--model", model, "--by", "group", "-o", shares
        ),
        lambda: shell(sys.executable, "-c", _COUNT, file, pipeline, shares),
        rounds=3,
    )


def _fan_out(scratch: Path) -> dict:
    file = tweets.large_file(scratch / "ten-million.parquet", FANNED_OUT_ROWS)
    options = ["--model", tweets.five_point_model(scratch), "--by", "group", "-o", "shares.csv"]
    used = cost(scratch, "sentiquant", "quantify", file, *options, "--workers", 2)
    return ratio(used.own_cpu_seconds, used.all_cpu_seconds) | {"gigabytes": used.gigabytes}
