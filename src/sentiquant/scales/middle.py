"""Which side of a scale's middle each label is on: -1 below it, 0 on it, and 1 above."""

from collections.abc import Sequence

import numpy as np

from sentiquant.scales.labels import Label, is_monotonic, ratings, wording
from sentiquant.scales.words import is_good_or_bad, strength


def sides(labels: Sequence[Label]) -> np.ndarray:
    """Each label's side, from the words, or else the numbers, or else the places in the list."""
    by_words = sides_by_words(labels)
    if by_words is not None:
        return by_words
    numbers = ratings(labels)
    if (middle := _middle_number(numbers)) is not None:
        return np.sign(numbers - middle) * np.sign(numbers[-1] - numbers[0])
    return sides_by_place(len(labels))


def sides_by_place(count: int) -> np.ndarray:
    return np.sign(np.arange(count) - (count - 1) / 2)


def runs_downward(labels: Sequence[Label]) -> bool:
    """Whether the labels' words go from the positive to the negative."""
    steps = _steps_between_words(labels)
    return bool((steps < 0).any() and not (steps > 0).any())


def has_the_best_first(labels: Sequence[Label]) -> bool:
    return runs_downward(labels) and any(is_good_or_bad(wording(label)) for label in labels)


def sides_by_words(labels: Sequence[Label]) -> np.ndarray | None:
    """Each label's side from the words, or None if they don't settle it. The last is the best."""
    words = [wording(label) for label in labels]
    meant = np.sign(np.array([strength(each) for each in words], dtype=float))
    # From `not at all likely` to `very likely` measures only an amount, and has no neutral point.
    if any(each.startswith("not at all") for each in words) and not (meant == 0).any():
        return None
    if runs_downward(labels):
        meant = 0 - meant
    elif (_steps_between_words(labels) < 0).any():
        return None

    if len(neutral := np.flatnonzero(meant == 0)):
        places = np.arange(len(labels))
        return np.sign(places - places.clip(neutral[0], neutral[-1])).astype(float)
    # A label that lies beyond a negative one is negative too.
    negative = np.maximum.accumulate((meant < 0)[::-1])[::-1]
    positive = np.maximum.accumulate(meant > 0)
    return positive - negative.astype(float) if (negative | positive).all() else None


def _steps_between_words(labels: Sequence[Label]) -> np.ndarray:
    """The change of side from each label with known words to the next."""
    strengths = [strength(wording(label)) for label in labels]
    return np.diff(np.sign([each for each in strengths if each is not None]))


def _middle_number(numbers: np.ndarray) -> float | None:
    """The middle that the numbers imply, if any, even when the list lacks an end of the scale."""
    if not is_monotonic(numbers):
        return None
    lowest, highest = numbers.min(), numbers.max()
    if lowest < 0:
        return 0
    return (1 + highest) / 2 if lowest > 1 and highest in (5, 10) else None
