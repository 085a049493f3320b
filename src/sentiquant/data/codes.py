"""Spotting codes such as 99, and totals, which would otherwise be taken for an end of the scale."""

import re
import shlex
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from sentiquant.errors import InputError
from sentiquant.scales.labels import ratings, wording
from sentiquant.scales.words import strength

_MOST_CODES = 4  # such as -99, 97, 98 and 99
_VERY, _UTMOST = 2, 3  # the strengths of `very good` and of `excellent`
_NO_OPINION = re.compile(
    r"(?:don['’]?t|do not) know|not (?:applicable|sure)|no (?:answer|opinion)"
    r"|prefer not|refused|\bn/a\b"
)


def says_no_opinion(labels: pd.Series) -> pd.Series:
    return labels.str.lower().str.contains(_NO_OPINION)


def looks_like_a_code(numbers: pd.Series) -> pd.Series:
    """For each row, whether its number looks like a code or a total, and not like a rating."""
    suspect = pd.Series(False, numbers.index)
    suspect.iloc[-1] = _sums_up(numbers.iloc[-1], numbers.iloc[:-1])
    distinct = np.unique(numbers)
    for below in range(_MOST_CODES + 1):
        for above in range(_MOST_CODES + 1 - below):
            scale = distinct[below : max(len(distinct) - above, 0)]
            if len(scale) > 1 and all(_is_apart(n, scale) for n in np.setdiff1d(distinct, scale)):
                outside = ~numbers.between(scale[0], scale[-1])
                suspect |= outside & (outside.mean() < 0.5 or len(scale) > 2)
    on_ten_points = numbers.isin(range(11))
    if _is_out_of_ten(set(numbers[on_ten_points])):
        suspect &= ~on_ten_points
    return suspect


def beyond_the_ends(labels: list[str]) -> list[str]:
    """Labels such as `6 - Did not use`, past a scale from `Very poor` to `5 - Very good`."""
    in_order = [labels[place] for place in np.argsort(ratings(labels))]
    strengths = {n: s for n, label in enumerate(in_order) if (s := strength(wording(label)))}
    if not strengths:
        return []
    first, last = min(strengths), max(strengths)
    below, above = ([*filter(wording, part)] for part in (in_order[:first], in_order[last + 1 :]))
    if len(below) == len(above):  # as many at each end are further degrees
        return []
    plainly_an_end = _VERY if strengths[first] == -strengths[last] else _UTMOST
    ends = [(first, below), (last, above)]
    return [label for end, past in ends if abs(strengths[end]) >= plainly_an_end for label in past]


def stray_label_error(strays: pd.Series, where: str, numbers: Sequence[float] = ()) -> InputError:
    """The error for labels that don't fit the rest. `numbers` has all the ratings, if any."""
    options = " ".join(f"--missing {shlex.quote(text[:60])}" for text in strays.unique()[:5])
    out_of_ten = ""
    if fit_ten_points(numbers):
        out_of_ten = "If these are ratings out of 10, pass --scale 0,1,2,3,4,5,6,7,8,9,10. "
    return InputError(
        f"{where}, row {strays.index[0]}: the label {strays.iloc[0][:60]!r} is unlike the others "
        f"({len(strays):,} in all). {out_of_ten}If it is a total or a code for no answer, pass "
        f"{options}. "
        'Or correct it, or list every label in order, lowest first, as in --scale "bad,ok,good".'
    )


def fit_ten_points(numbers: Iterable[float]) -> bool:
    """Whether the numbers could be ratings out of 10, and not out of 5."""
    distinct = set(numbers)
    return bool(distinct) and distinct <= set(range(11)) and max(distinct) > 5


def _is_out_of_ten(points: set[float]) -> bool:
    """Whether these are ratings out of 10 despite gaps. A lone 10 beside 1 to 5 may be a typo."""
    return 10 in points and bool(points & {0, 6, 7, 8, 9})


def _is_apart(number: float, scale: np.ndarray) -> bool:
    """Whether a number is far from the scale, or is a usual code (-1, 8, 9) beyond a gap."""
    low, high = scale[0], scale[-1]
    span, step, gap = high - low, np.diff(scale).min(), max(low - number, number - high)
    if gap > span and gap > 3 * step and (len(scale) > 2 or gap > 5 * span):
        return True
    has_every_point = 4 <= len(scale) == span + 1 and step == 1
    usual_code = (number < 0 <= low) or (number in (8, 9) and low == 1)
    return bool(has_every_point and usual_code and gap > 1)


def _sums_up(last: float, others: pd.Series) -> bool:
    """Whether the last row is the total of the others, or a mean among whole or half points."""
    is_total = np.isclose(last, others.sum()) and not others.min() <= last <= others.max()
    is_mean = last % 0.5 and not (others % 0.5).any() and abs(last - others.mean()) < 0.1
    return len(others) > _MOST_CODES and bool(is_total or is_mean)
