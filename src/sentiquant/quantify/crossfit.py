"""Cross-fitting of calibrations and quantifiers, so that no fold helps to estimate itself."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC, Outputs
from sentiquant.quantify.samples import Samples

# Fits the quantifier of that name to outputs for all rows, of which only those marked are known.
FitQuantifier = Callable[[str, Outputs, np.ndarray], CC]


def cross_fitted_outputs(
    scores: np.ndarray, y: np.ndarray, folds: np.ndarray, metric: str | None
) -> Outputs:
    """Each row's outputs, with the calibration fitted on the other folds."""
    labels, probabilities = np.zeros(len(y), dtype=int), np.zeros(scores.shape)
    for held, calibration in _calibrations(scores, y, folds, metric):
        outputs = calibration.outputs(scores[held])
        labels[held], probabilities[held] = outputs.labels, outputs.probabilities
    return Outputs(labels, probabilities)


def validate_quantifiers(
    names: Sequence[str],
    fit: FitQuantifier,
    samples: Samples,
    *,
    scores: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    decode_for: str | None = None,
) -> dict[str, np.ndarray]:
    """Each sample's estimated shares, with calibration and quantifier fitted on the other folds.

    A sample that spans folds gets the mean of their estimates, weighted by its rows in each.
    """
    estimates = {name: np.zeros((len(samples), scores.shape[1])) for name in names}
    for held, calibration in _calibrations(scores, y, folds, decode_for):
        part_held = samples.means(held[:, None])
        touched = part_held.ravel() > 0
        if not touched.any():
            continue
        outputs = calibration.outputs(scores)
        estimated = samples.only(touched[samples.sample])
        for name in names:
            quantifier = fit(name, outputs, ~held)
            votes = estimated.means(quantifier.votes(outputs))
            shares = quantifier.adjust(votes)
            estimates[name][touched] += part_held[touched] * shares
    return estimates


def _calibrations(
    scores: np.ndarray, y: np.ndarray, folds: np.ndarray, metric: str | None
) -> Iterator[tuple[np.ndarray, Calibration]]:
    for fold in np.unique(folds):
        held = folds == fold
        yield held, Calibration(metric).fit(scores[~held], y[~held])
