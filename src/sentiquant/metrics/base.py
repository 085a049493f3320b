"""Metrics as functions of tallies that add up over rows, so resampling is a matrix product."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

HIGHER, LOWER = 1, -1


@dataclass(frozen=True)
class Metric:
    sign: int  # HIGHER or LOWER, whichever is better
    of: Callable[[np.ndarray], np.ndarray]  # summed tallies, with any leading axes, to values
    meaning: str

    def __str__(self) -> str:
        return f"{self.meaning}; {self.direction}"

    @property
    def direction(self) -> str:
        return "higher is better" if self.sign == HIGHER else "lower is better"


@dataclass(frozen=True)
class Tallies:
    """One system's tallies, a row for each unit that a bootstrap would draw."""

    by_unit: np.ndarray
    metrics: Mapping[str, Metric]

    def scores(self) -> dict[str, float]:
        total = self.by_unit.sum(axis=0)
        return {name: float(metric.of(total)) for name, metric in self.metrics.items()}


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Division that gives 0 for 0/0, as the official scorers do."""
    return top / np.where(bottom == 0, np.inf, bottom)
