"""`ppi-python` (PPI++; Angelopoulos, Duchi and Zrnic, 2023) on an audit, a group at a time."""

import numpy as np
from ppi_py import ppi_mean_ci


def estimate(
    truth: np.ndarray, guesses: np.ndarray, groups: np.ndarray, drawn: np.ndarray, level: float
) -> tuple[np.ndarray, ...]:
    """Shares and, if every group has two labels, their intervals' ends. Groups count from 0."""
    ends = []
    for group in range(groups.max() + 1):
        labelled, others = (groups == group) & drawn, (groups == group) & ~drawn
        if not others.any():
            ends.append([truth[labelled].mean(axis=0)] * 2)
            continue
        # One label can't tune the weight of the guesses, so it gets plain PPI.
        weight = None if labelled.sum() > 1 else 1
        ends.append(
            ppi_mean_ci(
                truth[labelled], guesses[labelled], guesses[others], alpha=1 - level, lam=weight
            )
        )
    low, high = np.moveaxis(ends, 1, 0)
    shares = ((low + high) / 2).clip(0)
    intervals = (low.clip(0, 1), high.clip(0, 1)) if np.bincount(groups, drawn).min() > 1 else ()
    return shares / shares.sum(axis=1, keepdims=True), *intervals
