"""Simulated audits, with gold labels in place of a person's, and two peers on the same labels."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks import ppi_peer
from benchmarks.topics import LEVEL, Topics
from sentiquant.inference.correction import Correction
from sentiquant.inference.recalibration import Recalibration

DRAWS = 20


def simulate(topics: Topics, labels_a_topic: int) -> dict[str, dict]:
    """Each method's mean over the draws."""
    found = {name: [] for name in METHODS}
    for seed in range(DRAWS):
        lots = pd.Series(np.random.default_rng(seed).random(len(topics.y)))
        drawn = lots.groupby(topics.groups).rank().to_numpy() <= labels_a_topic
        for name, method in METHODS.items():
            found[name].append(topics.judge(*method(topics, drawn)))
    return {
        name: {key: np.mean([draw[key] for draw in draws], axis=0) for key in draws[0]}
        for name, draws in found.items()
    }


def _ours(topics: Topics, drawn: np.ndarray) -> tuple[np.ndarray, ...]:
    probabilities = topics.outputs.probabilities
    weights = drawn * (topics.sizes / np.bincount(topics.groups, drawn))[topics.groups]
    recalibration = Recalibration.fit(probabilities[drawn], topics.truth[drawn], weights[drawn])
    sums = recalibration.row_sums(probabilities, topics.truth * drawn[:, None], weights)
    estimate = Correction(sums.by_group(topics.groups)).estimate(LEVEL)
    return estimate.shares, estimate.low, estimate.high


def _prediction_powered(topics: Topics, drawn: np.ndarray) -> tuple[np.ndarray, ...]:
    return ppi_peer.estimate(
        topics.truth, topics.outputs.probabilities, topics.groups, drawn, LEVEL
    )


def _labels_alone(topics: Topics, drawn: np.ndarray) -> tuple[np.ndarray, ...]:
    """The sample's shares, with a normal interval for a finite group."""
    labels = pd.DataFrame(topics.truth)[drawn].groupby(topics.groups[drawn])
    count, sizes = labels.size().to_numpy()[:, None], topics.sizes[:, None]
    shares = labels.mean().to_numpy()
    margin = ndtri(0.5 + LEVEL / 2) * np.sqrt(labels.var().to_numpy() / count * (1 - count / sizes))
    ends = [(shares + side * margin).clip(0, 1) for side in (-1, 1) if count.min() > 1]
    return shares, *ends


METHODS = {"sentiquant": _ours, "PPI": _prediction_powered, "labels alone": _labels_alone}
