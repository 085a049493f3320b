"""Samples of a corpus, as a survey or a tracker would have them, and a scorer for each."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import sentiquant
from benchmarks.trust import stars

SCALES = {
    "airlines": ["negative", "neutral", "positive"],
    "reviews": [1, 2, 3, 4, 5],
    "tweets": [-2, -1, 0, 1, 2],
}
_HEAVIEST_LABEL = 3  # times the weight of the lightest
_WEIGHT_SD = 0.5  # on a log scale, among rows with one label
_AS_USUAL = 0.7  # the chance that a row has its respondent's usual label


class Sample(NamedTuple):
    rows: pd.DataFrame
    options: dict[str, Any]  # that say how it was drawn


Draw = Callable[[pd.DataFrame, int, Generator], Sample]


@cache
def corpus(name: str) -> pd.DataFrame:
    rows = stars.with_scores(name).drop(columns=["group", "day"], errors="ignore")
    return rows.assign(rank=rows["label"].map(SCALES[name].index))


def taken(rows: pd.DataFrame, positions: np.ndarray) -> pd.DataFrame:
    """A row that is drawn twice stands for two people, so each gets a text of its own."""
    drawn = rows.iloc[positions].reset_index(drop=True)
    return drawn.assign(text=drawn["text"] + " " + drawn.index.astype(str))


def plain(rows: pd.DataFrame, size: int, rng: Generator) -> Sample:
    return Sample(taken(rows, rng.integers(len(rows), size=size)), {})


def weighted(rows: pd.DataFrame, size: int, rng: Generator) -> Sample:
    """Happier people answer less often, and weights make up for it."""
    by_label = _HEAVIEST_LABEL ** (rows["rank"] / rows["rank"].max())
    weights = by_label * rng.lognormal(0, _WEIGHT_SD, len(rows))
    positions = rng.choice(len(rows), size, p=1 / weights / (1 / weights).sum())
    return Sample(taken(rows.assign(weight=weights), positions), {"weight": "weight"})


def clustered(rows: pd.DataFrame, size: int, rng: Generator) -> Sample:
    """A respondent has four rows on average, or two in a sample of ten."""
    person = np.cumsum(rng.random(size) < (0.25 if size > 10 else 0.5))
    usual = rng.choice(rows["rank"], size + 1)[person]
    ranks = np.where(rng.random(size) < _AS_USUAL, usual, rng.choice(rows["rank"], size))
    positions = np.zeros(size, dtype=int)
    for rank, own in rows.groupby("rank").indices.items():
        positions[ranks == rank] = rng.choice(own, (ranks == rank).sum())
    return Sample(taken(rows, positions).assign(person=person), {"respondent": "person"})


def scorer_for(
    name: str, sample: Sample, labels: int, seed: int, by: str | None = None
) -> Callable[..., pd.DataFrame]:
    """Calls a method of the true labels or, given `labels`, of `off-the-shelf` with an audit."""
    rows, options = sample
    model = sentiquant.load(label="label", scale=SCALES[name])
    if labels:
        model = sentiquant.load(predicted="prediction", scale=SCALES[name])
        rows = rows.rename(columns={"label": "truth"})
        sheet = model.audit(rows, by, total=labels, seed=seed, **options)
        options = options | {"audit": sheet.assign(label=sheet["truth"])}

    def call(method: str, **further: Any) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):
            return getattr(model, method)(rows, **options, **further)

    return call
