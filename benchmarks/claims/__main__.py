"""`make benchmark-claims [SEED=1]`. It writes docs/results/reports.md, unless a seed is given."""

import os
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

import sentiquant
from benchmarks.answers import airlines
from benchmarks.claims.reader import Reader, sentences_of
from benchmarks.claims.stories import FRAME, STORIES, WORSENING_THEME, population
from benchmarks.claims.truth import ALL, Truth, group_in, sign
from benchmarks.publishing import BENCHMARKS, fill, plain, table
from benchmarks.trust import sources
from sentiquant.storage import write_json

FILES_A_STORY, LABELS = 50, 200
MOST_FALSE, LEAST_LEADING = 0.1, 0.85
TRUE_LABELS, AUDITED = "True labels", "Model and audit"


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


def judge(scratch: Path, tweets: pd.DataFrame, seed: int, file: tuple[str, int]) -> list[dict]:
    story, number = file
    rng = np.random.default_rng([seed, list(STORIES).index(story), number])
    is_large = number % 2 == 0
    truth = Truth(population(story, rng, is_large=is_large))
    rows = truth.population.draw(tweets, rng)
    unlabelled, sheet = airlines.audited(_model(scratch), rows, LABELS, number)
    report = scratch / f"{os.getpid()}.html"
    options = {"date": "date", "every": "month", "themes": FRAME, "encoder": "none"}

    lines = []
    for name, scorer, texts, audit in [
        (TRUE_LABELS, airlines.true_labels(), rows, None),
        (AUDITED, _model(scratch), unlabelled, sheet),
    ]:
        with warnings.catch_warnings(action="ignore"):
            scorer.quantify(texts, "group", audit=audit, report=report, **options)
        reader = Reader(truth, sentences_of(report.read_text("utf-8")))
        lines.append(
            {"story": story, "file": number, "scorer": name, "false": reader.false}
            | {"leads": _leads(story, reader) if is_large and story != "Nothing" else np.nan}
            | {"holds": reader.interval_holds}
            | {"simple": _simple_tests_err(truth, rows) if name == TRUE_LABELS else np.nan}
        )
    return lines


@cache
def _model(scratch: Path) -> sentiquant.Model:
    with chdir(scratch / "airlines"):
        return sentiquant.load("airlines@challenger")


def _leads(story: str, reader: Reader) -> bool:
    """Whether what was planted is the change that the opening tells, with what marks it out."""
    planted, told = reader.truth.population, reader.told
    groups = ALL if planted.group is None else [planted.group]
    ways = [change.way for change in reader.changes if change.groups == groups]
    is_told = planted.direction in ways[:2] if planted.direction else not reader.changes
    marks_it_out = {
        "A fall and a partial rebound": told.get("turn") == planted.direction,
        "A moving mix": "mix" in told,
        "A viral text": "copies" in told,
        "One theme worsening in one group": told.get("theme") == WORSENING_THEME,
        "Thin ends": "thin" not in told,
    }
    return is_told and told.get("group") == planted.group and marks_it_out.get(story, True)


def _simple_tests_err(truth: Truth, rows: pd.DataFrame) -> bool:
    """t-tests at 10%, of the last month against the first, and of the two extreme groups."""
    nets = airlines.net_of(rows["label"])
    months, groups = (dict(list(nets.groupby(rows[name]))) for name in ("date", "group"))
    worst, *_, best = sorted(groups, key=lambda name: groups[name].mean())
    by_month, by_group = truth.by_month(ALL), truth.by_group()
    claims = [
        (months[max(months)], months[min(months)], by_month[-1] - by_month[0]),
        (groups[best], groups[worst], by_group[group_in(best)] - by_group[group_in(worst)]),
    ]
    with warnings.catch_warnings(action="ignore"):  # a thin month may have no variance
        tests = [(ttest_ind(a, b), sign(difference)) for a, b, difference in claims]
    return any(test.pvalue < 0.1 and np.sign(test.statistic) != way for test, way in tests)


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
