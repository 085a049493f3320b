"""`make scaling [ONLY=training]`: how time and memory grow with the number of rows."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import tweets
from benchmarks.publishing import BENCHMARKS, fill, table
from sentiquant.storage import read_json, write_json
from tests.workspaces import shell

STREAMED, TRAINED = (1_000_000, 10_000_000), (50_000, 150_000, 500_000)
COMMANDS = {
    "predict": ["-o", "out.csv"],
    "quantify": ["--by", "group", "--date", "day", "--every", "week", "-o", "out.csv"],
    "audit": ["--by", "group", "--per-group", 20, "-o", "sheet.csv"],
}
# From a small process of its own, because a child's peak starts at its parent's.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
# What `--workers` leaves to the command itself: the job does nothing with its chunk.
_DEAL = """import operator, sys
from sentiquant.files import source as files
from sentiquant.runtime import cluster
with cluster.pool(operator.is_, workers=1) as pool:
    list(pool.map(files.Source(sys.argv[1]).chunks(["text"])))"""
DEALING, BILLION = "Reading and dealing out alone", 10**9


def streaming(scratch: Path) -> Iterator[dict]:
    model = tweets.five_point_model(scratch)
    files = {rows: tweets.large_file(scratch / f"{rows}.csv", rows) for rows in STREAMED}
    for name, options in COMMANDS.items():
        for rows, file in files.items():
            cost = _cost(scratch, "sentiquant", name, file, "--model", model, *options)
            yield {"command": name, "rows": rows, **cost}
    cost = _cost(scratch, sys.executable, "-c", _DEAL, files[max(STREAMED)])
    yield {"command": DEALING, "rows": max(STREAMED), **cost}


def training(scratch: Path) -> Iterator[dict]:
    real = tweets.read(scratch, "BD", (*tweets.TRAINING, "test"))
    for rows in TRAINED:
        root = tweets.untuned_workspace(scratch / f"rows-{rows}", _spliced(real, rows))
        yield {"command": "dvc repro", "rows": rows, **_cost(root, "dvc", "repro")}


def _spliced(real: pd.DataFrame, count: int) -> pd.DataFrame:
    """Each is three runs of words from tweets with one label, so the n-grams keep growing."""
    rng, words = np.random.default_rng(0), [text.split() for text in real["text"]]
    rows = real.sample(count, replace=True, random_state=0)
    alike = {y: np.flatnonzero(real["y"] == y) for y in real["y"].unique()}

    def run(y: int) -> str:
        tweet = words[rng.choice(alike[y])]
        start = rng.integers(max(len(tweet) - 6, 1))
        return " ".join(tweet[start : start + 7])

    return rows.assign(text=[f"{run(y)} {run(y)} {run(y)}" for y in rows["y"]])


def _cost(folder: Path, *command: object) -> dict:
    started = time.perf_counter()
    peak = int(shell(folder, sys.executable, "-c", _PEAK, *command).stdout.split()[-1])
    cost = {"seconds": round(time.perf_counter() - started, 1), "gigabytes": round(peak / 2**20, 2)}
    print(*command[:2], cost, flush=True)
    return cost


def _estimate(runs: list[dict]) -> str:
    """Hours for a billion texts, if each costs what it did in the largest run."""
    largest = {run["command"]: run for run in runs if run["rows"] == max(STREAMED)}
    encoder = read_json(BENCHMARKS / "speed.json")["encoder_batched"]
    costs = largest | {"encoder": encoder}
    hours = {name: run["seconds"] / run["rows"] * BILLION / 3600 for name, run in costs.items()}
    jobs = {
        "quantify": "`quantify`, SVM",
        "predict": "`predict`, SVM",
        "encoder": "Either, DistilRoBERTa in 8 bits",
    }
    floor = hours[DEALING]
    rows = []
    for name, job in jobs.items():
        alone = hours[name]
        rows.append(
            [job, f"{alone:,.0f}", f"{max(alone / 100, floor):.1f}", f"{alone / floor:,.0f}"]
        )
    header = ["Job", "Hours on one core", "Hours on 100 workers", "Workers that one command feeds"]
    return table(header, rows)


def main(asked: list[str]) -> None:
    parts, path = {"streaming": streaming, "training": training}, BENCHMARKS / "scaling.json"
    if unknown := set(asked) - set(parts):
        sys.exit(f"error: there is no {', '.join(unknown)}. ONLY takes: {' '.join(parts)}.")
    for name in asked or parts:
        with tempfile.TemporaryDirectory() as scratch:
            runs = list(parts[name](Path(scratch)))
        write_json((read_json(path) if path.exists() else {}) | {name: runs}, path)
        rows = [
            [r["command"], f"{r['rows']:,}", f"{r['seconds']:.0f}", f"{r['gigabytes']:.2f}"]
            for r in runs
        ]
        fill("docs/performance.md", name, table(["Command", "Rows", "Seconds", "Peak, GB"], rows))
    if runs := read_json(path).get("streaming"):
        fill("docs/cluster.md", "billion", _estimate(runs))


if __name__ == "__main__":
    main(sys.argv[1:])
