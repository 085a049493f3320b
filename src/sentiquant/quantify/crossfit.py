"""Scoring what is learnt from held-out outputs, so that no fold helps to estimate itself."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC

_DRAWS_A_FOLD, _ROWS_A_DRAW = 40, 100


@dataclass(frozen=True)
class Samples:
    """Sets of rows whose true shares are known. Each lies within one fold."""

    rows: np.ndarray
    sample: np.ndarray  # for each of `rows`, its sample's number

    @classmethod
    def of_groups(cls, groups: pd.Series) -> "Samples":
        rows = np.flatnonzero(groups != "")
        return cls(rows, pd.factorize(groups.iloc[rows])[0])

    @classmethod
    def drawn(cls, y: np.ndarray, folds: np.ndarray, seed: int) -> "Samples":
        """For data with too few groups: samples whose shares vary around the training shares."""
        rng, counts, drawn = np.random.default_rng(seed), np.bincount(y), []
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            labels, label, available = np.unique(y[rows], return_inverse=True, return_counts=True)
            concentration = 2 * len(labels) * counts[labels] / len(y)
            for shares in rng.dirichlet(concentration.clip(0.1), _DRAWS_A_FOLD):
                drawn.append(rng.choice(rows, _ROWS_A_DRAW, p=(shares / available)[label]))
        return cls(np.concatenate(drawn), np.repeat(np.arange(len(drawn)), _ROWS_A_DRAW))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.sample)

    def true_shares(self, y: np.ndarray, labels: int) -> np.ndarray:
        return group_means(np.eye(labels)[y[self.rows]], self.sample)


def validate_decoding(
    scores: np.ndarray, y: np.ndarray, folds: np.ndarray, metric: str
) -> np.ndarray:
    """Each row's best label by the metric, with the calibration fitted on the other folds."""
    labels = np.zeros(len(y), dtype=int)
    for held in (folds == fold for fold in np.unique(folds)):
        labels[held] = Calibration(metric).fit(scores[~held], y[~held]).outputs(scores[held]).labels
    return labels


def validate_quantifiers(
    quantifiers: Mapping[str, type[CC]],
    scores: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    samples: Samples,
    decode_for: str | None = None,
) -> dict[str, np.ndarray]:
    """Each sample's estimated shares, with calibration and quantifier fitted on the other folds."""
    estimates = {name: np.zeros((len(samples.sizes), scores.shape[1])) for name in quantifiers}
    for fold in np.unique(folds[samples.rows]):
        calibration = Calibration(decode_for).fit(scores[folds != fold], y[folds != fold])
        outputs = calibration.outputs(scores)
        inside = folds[samples.rows] == fold
        held, known = samples.rows[inside], samples.rows[~inside]
        held_samples, held_groups = np.unique(samples.sample[inside], return_inverse=True)
        known_groups = pd.factorize(samples.sample[~inside])[0]
        for name, quantifier in quantifiers.items():
            fitted = quantifier().fit(outputs[known], y[known], known_groups)
            estimates[name][held_samples] = fitted.quantify(outputs[held], held_groups)
    return estimates
