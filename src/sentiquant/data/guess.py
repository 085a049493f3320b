"""Inferring a scale from the labels in a column."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import pandas as pd

from sentiquant.console import first_few
from sentiquant.data.codes import (
    beyond_the_ends,
    looks_like_a_code,
    says_no_opinion,
    stray_label_error,
)
from sentiquant.errors import InputError
from sentiquant.scales import ContinuousScale, GuessedScale
from sentiquant.scales.labels import Label, canonical, rating, ratings, stated_top, wording
from sentiquant.scales.middle import sides_by_words
from sentiquant.scales.words import nearest_ladder, strength, with_opposites

_MOST_POINTS = 11  # 0 to 10; with more, numbers are scores on a range
# Bare numbers with these ends are a whole scale. 1 to 3 is not here, as it could be part of 1 to 5.
# Nor is 0 to 5, which could be 1 to 5 with a code for no answer.
_USUAL_ENDS = {(0, 1), (0, 2), (0, 4), (0.5, 5), (1, 5), (1, 7), (0, 10), (1, 10), (0, 100)}
_NEARLY = 0.1  # the fraction of a range by which scores may stop short of either end


def scale_option(option: str | Sequence[Label]) -> list[Label] | str:
    """Convert `--scale` to its form in `params.yaml`: a range stays text, labels become a list."""
    if not isinstance(option, str):
        return list(option)
    if ".." in option and all(isinstance(canonical(end), float) for end in option.split("..")):
        return option.strip()
    return numbers_if_all_are([label.strip() for label in option.split(",")])


def numbers_if_all_are(labels: list[str]) -> list[Label]:
    values = [value for value in map(canonical, labels) if isinstance(value, float)]
    return _numbers(values) if len(values) == len(labels) else list(labels)


def guess_scale(
    labels: pd.Series, where: str, *, all_listed: bool = False
) -> GuessedScale | ContinuousScale:
    """Infer the scale, adding labels that it should have, unless `all_listed` says it is whole."""
    found = {text: _meaning(text) for text in labels.unique()}
    numbers = sorted({value for value in found.values() if isinstance(value, float)})
    words = list(dict.fromkeys(value for value in found.values() if isinstance(value, str)))
    if len(numbers) + len(words) < 2:
        raise InputError(
            f"{where}: every row has the same label, so the scale is not known. List all its "
            'labels, as in --scale "bad,ok,good".'
        )
    if not words:
        if (suspect := says_no_opinion(labels) | looks_like_a_code(labels.map(found))).any():
            raise stray_label_error(labels[suspect], where, numbers)
        if beyond := beyond_the_ends(list(found)):
            raise stray_label_error(labels[labels.isin(beyond)], where)
        return _rating_scale(list(found), numbers, where, all_listed)
    ladder = nearest_ladder(words)
    if not numbers and set(words) <= set(ladder):
        return GuessedScale(
            sorted(words, key=ladder.index) if all_listed else with_opposites(words)
        )

    # Most often the scale is clear, and a few cells hold something else.
    for known in (numbers, ladder):
        strays = labels[~labels.map(found).isin(known)]
        if len(strays) and (len(strays) < len(labels) / 3 or says_no_opinion(strays).all()):
            raise stray_label_error(strays, where)
    raise _unknown_order(list(found), where)


def doubt_of_range(guess: ContinuousScale, where: str) -> str | None:
    """A warning that the range's middle may not be neutral, or None if the range is a usual one."""
    ends, reach = np.array([guess.low, guess.high]), max(-guess.low, guess.high)
    for usual in np.array([*_USUAL_ENDS, (-reach, reach)]):
        if np.abs(ends - usual).max() <= _NEARLY * np.ptp(usual):
            return None
    return (
        f"{where}: the scores run from {guess.low:g} to {guess.high:g}, which may be only a part "
        "of their range, so its middle is not known. Give that range, as in --scale=0..100."
    )


def _meaning(label: str) -> str | float:
    number = rating(label)
    return canonical(label) if number is None else number


def _unknown_order(labels: list[str], where: str) -> InputError:
    return InputError(
        f"{where}: the order of these labels is not known: {shown_labels(labels)}. List them "
        'from the worst to the best, as in --scale "bad,ok,good", and give any others to --missing.'
    )


def _rating_scale(
    labels: list[str], numbers: list[float], where: str, all_listed: bool
) -> GuessedScale | ContinuousScale:
    top = _stated_top(labels, numbers, where)
    if len(numbers) > _MOST_POINTS or (top or 0) >= _MOST_POINTS:
        lowest = min(numbers[0], 0) if top else numbers[0]
        return ContinuousScale(math.floor(lowest), top or math.ceil(numbers[-1]))

    points = _evenly_spaced(numbers) if all_listed else _whole_scale(numbers, top)
    scale = _spelt(points, labels)
    direction = _direction(labels, where)
    if direction == -1:
        scale.reverse()

    doubt_of_middle = doubt_of_direction = None
    if direction is None:
        doubt_of_direction = (
            f"{where}: it is not known which end of these labels is the best: "
            f"{shown_labels(labels)}. "
            f"Pass --scale {_option(points[::-1])} if {points[0]:g} is the best, or --scale "
            f"{_option(points)} if it is the worst, with any further points that the scale has."
        )
    if not (all_listed or top or _shows_its_middle(scale, numbers)):
        doubt_of_middle = (
            f"{where}: the labels run from {numbers[0]:g} to {numbers[-1]:g}, which may not be the "
            "ends of their scale, so its middle is not known. List its points, from the worst "
            f"to the best, as in --scale {'5,4,3,2,1' if direction == -1 else '1,2,3,4,5'}."
        )
    return GuessedScale(scale, doubt_of_middle, doubt_of_direction)


def _stated_top(labels: list[str], numbers: list[float], where: str) -> int | None:
    tops = sorted({top for label in labels if (top := stated_top(label))})
    if len(tops) > 1 or (tops and numbers[-1] > tops[0]):
        other = f"out of {tops[1]}" if len(tops) > 1 else f"as high as {numbers[-1]:g}"
        raise InputError(
            f"{where}: some labels are out of {tops[0]} and some {other}. Put them all on one "
            "scale."
        )
    return tops[0] if tops else None


def _whole_scale(numbers: list[float], top: int | None) -> list[float]:
    """All the points of the scale. Ratings of 3, 4 and 5, or `out of 5`, imply a scale from 1."""
    lacks_its_bottom = numbers[0] > 1 and numbers[-1] in (5, 10)
    if not (top or lacks_its_bottom):
        return _evenly_spaced(numbers)
    whole_points = range(1, int(top or numbers[-1]) + 1)
    return _evenly_spaced(sorted({*numbers, *map(float, whole_points)}))


def _shows_its_middle(scale: list[Label], numbers: list[float]) -> bool:
    lowest, highest = numbers[0], numbers[-1]
    if sides_by_words(scale) is not None:
        return True
    if lowest < 0:  # unless that is a code, as -1 is beside 0 to 10
        return highest <= -2 * lowest
    if (lowest, highest) in _USUAL_ENDS:
        return highest != 7 or 6 in numbers  # a lone 7 may be a typo on a scale to 5
    if highest == 5 or (highest == 10 and 5 not in numbers):  # 5 is neutral only if there is a 0
        return lowest >= 1
    first, last = (strength(wording(label)) or 0 for label in (scale[0], scale[-1]))
    return first < 0 < last


def _spelt(points: list[float], labels: list[str]) -> list[Label]:
    """Name the points as the file does, or by number if its spellings are mixed or incomplete."""
    if all(isinstance(canonical(label), float) for label in labels):
        return _numbers(points)
    spellings: dict[float | None, dict[object, str]] = {point: {} for point in points}
    for label in labels:
        spellings[rating(label)][canonical(label)] = label.strip()
    if all(len(own) == 1 for own in spellings.values()):
        return [label for own in spellings.values() for label in own.values()]
    if any(len(own) > 1 for own in spellings.values()) or not any(map(wording, labels)):
        return _numbers(points)
    return [next(iter(spellings[point].values()), f"{point:g}") for point in points]


def _direction(labels: list[str], where: str) -> int | None:
    """1 if higher numbers are better, -1 if worse, and None if that depends on unknown words."""
    words = [wording(label) for label in labels]
    numbers = ratings(labels)
    strengths = np.array([strength(each) for each in words], dtype=float)
    known = ~np.isnan(strengths)

    # Each pair of labels with known words votes for a direction.
    def pairs(values: np.ndarray) -> np.ndarray:
        return np.sign(np.subtract.outer(values[known], values[known]))

    votes = set((pairs(numbers) * pairs(strengths)).ravel()) - {0}
    if not votes:  # compare a lone `1 (best)` with the bare numbers
        votes = set(np.sign(strengths * (numbers - np.unique(numbers).mean()))[known]) - {0}
    if len(votes) > 1:  # the words disagree, so the numbers are ids and have no order
        raise _unknown_order(labels, where)
    if votes:
        return int(votes.pop())
    unknown = [each for each, is_known in zip(words, known, strict=True) if each and not is_known]
    return 1 if not unknown or _is_a_unit(unknown) else None


def _is_a_unit(words: list[str]) -> bool:
    """Whether the words are forms of one unit, as in `1 Stern` and `2 Sterne`."""
    shortest = min(words, key=len)
    alike = (each.startswith(shortest[:-1]) and len(each) <= len(shortest) + 2 for each in words)
    return len(words) > 1 and len(shortest) > 3 and all(alike)


def _evenly_spaced(numbers: list[float]) -> list[float]:
    """Fill gaps so that all steps are equal: 1, 2, 4 and 5 become 1, 2, 3, 4 and 5."""
    exact = [Fraction(str(number)) for number in numbers]
    parts = math.lcm(*(number.denominator for number in exact))
    step = Fraction(math.gcd(*(int((number - exact[0]) * parts) for number in exact)), parts)
    points = int((exact[-1] - exact[0]) / step) + 1
    if points > _MOST_POINTS:
        return numbers
    return [float(exact[0] + position * step) for position in range(points)]


def _numbers(values: list[float]) -> list[Label]:
    whole = all(value.is_integer() for value in values)
    return [int(value) if whole else value for value in values]


def _option(points: list[float]) -> str:
    return ",".join(f"{point:g}" for point in points)


def shown_labels(labels: list[str]) -> str:
    return first_few([repr(text[:30]) for text in labels], 12)
