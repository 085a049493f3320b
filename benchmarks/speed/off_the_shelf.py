"""What makes the off-the-shelf model bearable on a CPU: the cache, a sample, and 8 bits."""

import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score

import sentiquant
from benchmarks.speed.avx2 import with_avx2_alone
from benchmarks.speed.timing import ratio, seconds
from benchmarks.trust import sources
from benchmarks.trust.situations import WORDS

TWEETS, MANY_ROWS, GROUPS, SAMPLE = 3000, 1_000_000, 20, 200
COMPARED, A_ROUND = 2000, 80  # with 100, `predict` would first time some for itself
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}


def measure(scratch: Path) -> dict:
    tweets = sources.airlines().sample(frac=1, random_state=0, ignore_index=True)
    sentiquant.load("off-the-shelf", cache=False).predict(tweets[:1])  # the download isn't timed
    return {
        "off_the_shelf_avx2": with_avx2_alone(_against_32_bits, tweets[-COMPARED:]),
        "second_run": _second_run(tweets[:TWEETS], scratch),
        "sample": _sample(tweets, scratch),
    }


def _second_run(tweets: pd.DataFrame, scratch: Path) -> dict:
    tweets.to_csv(path := scratch / "tweets.csv", index=False)
    first, second = _timed(path), _timed(path)
    return ratio(second, first) | {"rows": len(tweets)}


def _sample(tweets: pd.DataFrame, scratch: Path) -> dict:
    """Each text is numbered, so that no two are alike."""
    rows = tweets.sample(MANY_ROWS, replace=True, random_state=0, ignore_index=True)
    rows = rows.assign(text=rows["text"] + " " + rows.index.astype(str), group=rows.index % GROUPS)
    rows.to_csv(path := scratch / "many.csv", index=False)
    with _quantify(path, "--no-cache") as whole:
        said = next(filter(None, (re.search(r"takes about (\d+) (\w+)", s) for s in whole.stderr)))
        whole.kill()
    sampled = _timed(path, "--sample", str(SAMPLE))
    return ratio(sampled, int(said[1]) * _SECONDS[said[2]]) | {"rows": MANY_ROWS}


def _timed(path: Path, *options: str) -> float:
    def run() -> None:
        with _quantify(path, *options) as process:
            _, messages = process.communicate()
        assert process.returncode == 0, messages

    return seconds(run)


def _quantify(path: Path, *options: str) -> subprocess.Popen:
    program = Path(sys.executable).with_name("sentiquant")
    shares = path.with_suffix(".shares.csv")
    command = [program, "quantify", path, "--by", "group", "--model", "off-the-shelf", "-o", shares]
    environment = os.environ | {"SENTIQUANT_CACHE": str(path.with_suffix(".cache"))}
    return subprocess.Popen(
        [*command, *options], env=environment, stderr=subprocess.PIPE, text=True
    )


def _against_32_bits(tweets: pd.DataFrame) -> dict:
    rounded, exact = (
        sentiquant.load("off-the-shelf", scale=WORDS, precision=precision, cache=False)
        for precision in ("int8", "float32")
    )
    # A long run scores texts of like length together, so a round has such texts too.
    tweets = tweets.sort_values("text", key=lambda texts: texts.str.len())
    answers = {rounded: [], exact: []}

    def answer(model: sentiquant.Model) -> None:
        done = answers[model]
        done.extend(model.predict(tweets[len(done) : len(done) + A_ROUND])["prediction"])

    for model in answers:
        model.predict(tweets[:1])  # loading isn't timed
    rounds = range(len(tweets) // A_ROUND)
    times = [[seconds(partial(answer, model)) for model in answers] for _ in rounds]
    found = ratio(*np.sum(times, axis=0))
    for name, model in (("macro_recall", rounded), ("peer_macro_recall", exact)):
        found[name] = round(recall_score(tweets["label"], answers[model], average="macro"), 4)
    return found | {"rows": len(tweets)}
