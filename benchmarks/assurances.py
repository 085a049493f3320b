"""Whether warnings and marks of change come when they should, and only then."""

import numpy as np
import pandas as pd

from benchmarks.topics import LEVEL, Model, Topics
from sentiquant.inference.changes import find_changes
from sentiquant.inference.drift import DriftCheck, common_words
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.evidence import Evidence
from sentiquant.metrics.shares import group_means
from sentiquant.text.word_counts import WordCounts

PERIODS, ROWS_A_PERIOD, SERIES, STEP = 10, (200, 1000), 500, 0.25
HALFWAY = PERIODS // 2
# For each period, the share of its rows that are replaced by negative ones.
SHAPES = {
    "steady": np.zeros(PERIODS),
    "step": STEP * (np.arange(PERIODS) >= HALFWAY),
    "trend": np.linspace(0, STEP, PERIODS),
}


def measure(model: Model) -> dict:
    return {
        "groups": len(model.held_out.sizes),
        "drift_alarms": _drift_alarms(model),
        "changes": {size: _changes_found(model, size) for size in ROWS_A_PERIOD},
    }


def alarms_on(model: Model, topics: Topics) -> float:
    drift = model.predictor.drift
    signs = drift.signs(WordCounts.of(topics.texts), topics.outputs.probabilities)
    groups = zip(group_means(signs, topics.groups), topics.sizes, strict=True)
    return float(np.mean([bool(drift.differences(*each)) for each in groups]))


def _drift_alarms(model: Model) -> float:
    """Each group as a file of its own."""
    topics, alarms = model.held_out, []
    words, signs = common_words(model.rows["text"], model.rows["fold"].to_numpy())
    signs, probabilities = signs[topics.texts.index], topics.outputs.probabilities
    for inside in (topics.groups == group for group in range(len(topics.sizes))):
        others = pd.factorize(topics.groups[~inside])[0]
        check = DriftCheck(words, len(topics.sizes) - 1)
        check.fit(signs[~inside], probabilities[~inside], others)
        means = np.append(signs[inside].mean(axis=0), probabilities[inside].max(axis=1).mean())
        alarms.append(bool(check.differences(means, inside.sum())))
    return float(np.mean(alarms))


def _changes_found(model: Model, size: int) -> dict[str, float]:
    """The share of series with a mark. A step's counts only within a period of it."""
    marks = {shape: _marks(model, size, replaced) for shape, replaced in SHAPES.items()}
    near_the_step = np.abs(np.arange(PERIODS) - HALFWAY) <= 1
    return {
        "steady": marks["steady"].any(axis=1).mean(),
        "step": marks["step"][:, near_the_step].any(axis=1).mean(),
        "away_from_the_step": marks["step"][:, ~near_the_step].any(axis=1).mean(),
        "trend": marks["trend"].any(axis=1).mean(),
    }


def _marks(model: Model, size: int, replaced: np.ndarray) -> np.ndarray:
    """Whether each period of each series has one."""
    topics, quantifier, rng = (
        model.held_out,
        model.predictor.quantifier_in_use,
        np.random.default_rng(0),
    )
    negative = topics.y < 2
    chances = [(1 - part) / len(negative) + part * negative / negative.sum() for part in replaced]
    votes = quantifier.votes(topics.outputs)
    period, one_series = np.repeat(np.arange(PERIODS), size), np.zeros(PERIODS, dtype=int)
    marked = []
    for _ in range(SERIES):
        rows = np.concatenate([rng.choice(len(negative), size, p=each) for each in chances])
        shares = quantifier.adjust(group_means(votes[rows], period))
        estimate = Estimate.unbounded(shares, LEVEL)  # the marks don't depend on the intervals
        evidence = Evidence.of_rows(topics.outputs.probabilities[rows], period)
        found = find_changes(evidence, estimate, one_series, 1 - LEVEL)
        marked.append(found.marks.any(axis=1))
    return np.array(marked)
