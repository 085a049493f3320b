"""A model of 1,500 airline tweets, and the tweets that it never saw."""

from pathlib import Path

import pandas as pd

import sentiquant
from benchmarks.trust import sources
from benchmarks.trust.training import Training

WORDS = ["negative", "neutral", "positive"]


def trained(scratch: Path) -> tuple[sentiquant.Model, pd.DataFrame]:
    training = Training(sources.airlines, ",".join(WORDS), splits=1, labels=1500)
    halves = training.halves(0)
    return training.model(halves.training, scratch / "airlines"), halves.new


def true_labels() -> sentiquant.Model:
    return sentiquant.load(label="label", scale=WORDS)


def audited(
    model: sentiquant.Model, rows: pd.DataFrame, labels: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows without their labels, and a sheet of them that the true labels fill in."""
    file = rows.drop(columns="label").assign(row=rows.index)
    sheet = model.audit(file, "group", total=labels, seed=seed)
    return file, sheet.assign(label=sheet["row"].map(rows["label"]))


def net_of(labels: pd.Series) -> pd.Series:
    return labels.map(dict(zip(WORDS, (-1, 0, 1), strict=True)))
