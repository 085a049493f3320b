"""Scoring what is learnt from held-out outputs, so that no fold helps to estimate itself."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.metrics.shares import group_means
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC
from sentiquant.scales import Scale

_DRAWS_A_FOLD = 40
_ROWS_A_DRAW = 100


@dataclass(frozen=True)
class Samples:
    """Sets of rows whose true shares are known. Each lies within one fold."""

    rows: np.ndarray
    sample: np.ndarray  # for each of `rows`, its sample's number

    @classmethod
    def of_groups(cls, groups: pd.Series) -> "Samples":
        """Rows with no group are left out."""
        rows = np.flatnonzero(groups != "")
        return cls(rows, pd.factorize(groups.iloc[rows])[0])

    @classmethod
    def drawn(cls, y: np.ndarray, folds: np.ndarray, seed: int) -> "Samples":
        """For data with too few groups: samples whose shares vary around the training shares."""
        rng = np.random.default_rng(seed)
        counts = np.bincount(y)
        drawn = []
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            labels, label, available = np.unique(y[rows], return_inverse=True, return_counts=True)
            concentration = 2 * len(labels) * counts[labels] / len(y)
            for shares in rng.dirichlet(concentration.clip(0.1), _DRAWS_A_FOLD):
                chances = (shares / available)[label]
                drawn.append(rng.choice(rows, _ROWS_A_DRAW, p=chances))
        return cls(np.concatenate(drawn), np.repeat(np.arange(len(drawn)), _ROWS_A_DRAW))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.sample)

    def true_shares(self, y: np.ndarray, scale: Scale) -> np.ndarray:
        return group_means(scale.as_shares(y[self.rows]), self.sample)


def validate_decoding(
    scores: np.ndarray, y: np.ndarray, folds: np.ndarray, metric: str
) -> np.ndarray:
    """Each row's best label by the metric, with the calibration fitted on the other folds."""
    labels = np.zeros(len(y), dtype=int)
    for fold in np.unique(folds):
        held = folds == fold
        calibration = Calibration(metric).fit(scores[~held], y[~held])
        labels[held] = calibration.outputs(scores[held]).labels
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
        others = folds != fold
        outputs = Calibration(decode_for).fit(scores[others], y[others]).outputs(scores)

        in_fold = folds[samples.rows] == fold
        held, known = samples.rows[in_fold], samples.rows[~in_fold]
        held_samples, held_groups = np.unique(samples.sample[in_fold], return_inverse=True)
        known_groups, _ = pd.factorize(samples.sample[~in_fold])
        for name, quantifier in quantifiers.items():
            fitted = quantifier().fit(outputs[known], y[known], known_groups)
            estimates[name][held_samples] = fitted.quantify(outputs[held], held_groups)
    return estimates
