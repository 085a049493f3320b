"""The scale of a label column, where its labels say what it is."""

import math

import numpy as np
import pandas as pd

from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.scales import Label, canonical

_MOST_POINTS = 11  # 0 to 10; with more, numbers are scores on a range


def _graded(low: str, high: str) -> list[str]:
    strong, mild = ["extremely", "strongly", "very"], ["somewhat", "slightly"]
    below = [*(f"{how} {low}" for how in strong), low, *(f"{how} {low}" for how in mild)]
    above = [word.replace(low, high) for word in reversed(below)]
    return [*below, "neutral", *above]


_LADDERS = [
    _graded("negative", "positive"),
    _graded("disagree", "agree"),
    _graded("dissatisfied", "satisfied"),
    _graded("bearish", "bullish"),
    ["neg", "neu", "pos"],
]


def scale_option(option: str) -> list[Label] | str:
    """`--scale` as `params.yaml` has it: a range as it is, and labels as a list."""
    if ".." in option and all(isinstance(canonical(end), float) for end in option.split("..")):
        return option.strip()
    labels = [label.strip() for label in option.split(",")]
    values = [value for value in map(canonical, labels) if isinstance(value, float)]
    return _numbers(values) if len(values) == len(labels) else list(labels)


def guess_scale(labels: pd.Series, where: str) -> list[Label] | str:
    found = {text: canonical(text) for text in labels.unique()}
    numbers = sorted({value for value in found.values() if isinstance(value, float)})
    words = list(dict.fromkeys(value for value in found.values() if isinstance(value, str)))
    if len(numbers) + len(words) < 2:
        raise InputError(f"{where}: every row has the same label. A model needs two or more.")
    if not words:
        return _numeric_scale(numbers)
    ladder = max(_LADDERS, key=lambda ladder: len(set(ladder) & set(words)))
    if not numbers and set(words) <= set(ladder):
        return [word for word in ladder if word in words]

    # Most often the scale is plain, and a few cells hold something else.
    for known in (numbers, ladder):
        strays = labels[~labels.map(found).isin(known)]
        if 0 < len(strays) < len(labels) / 10:
            raise InputError(
                f"{where}, row {strays.index[0]}: the label {strays.iloc[0][:60]!r} is unlike the "
                f"others ({len(strays):,} such rows). Correct or empty it, or list every label in "
                'order, lowest first, as in --scale "bad,ok,good".'
            )
    shown = first_few([repr(text[:30]) for text in found], 12)
    raise InputError(
        f"{where}: the order of these labels is not known: {shown}. List them from the most "
        'negative to the most positive, as in --scale "bad,ok,good".'
    )


def _numeric_scale(numbers: list[float]) -> list[Label] | str:
    low, high = numbers[0], numbers[-1]
    if len(numbers) > _MOST_POINTS:
        return f"{math.floor(low)}..{math.ceil(high)}"
    if all(number.is_integer() for number in numbers):
        # Stars 1, 2, 4 and 5 leave room for a 3, so that a step along the scale is always one size.
        step = math.gcd(*(int(number - low) for number in numbers))
        if (high - low) / step < _MOST_POINTS:
            numbers = np.arange(low, high + 1, step).tolist()
    return _numbers(numbers)


def _numbers(values: list[float]) -> list[Label]:
    whole = all(value.is_integer() for value in values)
    return [int(value) if whole else value for value in values]
