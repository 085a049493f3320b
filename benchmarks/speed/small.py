"""`quantify` of a small file, where start-up takes most of the time."""

from pathlib import Path

import pandas as pd

from benchmarks import corpora
from benchmarks.speed.script import quantify_against_a_script

ROWS = 300


def measure(scratch: Path) -> dict:
    tweets = pd.read_csv(corpora.fetch("airline-tweets.csv", scratch), dtype=str)
    drawn = tweets.sample(ROWS, random_state=0).rename(columns={"airline": "group"})
    drawn.to_csv(file := scratch / "small.csv", index=False)
    return {"small_quantify": quantify_against_a_script(scratch, file, rounds=9) | {"rows": ROWS}}
