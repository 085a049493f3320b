"""The paired bootstrap: every system is scored on the same redrawn topics or headlines."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sentiquant.metrics.base import Tallies

DRAWS = 2000
LEVEL = 0.95
_DRAWS_AT_ONCE = 50


@dataclass(frozen=True)
class Difference:
    """By how much one system leads another on a metric, with a percentile interval."""

    metric: str
    better: str
    worse: str
    lead: float
    low: float
    high: float

    @property
    def survives(self) -> bool:
        return self.low > 0


def compare(systems: Mapping[str, Tallies], seed: int) -> list[Difference]:
    """Every pair of systems under every metric. The tallies must cover the same units."""
    metrics = next(iter(systems.values())).metrics
    stacked = np.stack([tallies.by_unit for tallies in systems.values()], axis=1).astype(float)
    redrawn = redrawn_totals(stacked, seed)
    names, differences = list(systems), []
    for name, metric in metrics.items():
        observed = metric.sign * metric.of(stacked.sum(axis=0))
        draws = metric.sign * metric.of(redrawn)
        for a, b in combinations(np.argsort(-observed, kind="stable"), 2):
            low, high = np.quantile(draws[:, a] - draws[:, b], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
            lead = float(observed[a] - observed[b])
            differences.append(Difference(name, names[a], names[b], lead, float(low), float(high)))
    return differences


def redrawn_totals(by_unit: np.ndarray, seed: int) -> np.ndarray:
    rng, count = np.random.default_rng(seed), len(by_unit)
    totals = []
    for _ in range(DRAWS // _DRAWS_AT_ONCE):
        times_drawn = rng.multinomial(count, np.full(count, 1 / count), _DRAWS_AT_ONCE)
        totals.append(np.tensordot(times_drawn, by_unit, 1))
    return np.concatenate(totals)
