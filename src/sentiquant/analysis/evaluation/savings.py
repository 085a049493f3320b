"""The part of an audit's labels that a scorer saves.

An audit's variance is that of the labels around the scorer's recalibrated probabilities. With no
scorer, it is their variance around their mean. Labels are needed in proportion to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.advice import FEWEST_LABELS
from sentiquant.analysis.scorers.base import Description
from sentiquant.inference.correction import NOISE_PRIOR_ROWS
from sentiquant.inference.recalibration import Recalibration, label_counts
from sentiquant.metrics.paired import Bounded, Redrawn, pooled_units

AUDIT_LABELS = 120  # each fit learns from at most as many as a first audit has
_FOLDS = 10
_MOST_ROWS = 20_000  # so many tell the savings to about a point


@dataclass(frozen=True)
class Sample:
    """Rows with each scorer's probabilities, which would be too large to keep for all rows."""

    rows: pd.DataFrame  # each one's `y`, `weight`, `unit`, and a random `lot`
    probabilities: Sequence[np.ndarray]  # of each scorer's own labels

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.rows.iloc[rows], [each[rows] for each in self.probabilities])

    def __add__(self, later: Self) -> Self:
        pairs = zip(self.probabilities, later.probabilities, strict=True)
        return type(self)(pd.concat([self.rows, later.rows]), list(map(np.concatenate, pairs)))

    def thinned(self) -> Self:
        return self[np.argsort(self.rows["lot"].to_numpy())[:_MOST_ROWS]]


def labels_saved(sample: Sample, scorers: Sequence[Description]) -> Bounded:
    """Each row is predicted by a fit to other texts. NaN if the rows are too few, or all alike."""
    rows = sample.rows
    if rows["unit"].nunique() < FEWEST_LABELS or rows["y"].nunique() < 2:
        return Bounded(*np.full((3, len(scorers)), np.nan))
    truth = scorers[0].scale.as_shares(rows["y"].to_numpy())
    weights, units = rows["weight"].to_numpy(), pooled_units(rows["unit"].to_numpy())
    by_unit = []
    for scorer, own in zip(scorers, sample.probabilities, strict=True):
        predicted = _held_out(scorer, own, truth, weights, units % _FOLDS)
        squares = [((truth - predicted) ** 2).sum(axis=1), (truth**2).sum(axis=1)]
        terms = [np.ones(len(rows)), *squares, *truth.T]
        by_unit.append(np.column_stack([np.bincount(units, weights * term) for term in terms]))
    return Redrawn.of(np.stack(by_unit, axis=1), np.bincount(units, weights)).interval(_saved)


def _saved(sums: np.ndarray) -> np.ndarray:
    means = sums[..., 1:] / sums[..., :1]
    errors, variance = means[..., 0], means[..., 1] - (means[..., 2:] ** 2).sum(axis=-1)
    trusted = AUDIT_LABELS / (AUDIT_LABELS + NOISE_PRIOR_ROWS)  # as an audit doubts a few hits
    return trusted * (1 - errors / variance.clip(1e-12))


def _held_out(
    scorer: Description, own: np.ndarray, truth: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """Each row's probabilities, as an audit of rows in the other folds would recalibrate them."""
    rng, predicted = np.random.default_rng(0), np.zeros(truth.shape)
    for fold in range(_FOLDS):
        held_out = folds == fold
        audit = rng.permutation(np.flatnonzero(~held_out))[:AUDIT_LABELS]
        # A label stands for itself and for one row more, times its weight.
        design = np.full(len(audit), 2.0), weights[audit]
        fitted, asked = own[audit], own[held_out]
        if scorer.label_map:
            learnt = scorer.label_map.learn(fitted, truth[audit], label_counts(*design)).learnt
            assert learnt is not None
            fitted, asked = fitted @ learnt, asked @ learnt
        predicted[held_out] = Recalibration.fit(fitted, truth[audit], *design).apply(asked)
    return predicted
