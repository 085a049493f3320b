"""The scale of a label column, where its labels say what it is."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

import pandas as pd

from sentiquant.console import first_few
from sentiquant.data.codes import looks_like_a_code, says_no_opinion, unlike_the_others
from sentiquant.data.ladders import nearest_ladder
from sentiquant.errors import InputError
from sentiquant.scales import OUT_OF, Label, canonical, rating

_MOST_POINTS = 11  # 0 to 10; with more, numbers are scores on a range


def scale_option(option: str | Sequence[Label]) -> list[Label] | str:
    """`--scale` as `params.yaml` has it: a range as it is, and labels as a list."""
    if not isinstance(option, str):
        return list(option)
    if ".." in option and all(isinstance(canonical(end), float) for end in option.split("..")):
        return option.strip()
    labels = [label.strip() for label in option.split(",")]
    values = [value for value in map(canonical, labels) if isinstance(value, float)]
    return _numbers(values) if len(values) == len(labels) else list(labels)


def guess_scale(labels: pd.Series, where: str) -> list[Label] | str:
    found = {text: _meaning(text) for text in labels.unique()}
    numbers = sorted({value for value in found.values() if isinstance(value, float)})
    words = list(dict.fromkeys(value for value in found.values() if isinstance(value, str)))
    if len(numbers) + len(words) < 2:
        raise InputError(f"{where}: every row has the same label. A model needs two or more.")
    if not words:
        if (suspect := says_no_opinion(labels) | looks_like_a_code(labels.map(found))).any():
            raise unlike_the_others(labels[suspect], where)
        return _rating_scale(list(found), numbers, where)
    ladder = nearest_ladder(words)
    if not numbers and set(words) <= set(ladder):
        return [word for word in ladder if word in words]

    # Most often the scale is plain, and a few cells hold something else.
    for known in (numbers, ladder):
        strays = labels[~labels.map(found).isin(known)]
        if len(strays) and (len(strays) < len(labels) / 10 or says_no_opinion(strays).all()):
            raise unlike_the_others(strays, where)
    raise _unknown_order(list(found), where)


def _meaning(label: str) -> str | float:
    number = rating(label)
    return canonical(label) if number is None else number


def _unknown_order(labels: list[str], where: str) -> InputError:
    shown = first_few([repr(text[:30]) for text in labels], 12)
    return InputError(
        f"{where}: the order of these labels is not known: {shown}. List them from the most "
        'negative to the most positive, as in --scale "bad,ok,good".'
    )


def _rating_scale(labels: list[str], numbers: list[float], where: str) -> list[Label] | str:
    """In the file's own words, if it has one label for each point."""
    if len(tops := {top for label in labels for top in OUT_OF.findall(label.lower())}) > 1:
        raise InputError(
            f"{where}: some labels are out of {' and some out of '.join(sorted(tops)[:2])}. "
            "Put them all on one scale."
        )
    if len(numbers) > _MOST_POINTS:
        return f"{math.floor(numbers[0])}..{math.ceil(numbers[-1])}"
    points = _evenly_spaced(numbers)
    spellings = {canonical(label): label.strip() for label in labels}
    worded = any(isinstance(spelling, str) for spelling in spellings)
    scale = _numbers(points)
    if worded and len(spellings) == len(numbers) == len(points):
        scale = [*sorted(spellings.values(), key=lambda label: rating(label) or 0)]
    return scale[::-1] if _counts_down(labels, where) else scale


def _counts_down(labels: list[str], where: str) -> bool:
    """As in a survey where 1 is `Strongly agree`."""
    numbers = {" ".join(re.findall("[a-z]+", label.lower())): rating(label) for label in labels}
    by_meaning = [numbers[word] or 0 for word in nearest_ladder(numbers) if word in numbers]
    if by_meaning == sorted(by_meaning):
        return False
    if by_meaning != sorted(by_meaning, reverse=True):  # they only number the classes
        raise _unknown_order(labels, where)
    return True


def _evenly_spaced(numbers: list[float]) -> list[float]:
    """Stars 1, 2, 4 and 5 leave room for a 3, so that a step along the scale is always one size."""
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
