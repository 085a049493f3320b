"""`make benchmark-claims [SEED=1]`. It writes docs/results/reports.md, unless a seed is given."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.answers import airlines
from benchmarks.claims.files import judge
from benchmarks.claims.stories import FRAME, STORIES
from benchmarks.publishing import BENCHMARKS, fill, plain, table
from benchmarks.trust import sources
from sentiquant.storage import write_json

FILES_A_STORY = 50
MOST_FALSE, LEAST_LEADING = 0.1, 0.85


def main(seed: int) -> str | None:
    with TemporaryDirectory() as scratch:
        _, tweets = airlines.trained(Path(scratch))
        reason = sources.airline_reasons()[tweets.index]
        kind = reason.where(reason.isin(FRAME), "another complaint")
        tweets = tweets.assign(kind=kind.where(tweets["label"] == "negative", tweets["label"]))
        files = product(STORIES, range(FILES_A_STORY))
        with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as workers:
            judged = workers.map(partial(judge, Path(scratch), tweets, seed), files, chunksize=10)
            found = pd.DataFrame([line for lines in judged for line in lines])

    for line in found[found["false"].astype(bool)].itertuples():
        print(f"{line.story} {line.file}, {line.scorer}:", *line.false, sep="\n  ")
    lines = list(_summary(found))
    written = table(list(lines[0]), map(dict.values, lines))
    print(written)
    if not seed:
        write_json(plain({"claims": lines}), BENCHMARKS / "claims.json")
        fill("docs/results/reports.md", "claims", written)
    totals = [line for line in lines if line["Story"] == "All"]
    if any(x["False"] > MOST_FALSE or x["Large story leads"] < LEAST_LEADING for x in totals):
        return "A target is missed."
    return None


def _summary(found: pd.DataFrame) -> Iterator[dict]:
    for scorer, own in found.groupby("scorer", sort=False):
        for story, files in [*own.groupby("story", sort=False), ("All", own)]:
            means = files[["leads", "holds", "simple"]].astype(float).mean()
            leads, holds, simple = (None if np.isnan(each) else each for each in means)
            yield {
                "Answers": scorer,
                "Story": story,
                "False": files["false"].astype(bool).mean(),
                "False by t-tests": simple,
                "Large story leads": leads,
                "Range holds": holds,
            }


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 0))
