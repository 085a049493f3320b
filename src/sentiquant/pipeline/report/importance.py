"""Which settings mattered in a study.

Optuna's measures would import scikit-learn, which takes longer than drawing a small report.
"""

from typing import Any

import numpy as np
import pandas as pd

_FEWEST_TRIALS = 6


def importances(trials: list[dict[str, Any]], metric: str) -> dict[str, float]:
    """The part of the trials' ranking that each setting explains alone, largest first."""
    finished = [trial for trial in trials if not trial["pruned"]]
    ranking = pd.Series([trial["scores"][metric] for trial in finished]).rank()
    if len(finished) < _FEWEST_TRIALS or ranking.nunique() < 2:
        return {}
    parts = {}
    for name in finished[0]["settings"]:
        values = [trial["settings"][name] for trial in finished]
        if len(set(values)) > 1:
            parts[name] = _adjusted_r_squared(_terms(values), ranking.to_numpy())
    return {name: parts[name] for name in sorted(parts, key=lambda name: -parts[name])}


def _terms(values: list[Any]) -> np.ndarray:
    """A setting's regression terms: a column for each choice or, for numbers, a parabola.

    The best number may lie in the middle. Numbers are ranked, with None, no limit, as the largest.
    """
    if all(value is None or type(value) in (int, float) for value in values):
        ranks = pd.Series(values, dtype=float).rank(na_option="bottom")
        return np.vander(ranks, 3)
    return pd.get_dummies([repr(value) for value in values]).to_numpy(float)


def _adjusted_r_squared(terms: np.ndarray, y: np.ndarray) -> float:
    weights, _, fitted_terms, _ = np.linalg.lstsq(terms, y)
    if fitted_terms == len(y):  # each trial made another choice, which shows nothing
        return 0.0
    unexplained = ((y - terms @ weights) ** 2).sum() / (len(y) - fitted_terms)
    return max(0.0, 1 - unexplained / y.var(ddof=1))
