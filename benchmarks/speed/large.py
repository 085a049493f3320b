"""A large file: reading it, `quantify` from the shell, and how many workers a command can feed."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from benchmarks import tweets
from benchmarks.speed.script import quantify_against_a_script
from benchmarks.speed.timing import in_turns, ratio
from benchmarks.usage import cost
from sentiquant.files.chunks import CHUNK_ROWS
from sentiquant.files.source import Source

ROWS, FANNED_OUT_ROWS = 1_000_000, 10_000_000


def measure(scratch: Path) -> dict:
    file = tweets.large_file(scratch / "million.csv", ROWS)
    return {
        "reading": _reading(file) | {"rows": ROWS},
        "end_to_end": quantify_against_a_script(scratch, file, rounds=3) | {"rows": ROWS},
        "fan_out": _fan_out(scratch) | {"rows": FANNED_OUT_ROWS},
    }


def _reading(file: Path) -> dict:
    """Both give chunks of the same size, with every cell as text."""

    def read_all(chunks: Iterable[pd.DataFrame]) -> None:
        assert sum(map(len, chunks)) == ROWS

    return in_turns(
        lambda: read_all(Source(file).chunks(["text"])),
        lambda: read_all(pd.read_csv(file, dtype="str", na_filter=False, chunksize=CHUNK_ROWS)),
        rounds=5,
    )


def _fan_out(scratch: Path) -> dict:
    file = tweets.large_file(scratch / "ten-million.parquet", FANNED_OUT_ROWS)
    options = ["--model", tweets.five_point_model(scratch), "--by", "group", "-o", "shares.csv"]
    used = cost(scratch, "sentiquant", "quantify", file, *options, "--workers", 2)
    return ratio(used.own_cpu_seconds, used.all_cpu_seconds) | {"gigabytes": used.gigabytes}
