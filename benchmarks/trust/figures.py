"""Estimates against the true shares. Each is a table of groups by labels, in one order."""

import numpy as np
import pandas as pd

ROUNDING = 1e-9

Shares = np.ndarray | pd.DataFrame


def emd(estimated: Shares, true: Shares) -> float:
    """The mean over the groups, which is NaN if one has no estimate."""
    return np.abs(np.asarray(estimated - true).cumsum(axis=1)).sum(axis=1).mean()


def inside(true: Shares, low: Shares, high: Shares) -> Shares:
    return (low - ROUNDING <= true) & (true <= high + ROUNDING)


def judged(true: Shares, estimated: Shares, low: Shares, high: Shares) -> dict[str, float]:
    return {
        "emd": emd(estimated, true),
        "coverage": inside(true, low, high).mean(axis=None),
        "width": (high - low).mean(axis=None),
    }
