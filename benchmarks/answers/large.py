"""`themes` beside `quantify`, on a million tweets."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import tweets
from benchmarks.usage import cost

ROWS = 1_000_000


def measure(scratch: Path) -> Iterator[dict]:
    model, file = tweets.five_point_model(scratch), tweets.large_file(scratch / "large.csv", ROWS)
    shared = [file, "--model", model, "--by", "group", "-o", "out.csv"]
    runs = {
        "`quantify`": ["quantify"],
        "`themes`": ["themes", "--encoder", "none"],
        "`themes --rows`": ["themes", "--encoder", "none", "--rows", "rows.csv"],
    }
    costs = {name: cost(scratch, "sentiquant", *words, *shared) for name, words in runs.items()}
    for name, used in costs.items():
        yield {
            "Command": name,
            "Seconds": round(used.seconds),
            "Times `quantify`'s": f"{used.seconds / costs['`quantify`'].seconds:.2f}",
            "Peak, GB": f"{used.gigabytes:.2f}",
        }
