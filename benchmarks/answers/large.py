"""What `themes` costs: on long reviews, and beside `quantify` on a million tweets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import tweets
from benchmarks.answers import coded
from benchmarks.usage import cost

ROWS, LONG_REVIEWS = 1_000_000, 3700
_READ_WHOLE = """
import pandas as pd
from sentiquant.text.encoders.frozen import SentenceVectors
SentenceVectors().fit_transform(pd.read_csv("long.csv").assign(aspect=""))
"""


def finding(scratch: Path) -> Iterator[dict]:
    """Each long review is two hotel reviews."""
    reviews, rng = coded.hotels().rows, np.random.default_rng(0)
    first, second = (reviews.iloc[rng.integers(len(reviews), size=LONG_REVIEWS)] for _ in "12")
    texts = first["text"].to_numpy() + " " + second["text"].to_numpy()
    pd.DataFrame({"text": texts, "label": first["label"].array}).to_csv(scratch / "long.csv")
    runs = {
        "The encoder alone, on every review": ["python", "-c", _READ_WHOLE],
        "`themes`": ["sentiquant", "themes", "long.csv", "--label", "label", "--no-cache"],
    }
    seconds = {name: cost(scratch, *words).all_cpu_seconds for name, words in runs.items()}
    peer = seconds["The encoder alone, on every review"]
    for name, own in seconds.items():
        yield {"Run": name, "CPU seconds": round(own), "Ratio": f"{own / peer:.2f}"}


def measure(scratch: Path) -> Iterator[dict]:
    model, file = tweets.five_point_model(scratch), tweets.large_file(scratch / "large.csv", ROWS)
    fifth = tweets.large_file(scratch / "fifth.csv", ROWS // 5)
    shared = ["--model", model, "--by", "group", "-o", "out.csv", "--no-cache"]
    runs = {
        "`quantify`": ["quantify", file],
        "`themes`": ["themes", file],
        "`themes`, on a fifth of the rows": ["themes", fifth],
        "`themes --rows`": ["themes", file, "--rows", "rows.csv"],
    }
    costs = {name: cost(scratch, "sentiquant", *words, *shared) for name, words in runs.items()}
    plain = costs["`quantify`"].all_cpu_seconds
    for name, used in costs.items():
        yield {
            "Command": name,
            "CPU seconds": round(used.all_cpu_seconds),
            "Times `quantify`'s": f"{used.all_cpu_seconds / plain:.2f}",
            "Peak, GB": f"{used.gigabytes:.2f}",
        }
