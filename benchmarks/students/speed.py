"""A million texts, from the shell and with no score cache.

The student really scores them all. The teacher's time is that of a sample, multiplied.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.speed.timing import seconds
from benchmarks.students.data import SCALES, TEACHER, corpus
from tests.workspaces import shell

CORPORA = ("airlines", "reviews", "headlines")
ROWS, TIMED, _WARM_UP = 1_000_000, 1000, 20


def measure(scratch: Path) -> dict:
    return {name: _measure(name, scratch) for name in CORPORA}


def _measure(name: str, scratch: Path) -> dict:
    texts, scale = _million(name), SCALES[name]
    texts.to_csv(file := scratch / "million.csv", index=False)
    root, answers = scratch / f"{name}-million", scratch / "answers.parquet"
    uncached = os.environ | {"SENTIQUANT_CACHE": "off"}

    def timed(folder: Path, *command: object) -> float:
        return seconds(lambda: shell(folder, *command, env=uncached))

    options = ["--data", file, "--teacher", TEACHER, f"--scale={','.join(map(str, scale))}"]
    found = {
        "init": timed(scratch, "sentiquant", "init", root, *options),
        "repro": timed(root, "dvc", "repro"),
        "predict": timed(root, "sentiquant", "predict", file, "-o", answers),
        "teacher": _teachers_seconds(texts, scale),
    }
    assert len(pd.read_parquet(answers, columns=["status"])) == ROWS
    print(name, found, flush=True)
    return found


def _million(name: str) -> pd.DataFrame:
    """Different texts, each the first half of a real one and the second half of another."""
    words = pd.concat(corpus(name))["text"].str.split()
    beginnings = pd.Series([" ".join(each[: len(each) // 2]) for each in words])
    endings = pd.Series([" ".join(each[len(each) // 2 :]) for each in words])
    first, second = np.random.default_rng(0).integers(len(words), size=(2, 2 * ROWS))
    joined = pd.Series(beginnings.array[first] + " " + endings.array[second])
    return pd.DataFrame({"text": joined.drop_duplicates()[:ROWS]})


def _teachers_seconds(texts: pd.DataFrame, scale: list) -> float:
    """Without the time that it takes to load."""
    teacher = sentiquant.load(TEACHER, scale=scale, cache=False)
    teacher.predict(texts[-_WARM_UP:])
    return seconds(lambda: teacher.predict(texts[:TIMED])) * ROWS / TIMED
