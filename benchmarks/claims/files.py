"""One simulated file: its two reports, and how their openings fare."""

import os
import warnings
from contextlib import chdir
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

import sentiquant
from benchmarks.answers import airlines
from benchmarks.claims.reader import Reader, sentences_of
from benchmarks.claims.stories import FRAME, STORIES, WORSENING_THEME, population
from benchmarks.claims.truth import ALL, Truth, group_in, sign

LABELS = 200
TRUE_LABELS, AUDITED = "True labels", "Model and audit"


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
