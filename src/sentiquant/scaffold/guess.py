"""The scale of a label column, where its labels say what it is."""

import math
import re
import shlex
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
import pandas as pd

from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.scales import OUT_OF, Label, canonical, rating

_MOST_POINTS = 11  # 0 to 10; with more, numbers are scores on a range
_MOST_CODES = 4  # such as 97, 98 and 99


def _graded(low: str, high: str) -> list[str]:
    strong, mild = ["extremely", "strongly", "very"], ["somewhat", "slightly"]
    below = [*(f"{how} {low}" for how in strong), low, *(f"{how} {low}" for how in mild)]
    above = [word.replace(low, high) for word in reversed(below)]
    return [*below, f"neither {high} nor {low}", f"neither {low} nor {high}", *_MIDDLE, *above]


_MIDDLE = ["neither", "neutral", "undecided"]
_LADDERS = [
    _graded("negative", "positive"),
    _graded("disagree", "agree"),
    _graded("dissatisfied", "satisfied"),
    _graded("unsatisfied", "satisfied"),
    _graded("unhappy", "happy"),
    _graded("unlikely", "likely"),
    _graded("bearish", "bullish"),
    ["neg", "neu", "pos"],
    [
        "terrible",
        "very poor",
        "poor",
        "fair",
        "average",
        "neutral",
        "good",
        "very good",
        "excellent",
    ],
]
_NO_OPINION = re.compile(
    r"(?:don['’]?t|do not) know|not (?:applicable|sure)|no (?:answer|opinion)"
    r"|prefer not|refused|\bn/a\b"
)


def scale_option(option: str) -> list[Label] | str:
    """`--scale` as `params.yaml` has it: a range as it is, and labels as a list."""
    if ".." in option and all(isinstance(canonical(end), float) for end in option.split("..")):
        return option.strip()
    labels = [label.strip() for label in option.split(",")]
    values = [value for value in map(canonical, labels) if isinstance(value, float)]
    return _numbers(values) if len(values) == len(labels) else list(labels)


def guess_scale(labels: pd.Series, where: str) -> list[Label] | str:
    found = {
        text: canonical(text) if rating(text) is None else rating(text) for text in labels.unique()
    }
    numbers = sorted({value for value in found.values() if isinstance(value, float)})
    words = list(dict.fromkeys(value for value in found.values() if isinstance(value, str)))
    if len(numbers) + len(words) < 2:
        raise InputError(f"{where}: every row has the same label. A model needs two or more.")
    if not words:
        _refuse_codes(labels, labels.map(found), where)
        return _rating_scale(list(found), numbers, where)
    ladder = _nearest_ladder(words)
    if not numbers and set(words) <= set(ladder):
        return [word for word in ladder if word in words]

    # Most often the scale is plain, and a few cells hold something else.
    for known in (numbers, ladder):
        strays = labels[~labels.map(found).isin(known)]
        no_opinion = strays.str.lower().str.contains(_NO_OPINION).all()
        if len(strays) and (len(strays) < len(labels) / 10 or no_opinion):
            raise _unlike_the_others(strays, where)
    shown = first_few([repr(text[:30]) for text in found], 12)
    raise InputError(
        f"{where}: the order of these labels is not known: {shown}. List them from the most "
        'negative to the most positive, as in --scale "bad,ok,good".'
    )


def _nearest_ladder(words: Iterable[object]) -> list[str]:
    found = set(words)
    return max(_LADDERS, key=lambda ladder: len(found.intersection(ladder)))


def _unlike_the_others(strays: pd.Series, where: str) -> InputError:
    options = " ".join(f"--missing {shlex.quote(text[:60])}" for text in strays.unique()[:5])
    return InputError(
        f"{where}, row {strays.index[0]}: the label {strays.iloc[0][:60]!r} is unlike the others "
        f"({len(strays):,} in all). If it is a total or a code for no answer, pass {options}. "
        'Or correct it, or list every label in order, lowest first, as in --scale "bad,ok,good".'
    )


def _refuse_codes(labels: pd.Series, values: pd.Series, where: str) -> None:
    """A code such as 99, or a row of totals, would become an end of the scale."""
    suspect = labels.str.lower().str.contains(_NO_OPINION)
    numbers = np.unique(values[~suspect])
    for below in range(_MOST_CODES + 1):
        for above in range(_MOST_CODES + 1 - below):
            body = numbers[below : max(len(numbers) - above, 0)]
            if len(body) > 1 and _stand_apart(numbers, body):
                outside = ~values.between(body[0], body[-1])
                suspect |= outside & (outside.mean() < 0.5 or len(body) > 2)
    # A mean in the last row, below whole stars.
    if len(numbers) <= _MOST_POINTS and values.iloc[-1] % 0.5 and not (values.iloc[:-1] % 1).any():
        suspect.iloc[-1] = True
    if suspect.any():
        raise _unlike_the_others(labels[suspect], where)


def _stand_apart(numbers: np.ndarray, body: np.ndarray) -> bool:
    """Whether those outside the body are too far from it to be labels."""
    span, step = body[-1] - body[0], np.diff(body).min()
    is_full_scale = 4 <= len(body) == span + 1 and step == 1

    def is_apart(number: float) -> bool:
        gap = max(body[0] - number, number - body[-1])
        usual_code = (number < 0 <= body[0]) or (number in (8, 9) and body[0] == 1)
        far = gap > span and gap > 3 * step and (len(body) > 2 or gap > 5 * span)
        return far or (is_full_scale and usual_code and gap > 1)

    return all(map(is_apart, np.setdiff1d(numbers, body)))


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
    return scale[::-1] if _counts_down(labels) else scale


def _counts_down(labels: list[str]) -> bool:
    """As in a survey where 1 is `Strongly agree`."""
    numbers = {" ".join(re.findall("[a-z]+", label.lower())): rating(label) for label in labels}
    in_order = [numbers[word] or 0 for word in _nearest_ladder(numbers) if word in numbers]
    return len(in_order) > 1 and in_order[0] > in_order[-1]


def _evenly_spaced(numbers: list[float]) -> list[float]:
    """Stars 1, 2, 4 and 5 leave room for a 3, so that a step along the scale is always one size."""
    exact = [Fraction(str(number)) for number in numbers]
    parts = math.lcm(*(number.denominator for number in exact))
    step = Fraction(math.gcd(*(int((number - exact[0]) * parts) for number in exact)), parts)
    steps = int((exact[-1] - exact[0]) / step)
    return (
        [float(exact[0] + n * step) for n in range(steps + 1)] if steps < _MOST_POINTS else numbers
    )


def _numbers(values: list[float]) -> list[Label]:
    whole = all(value.is_integer() for value in values)
    return [int(value) if whole else value for value in values]
