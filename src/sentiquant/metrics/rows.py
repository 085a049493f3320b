"""Per-row metrics: SemEval-2016 Task 4's on labels, and SemEval-2017 Task 5's on ranges."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sentiquant.data.themes import is_of_mentions
from sentiquant.metrics.base import HIGHER, LOWER, Metric, Tallies, ratio
from sentiquant.scales import Scale

# On labels, a tally is a confusion matrix: gold down, predicted across.


def _hits(confusion: np.ndarray) -> np.ndarray:
    return np.linalg.diagonal(confusion)


def _steps(confusion: np.ndarray) -> np.ndarray:
    """For each gold label, the sum of its errors in steps along the scale."""
    ranks = np.arange(confusion.shape[-1])
    return (confusion * np.abs(ranks[:, None] - ranks)).sum(axis=-1)


def _micro(by_label: np.ndarray, confusion: np.ndarray) -> np.ndarray:
    return ratio(by_label.sum(axis=-1), confusion.sum(axis=(-2, -1)))


def _macro(by_label: np.ndarray, confusion: np.ndarray) -> np.ndarray:
    rows = confusion.sum(axis=-1)
    return ratio(ratio(by_label, rows).sum(axis=-1), np.count_nonzero(rows, axis=-1))


def _f1(confusion: np.ndarray) -> np.ndarray:
    """Each label's F1."""
    return ratio(2 * _hits(confusion), confusion.sum(axis=-1) + confusion.sum(axis=-2))


def _f1_pn(confusion: np.ndarray) -> np.ndarray:
    f1 = _f1(confusion)
    return (f1[..., 0] + f1[..., -1]) / 2


def _precision(confusion: np.ndarray) -> np.ndarray:
    return ratio(confusion[..., -1, -1], confusion[..., :, -1].sum(axis=-1))


def _recall(confusion: np.ndarray) -> np.ndarray:
    return ratio(confusion[..., -1, -1], confusion[..., -1, :].sum(axis=-1))


_SENTIMENT_METRICS = {
    "f1_pn": Metric(HIGHER, _f1_pn, "mean F1 of the two end labels"),
    "macro_recall": Metric(HIGHER, lambda c: _macro(_hits(c), c), "mean recall of the labels"),
    "accuracy": Metric(HIGHER, lambda c: _micro(_hits(c), c), "share of rows labelled rightly"),
    "mae_macro": Metric(LOWER, lambda c: _macro(_steps(c), c), "steps off, averaged by label"),
    "mae": Metric(LOWER, lambda c: _micro(_steps(c), c), "steps off, averaged by row"),
}
# Most texts don't mention most themes, so these give no credit for saying so.
_MENTION_METRICS = {
    "f1": Metric(HIGHER, lambda c: _f1(c)[..., -1], "F1 of the mentions, over all themes"),
    "precision": Metric(HIGHER, _precision, "share of the mentions found that are real"),
    "recall": Metric(HIGHER, _recall, "share of the real mentions that are found"),
}
LABEL_METRICS = _SENTIMENT_METRICS | _MENTION_METRICS

# On a range, a tally is these sums, of gold values G and predictions P.
_Sum = IntEnum("_Sum", "ROWS G P GG PP GP ERROR TEXTS TEXT_COSINE HYBRID", start=0)


def _cosine(sums: np.ndarray) -> np.ndarray:
    return ratio(sums[..., _Sum.GP], np.sqrt(sums[..., _Sum.GG] * sums[..., _Sum.PP]))


def _pearson(sums: np.ndarray) -> np.ndarray:
    rows, g, p, gg, pp, gp = np.moveaxis(sums[..., : _Sum.GP + 1], -1, 0)
    spread_g, spread_p = rows * gg - g * g, rows * pp - p * p
    # A constant's spread comes out as rounding error, not as zero.
    varies = (spread_g > 1e-10 * rows * gg) & (spread_p > 1e-10 * rows * pp)
    return ratio(rows * gp - g * p, np.sqrt(np.where(varies, spread_g * spread_p, 0)))


def _mean(total: _Sum, count: _Sum) -> Callable[[np.ndarray], np.ndarray]:
    return lambda sums: sums[..., total] / sums[..., count]


_RANGE_METRICS = {
    "cosine": Metric(HIGHER, _cosine, "cosine with the true scores"),
    "headline_cosine": Metric(
        HIGHER, _mean(_Sum.TEXT_COSINE, _Sum.TEXTS), "mean cosine within each text"
    ),
    "hybrid_cosine": Metric(
        HIGHER, _mean(_Sum.HYBRID, _Sum.ROWS), "cosine by text, or closeness if alone"
    ),
    "mae": Metric(LOWER, _mean(_Sum.ERROR, _Sum.ROWS), "mean distance from the true score"),
    "pearson": Metric(HIGHER, _pearson, "correlation with the true scores"),
}


def _range_terms(g: np.ndarray, p: np.ndarray, texts: np.ndarray) -> list[np.ndarray]:
    """What each row adds to each sum. The rows of one text split its term equally."""
    size, gg, pp, gp = (np.bincount(texts, term)[texts] for term in (None, g * g, p * p, g * p))
    cosine, error = ratio(gp, np.sqrt(gg * pp)), np.abs(g - p)
    alone = np.where((g == 0) | (g * p > 0), 1 - error, 0)
    hybrid = np.where(size > 1, cosine, alone)
    return [np.ones(len(g)), g, p, g * g, p * p, g * p, error, 1 / size, cosine / size, hybrid]


def moments(scale: Scale, tallies: np.ndarray) -> list[np.ndarray]:
    """The means of G, P, GG, PP and GP. On labels, G and P are ranks."""
    if scale.ordered:
        g, p = np.indices(tallies.shape[-2:])
        terms = (1, g, p, g * g, p * p, g * p)
        rows, *sums = ((tallies * term).sum(axis=(-2, -1)) for term in terms)
    else:
        rows, *sums = np.moveaxis(tallies[..., : _Sum.GP + 1], -1, 0)
    return [ratio(each, rows) for each in sums]


def row_metrics(scale: Scale) -> dict[str, Metric]:
    if not scale.ordered:
        return _RANGE_METRICS
    return _MENTION_METRICS if is_of_mentions(scale) else _SENTIMENT_METRICS


def tally_rows(
    scale: Scale,
    gold: np.ndarray,
    predicted: np.ndarray,
    texts: ArrayLike | None = None,
    units: ArrayLike | None = None,
    weights: np.ndarray | None = None,
) -> Tallies:
    """The tallies of each unit to resample. `texts` tells which rows share a headline."""
    unit = np.zeros(len(gold), dtype=int) if units is None else _codes(units)
    if scale.ordered:
        shape = (unit.max() + 1, len(scale), len(scale))
        cells = np.ravel_multi_index((unit, gold, predicted), shape)
        by_unit = np.bincount(cells, weights, minlength=np.prod(shape)).reshape(shape)
    else:
        text = np.arange(len(gold)) if texts is None else _codes(texts)
        terms = _range_terms(gold, predicted, text)
        weight = 1 if weights is None else weights
        by_unit = np.column_stack([np.bincount(unit, weight * term) for term in terms])
    return Tallies(by_unit, row_metrics(scale))


def score_rows(
    scale: Scale, gold: np.ndarray, predicted: np.ndarray, texts: ArrayLike | None = None
) -> dict[str, float]:
    return tally_rows(scale, gold, predicted, texts).scores()


def _codes(values: ArrayLike) -> np.ndarray:
    return pd.factorize(pd.Series(values))[0]
