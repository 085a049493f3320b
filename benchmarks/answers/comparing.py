"""How often `compare` sees a difference where there is none, and where there is one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.answers import airlines
from benchmarks.trust import stars

RUNS, DRAWS = 300, 40
PARTS, LABELS, FAR_APART = 6, 300, 0.3


def measure(scratch: Path) -> Iterator[dict]:
    model, new = airlines.trained(scratch)
    column = sentiquant.load(predicted="prediction", scale=airlines.WORDS)
    scorers = {
        "Trained, audit of 300": (model, new, LABELS),
        "`off-the-shelf`, audit of 300": (column, stars.with_scores("airlines"), LABELS),
        "Trained, no audit": (model, new, 0),
        "True labels": (airlines.true_labels(), new, 0),
    }
    for name, (scorer, rows, labels) in scorers.items():
        alarms = [
            _compared(scorer, _random_parts(rows, seed), labels, seed)["differs"].any()
            for seed in range(RUNS)
        ]
        found = [_found(scorer, rows, labels, seed) for seed in range(DRAWS if labels else 1)]
        yield {
            "Scorer": name,
            "Random parts: runs with any `differs`": np.mean(alarms),
            f"Airlines over {FAR_APART} apart: pairs found": np.mean(found),
            "Worst draw": min(found),
        }


def _random_parts(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    names = sorted(rows["group"].unique())
    own = rows[rows["group"] == names[seed % len(names)]]
    return own.assign(group=np.random.default_rng([seed, 1]).permutation(len(own)) % PARTS)


def _found(model: sentiquant.Model, rows: pd.DataFrame, labels: int, seed: int) -> float:
    """A pair counts only if its difference has the right sign."""
    net = airlines.net_of(rows["label"]).groupby(rows["group"]).mean()
    pairs = _compared(model, rows, labels, seed)
    apart = pairs["a"].map(net) - pairs["b"].map(net)
    is_found = pairs["differs"] & (pairs["difference"] * apart > 0)
    return is_found[apart.abs() > FAR_APART].mean()


def _compared(model: sentiquant.Model, rows: pd.DataFrame, labels: int, seed: int) -> pd.DataFrame:
    if not labels:
        return model.compare(rows, "group")
    file, sheet = airlines.audited(model, rows, labels, seed)
    return model.compare(file, "group", audit=sheet)
