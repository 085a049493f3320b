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
