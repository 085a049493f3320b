"""Choosing each row's label so as to do best by a metric, given calibrated probabilities."""

import numpy as np

from sentiquant.metrics.base import Metric

_ROUNDS = 10
_STEP = 1e-6


def metric_gains(metric: Metric, probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """What answering each label (across) adds to the metric, for each true label (down).

    This is the metric's slope at the confusion matrix. For accuracy it leads to the likeliest
    label, for `mae` to the median, and for the macro metrics to the same once each probability is
    divided by its label's share. F1's slope depends on the answers, so the two are found in turns.
    """
    count = probabilities.shape[1]
    gains = np.eye(count)
    # For each cell of the confusion matrix, a matrix that adds a step to that cell alone.
    nudges = _STEP * np.eye(count**2).reshape(count, count, count, count)
    for _ in range(_ROUNDS):
        cells = y * count + decide(probabilities, gains)
        confusion = np.bincount(cells, minlength=count**2).reshape(count, count) / len(y)
        gains = metric.sign * (metric.of(confusion + nudges) - metric.of(confusion)) / _STEP
    return gains


def decide(probabilities: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return (probabilities @ gains).argmax(axis=1)
