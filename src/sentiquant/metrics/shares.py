"""Errors in shares, as in SemEval-2016 Task 4: each is a mean over groups."""

import numpy as np

from sentiquant.metrics.base import LOWER, Metric, Tallies


def _mean(column: int, meaning: str) -> Metric:
    return Metric(LOWER, lambda sums: sums[..., column] / sums[..., -1], meaning)


SHARE_METRICS = {
    "kld": _mean(0, "divergence from the true shares"),
    "ae": _mean(1, "mean error of a share"),
    "rae": _mean(2, "a share's error, relative to its size"),
    "emd": _mean(3, "share misplaced, times the steps off"),
}


def tally_shares(
    true: np.ndarray, estimated: np.ndarray, sizes: np.ndarray, weights: np.ndarray | None = None
) -> Tallies:
    """Each group's errors. Both arrays of shares are (groups, labels), in the scale's order."""
    epsilon = 1 / (2 * sizes[:, None])
    p, q = ((shares + epsilon) / (1 + epsilon * true.shape[1]) for shares in (true, estimated))
    errors = [
        (p * np.log(p / q)).sum(axis=1),
        np.abs(true - estimated).mean(axis=1),
        (np.abs(p - q) / p).mean(axis=1),
        earth_movers_distance(true, estimated),
    ]
    by_group = np.column_stack([*errors, np.ones(len(true))])
    return Tallies(by_group if weights is None else by_group * weights[:, None], SHARE_METRICS)


def earth_movers_distance(true: np.ndarray, estimated: np.ndarray) -> np.ndarray:
    """Each group's misplaced share, times the steps along the scale that it is off."""
    return np.abs(np.cumsum(true - estimated, axis=1)).sum(axis=1)


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean of each column for groups numbered from 0. Of one-hot labels, these are shares."""
    sizes = np.bincount(groups)
    sums = np.array([np.bincount(groups, column) for column in values.T])
    return sums.reshape(values.shape[1], len(sizes)).T / sizes[:, None]
