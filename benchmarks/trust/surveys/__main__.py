"""A part of `make trust`: surveys and trackers. It writes docs/results/surveys.md."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.publishing import BENCHMARKS, plain
from benchmarks.trust.surveys import claims, coverage, million, peers, samples, tables
from sentiquant.storage import write_json


def main() -> str | None:
    for name in samples.SCALES:
        samples.corpus(name)  # now, as two workers could not both download it
    with TemporaryDirectory() as scratch:  # first, while the cores are free
        results = {"million": list(million.measure(Path(scratch))), "peers": list(peers.measure())}
    jobs = {
        "coverage": (coverage.measure, product(samples.SCALES, coverage.DESIGNS, coverage.LABELS)),
        "false_claims": (claims.false_claims, product(claims.STEADY)),
        "planted": (claims.planted_found, product(claims.PLANTED)),
    }
    with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as workers:
        started = {
            part: [
                workers.submit(measure, *each, audited=audited)
                for each, audited in product(arguments, (False, True))
            ]
            for part, (measure, arguments) in jobs.items()
        }
        results |= {part: [job.result() for job in own] for part, own in started.items()}
    write_json(plain(results), BENCHMARKS / "trust-surveys.json")
    return tables.publish()


if __name__ == "__main__":
    sys.exit(main())
