"""`make trust [RELEASE=commit]`. With a release, its source is measured, to compare ours with."""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from benchmarks.publishing import BENCHMARKS, machine, plain
from benchmarks.releases import source_of
from benchmarks.trust import tables
from benchmarks.trust.situations import SITUATIONS, try_split
from sentiquant.storage import write_json


def main(release: str | None) -> None:
    started = time.perf_counter()
    for training, _ in SITUATIONS.values():
        training.source()  # now, as two workers could not both download it
    draws = []
    with tempfile.TemporaryDirectory() as scratch:
        if release:
            sys.path.insert(0, str(source_of(release, Path(scratch))))  # for the workers
        with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as workers:
            jobs = {
                (name, seed): workers.submit(try_split, name, seed)
                for name, (training, _) in SITUATIONS.items()
                for seed in range(training.splits)
            }
            for (name, seed), job in jobs.items():
                draws.append(job.result().assign(training=name, split=seed))
                print(f"{name}, split {seed + 1}", file=sys.stderr)
    results = {
        "situations": tables.summarise(pd.concat(draws)),
        "minutes": round((time.perf_counter() - started) / 60),
        "machine": machine(),
    }
    write_json(plain(results), BENCHMARKS / (f"trust-{release}.json" if release else "trust.json"))
    if not release:
        sys.exit(tables.publish())


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
