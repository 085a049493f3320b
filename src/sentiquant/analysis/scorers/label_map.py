"""What each of a scorer's own labels counts as on the user's scale."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from sentiquant.analysis.scorers.scores import Scores
from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.scales import OrderedScale, Scale, is_same_scale
from sentiquant.scales.labels import canonical, rating
from sentiquant.scales.middle import runs_downward, sides_by_place, sides_by_words

RANGE_POINTS = 5  # stand in for a range's labels, so that an audit can bend it

# A Dirichlet prior on each row of a matrix that an audit learns.
_PRIOR_LABELS = 10
_PRIOR_DOUBT = 0.3  # the part of it that is spread evenly
_ROUNDS = 30


@dataclass(frozen=True)
class LabelMap:
    """A matrix has a row for each own label, and a column for each share. A row sums to 1."""

    scale: Scale
    by_names: np.ndarray | None  # None if the labels' names don't tell what they mean
    problem: str = ""  # in that case, why not, and what to do
    learnt: np.ndarray | None = None  # from an audit

    @classmethod
    def with_unanswered(cls, scale: Scale, matrix: np.ndarray) -> Self:
        """The map for `as_own_labels`. Until an audit shows more, no answer may be any label."""
        return cls(scale, np.vstack([matrix, np.full(scale.share_count, 1 / scale.share_count)]))

    def require_names(self) -> None:
        """Refuse to go on if the labels' names tell nothing. Only an audit could then map them."""
        if self.by_names is None:
            raise InputError(self.problem)

    def apply(self, own: Scores) -> Scores:
        matrices = [matrix for matrix in (self.by_names, self.learnt) if matrix is not None]
        left_to_the_map = np.isnan(own.labels)[:, None]
        stated = as_weights(own.labels, own.probabilities.shape[1])
        # Labels keep to the names, so that an audit's accuracy is not that of its own fit.
        stated = np.where(left_to_the_map, own.probabilities, stated) @ matrices[0]
        if self.scale.ordered:
            labels = stated.argmax(axis=1)
        else:  # a stated 0.3 mustn't come back as 0.2999999999999998
            labels = self.scale.figures(stated)[:, 0].round(12)
        return Scores(labels, own.probabilities @ matrices[-1], own.unread)

    def learn(self, own: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> Self:
        """Fit by EM to audited rows: their `own` probabilities, true labels and weights."""
        shares = truth.shape[1]
        start = self.by_names
        if start is None:
            start = np.full((own.shape[1], shares), 1 / shares)
        matrix = (1 - _PRIOR_DOUBT) * start + _PRIOR_DOUBT / shares
        prior = _PRIOR_LABELS * matrix
        for _ in range(_ROUNDS):
            seen = prior + matrix * (own.T @ (counts[:, None] * truth / (own @ matrix)))
            matrix = seen / seen.sum(axis=1, keepdims=True)
        return replace(self, learnt=matrix)


def as_weights(ranks: np.ndarray, labels: int) -> np.ndarray:
    """One-hot rows. A rank between two labels is shared between them, which keeps its mean."""
    return (1 - np.abs(ranks[:, None] - np.arange(labels))).clip(0)


def as_own_labels(answers: np.ndarray, own: Scale) -> tuple[np.ndarray, np.ndarray]:
    """Stated answers as ranks and as weights. NaN gets an extra class, after the labels."""
    label_count = len(own.labels) or RANGE_POINTS
    if not own.ordered:
        answers = (own.targets(answers) + 1) / 2 * (RANGE_POINTS - 1)
    ranks = np.where(np.isnan(answers), label_count, answers)
    return ranks, as_weights(ranks, label_count + 1)


def map_by_names(own: Scale, scale: Scale) -> np.ndarray:
    """A word that is on the scale is itself. Any other label goes to the nearest in strength."""
    leans = _leans(own)
    if not scale.ordered:
        return (1 + np.outer(leans, [-1, 1])) / 2
    if is_same_scale(own, scale):
        return np.eye(len(scale))
    target_leans = _leans(scale)
    matrix = np.array([_nearest(lean, target_leans) for lean in leans])
    names = [canonical(label) for label in scale.labels]
    for row, label in enumerate(own.labels):
        if rating(label) is None and canonical(label) in names:
            matrix[row] = np.eye(len(scale))[names.index(canonical(label))]
    return matrix


def describe_map(own: Scale, scale: Scale) -> str | None:
    if is_same_scale(own, scale):
        return None
    if not (own.ordered and scale.ordered):
        return f"Its scale, {own}, is stretched over {scale}."
    counted_as: dict[str, list[str]] = {}
    matrix = map_by_names(own, scale)
    for label, row in zip(own.labels, matrix, strict=True):
        halves = _quoted(scale, row > 0)
        target = halves[0] if len(halves) == 1 else f"half {' and half '.join(halves)}"
        counted_as.setdefault(target, []).append(f"“{label}”")
    parts = [f"{listed(labels)} as {target}" for target, labels in counted_as.items()]
    if never := _quoted(scale, matrix.sum(axis=0) == 0):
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
