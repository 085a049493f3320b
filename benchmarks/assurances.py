"""Whether intervals hold, and warnings stay silent, on groups that had no part in setting them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.topics import LEVEL, Model, Topics
from sentiquant.metrics.shares import group_means
from sentiquant.quantify.changes import changes
from sentiquant.quantify.drift import DriftCheck, common_words
from sentiquant.quantify.intervals import HeldOutErrors

PERIODS, ROWS_A_PERIOD, SERIES, STEP = 10, (200, 1000), 500, 0.25


def measure(model: Model) -> dict:
    return _coverage(model) | {
        "groups": len(model.held_out.sizes),
        "drift_alarms": _drift_alarms(model),
        "changes": {
            size: {
                "steady": _changes_marked(model, size, 0),
                "stepped": _changes_marked(model, size, STEP),
            }
            for size in ROWS_A_PERIOD
        },
    }


def on_new_groups(model: Model, topics: Topics) -> dict:
    predictor = model.predictor
    shares = predictor.counting.quantify(topics.outputs, topics.groups)
    estimate = predictor.errors.estimate(shares, topics.sizes, LEVEL)
    signs = predictor.drift.signs(topics.texts, topics.outputs.probabilities)
    groups = zip(group_means(signs, topics.groups), topics.sizes, strict=True)
    return topics.judge(shares, estimate.low, estimate.high) | {
        "groups": len(shares),
        "drift_alarms": np.mean([bool(predictor.drift.differences(*each)) for each in groups]),
    }


def _without(errors: HeldOutErrors, groups: np.ndarray | int) -> HeldOutErrors:
    kept = {
        n: np.delete(getattr(errors, n), groups, axis=0) for n in ("estimates", "truths", "sizes")
    }
    return replace(errors, independent=len(kept["sizes"]), **kept)


def _coverage(model: Model) -> dict:
    errors = model.predictor.errors
    each = [
        _without(errors, group).estimate(errors.estimates[[group]], errors.sizes[[group]], LEVEL)
        for group in range(len(errors.sizes))
    ]
    low, high = (np.vstack([getattr(found, end) for found in each]) for end in ("low", "high"))
    return model.held_out.judge(errors.estimates, low, high)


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


def _changes_marked(model: Model, size: int, step: float) -> dict[str, float]:
    """How many series get a mark. Halfway, `step` of the rows become negative ones.

    The same test on the true labels shows how much the rows can tell at all.
    """
    topics, predictor, rng = model.held_out, model.predictor, np.random.default_rng(0)
    low = topics.y < 2
    mixes = [(1 - share) / len(low) + share * low / low.sum() for share in (0, step)]
    period, before, marked = np.repeat(np.arange(PERIODS), size), np.arange(PERIODS - 1), []
    for _ in range(SERIES):
        rows = np.concatenate([rng.choice(len(low), len(period) // 2, p=mix) for mix in mixes])
        shares = predictor.counting.quantify(topics.outputs[rows], period)
        ours = predictor.errors.estimate(shares, np.bincount(period), LEVEL)
        true = group_means(topics.truth[rows], period)
        counted = replace(ours, shares=true, sampling_variance=true * (1 - true) / size)
        marked.append([changes(each, before, before + 1).any() for each in (ours, counted)])
    return dict(zip(("model", "true_labels"), np.mean(marked, axis=0), strict=True))
