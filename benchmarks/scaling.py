"""`make scaling [ONLY=training]`: how time and memory grow with the number of rows."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import tweets
from benchmarks.publishing import BENCHMARKS, fill, table
from benchmarks.usage import cost
from sentiquant.storage import read_json, write_json

STREAMED, TRAINED = (1_000_000, 10_000_000), (50_000, 150_000, 500_000)
COMMANDS = {
    "predict": ["-o", "out.csv"],
    "quantify": ["--by", "group", "--date", "day", "--every", "week", "-o", "out.csv"],
    "audit": ["--by", "group", "--per-group", 20, "-o", "sheet.csv"],
}
# What one large CSV leaves to the command itself: the job does nothing with its chunk.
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
            used = _cost(scratch, "sentiquant", name, file, "--model", model, *options)
            yield {"command": name, "rows": rows, **used}
    used = _cost(scratch, sys.executable, "-c", _DEAL, files[max(STREAMED)])
    yield {"command": DEALING, "rows": max(STREAMED), **used}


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
    used = cost(folder, *command)
    print(*command[:2], used, flush=True)
    return {"seconds": round(used.seconds, 1), "gigabytes": used.gigabytes}


def _estimate(runs: list[dict]) -> str:
    """Hours for a billion texts, if each costs what it did in the largest run."""
    largest = {run["command"]: run for run in runs if run["rows"] == max(STREAMED)}
    speed = read_json(BENCHMARKS / "speed.json")
    costs = largest | {"encoder": speed["encoder_batched"], "joining": speed["fan_out"]}
    hours = {name: run["seconds"] / run["rows"] * BILLION / 3600 for name, run in costs.items()}
    jobs = {
        "quantify": "`quantify`, SVM",
        "predict": "`predict`, SVM",
        "encoder": "Either, DistilRoBERTa in 8 bits",
    }
    rows = []
    for name, job in jobs.items():
        alone, row = hours[name], [job, f"{hours[name]:,.0f}"]
        for own_work in (hours["joining"], hours[DEALING]):
            row += [f"{max(alone / 100, own_work):.2f}", f"{alone / own_work:,.0f}"]
        rows.append(row)
    on_workers = ["Hours on 100 workers", "Most workers", "Hours if dealt out", "Most if dealt out"]
    return table(["Job", "Hours on one core", *on_workers], rows)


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
        fill(
            "docs/results/performance.md",
            name,
            table(["Command", "Rows", "Seconds", "Peak, GB"], rows),
        )
    if runs := read_json(path).get("streaming"):
        fill("docs/results/performance.md", "billion", _estimate(runs))


if __name__ == "__main__":
    main(sys.argv[1:])
