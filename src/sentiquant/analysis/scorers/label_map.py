"""A fold says what each of a scorer's own labels counts as on the user's scale.

It is a matrix with a row for each own label, and a column for each share. A row sums to 1.
"""

from itertools import compress

import numpy as np

from sentiquant.console import listed
from sentiquant.scales import OrderedScale, Scale, is_same_scale
from sentiquant.scales.labels import canonical, rating
from sentiquant.scales.middle import runs_downward, sides_by_place, sides_by_words

RANGE_POINTS = 5  # stand in for a range's labels, so that an audit can bend it

# A Dirichlet prior on each row of a fold that an audit learns.
_PRIOR_LABELS = 10
_PRIOR_DOUBT = 0.3  # the part of it that is spread evenly
_ROUNDS = 30


def fold_by_names(own: Scale, scale: Scale) -> np.ndarray:
    """A word that is on the scale is itself. Any other label goes to the nearest in strength."""
    leans = _leans(own)
    if not scale.ordered:
        return (1 + np.outer(leans, [-1, 1])) / 2
    if is_same_scale(own, scale):
        return np.eye(len(scale))
    target_leans = _leans(scale)
    fold = np.array([_nearest(lean, target_leans) for lean in leans])
    names = [canonical(label) for label in scale.labels]
    for row, label in enumerate(own.labels):
        if rating(label) is None and canonical(label) in names:
            fold[row] = np.eye(len(scale))[names.index(canonical(label))]
    return fold


def learn_fold(
    start: np.ndarray, own: np.ndarray, truth: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """By EM, from audited rows: their `own` probabilities, and the labels that each `counts` as."""
    fold = (1 - _PRIOR_DOUBT) * start + _PRIOR_DOUBT / start.shape[1]
    prior = _PRIOR_LABELS * fold
    for _ in range(_ROUNDS):
        seen = prior + fold * (own.T @ (counts[:, None] * truth / (own @ fold)))
        fold = seen / seen.sum(axis=1, keepdims=True)
    return fold


def describe_fold(own: Scale, scale: Scale) -> str | None:
    if is_same_scale(own, scale):
        return None
    if not (own.ordered and scale.ordered):
        return f"Its scale, {own}, is stretched over {scale}."
    counted_as: dict[str, list[str]] = {}
    fold = fold_by_names(own, scale)
    for label, row in zip(own.labels, fold, strict=True):
        halves = _quoted(scale, row > 0)
        target = halves[0] if len(halves) == 1 else f"half {' and half '.join(halves)}"
        counted_as.setdefault(target, []).append(f"“{label}”")
    parts = [f"{listed(labels)} as {target}" for target, labels in counted_as.items()]
    if never := _quoted(scale, fold.sum(axis=0) == 0):
        parts.append(f"nothing as {listed(never, 'or')}")
    return f"Counting {'; '.join(parts)}."


def _quoted(scale: OrderedScale, chosen: np.ndarray) -> list[str]:
    return [f"“{label}”" for label in compress(scale.labels, chosen)]


def _leans(scale: Scale) -> np.ndarray:
    """Where each label lies, from -1 to 1. A word lies where it means, wherever it is listed."""
    if not scale.ordered:
        return np.linspace(-1, 1, RANGE_POINTS)
    is_even = np.array_equal(scale.sides, sides_by_place(len(scale)))
    if is_even and sides_by_words(scale.labels) is None:  # numbers are equal steps apart
        return np.linspace(-1, 1, len(scale))
    return -scale.leans if runs_downward(scale.labels) else scale.leans


def _nearest(lean: float, leans: np.ndarray) -> np.ndarray:
    """A tie goes to the stronger label. At the very middle, each side gets half."""
    distances = np.abs(leans - lean)
    tied = np.isclose(distances, distances.min())
    chosen = tied & np.isclose(np.abs(leans), np.abs(leans[tied]).max())
    return chosen / chosen.sum()
