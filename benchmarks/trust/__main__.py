"""The first part of `make trust`: trained models' shares and intervals, in every situation."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd

from benchmarks.publishing import BENCHMARKS, plain
from benchmarks.trust import tables
from benchmarks.trust.situations import SITUATIONS, try_split
from sentiquant.storage import write_json


def main() -> None:
    for training, _ in SITUATIONS.values():
        training.source()  # now, as two workers could not both download it
    draws = []
    with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as workers:
        jobs = {
            (name, seed): workers.submit(try_split, name, seed)
            for name, (training, _) in SITUATIONS.items()
            for seed in range(training.splits)
        }
        for (name, seed), job in jobs.items():
            draws.append(job.result().assign(training=name, split=seed))
            print(f"{name}, split {seed + 1}", file=sys.stderr)
    results = {"situations": tables.summarise(pd.concat(draws))}
    write_json(plain(results), BENCHMARKS / "trust.json")
    sys.exit(tables.publish())


if __name__ == "__main__":
    main()
