"""The label that an LLM's answer plainly gives, without what it wrote around it."""

import re

import pandas as pd

from sentiquant.scales import Scale
from sentiquant.scales.labels import canonical, rating, wording
from sentiquant.scales.words import strength

_WRAPPING = "\"'“”‘’`*_[]# \t\r\n"  # as in **Positive**
_CODE_FENCE = re.compile(r"```\w*")
_FIELD_NAMES = "sentiment|label|rating|stars|score|answer|prediction|polarity|classification|class"
_VALUE = r"""(?=[\s"'`*]*+([^"'{}\[\]\n*]{1,100}))"""
# The more trusted first: `Sentiment: Negative` or `the rating is 4`, and then any field of JSON.
_FIELDS = [
    re.compile(rf"""(?i)\b(?:{_FIELD_NAMES})(?:["'*\s]*+[:=]|(?: of \w+ \w+)? is\b:?){_VALUE}"""),
    re.compile(rf"""["']\s*+:{_VALUE}"""),
]
_END_OF_A_STATEMENT = re.compile(
    r"[.!](?!\d)|[\n;:(—]|\s[-–]+\s|,(?= (?:because|since|as|the)\b| \w+ ?[:=])"
)
_SECOND_THOUGHT = re.compile(r"(?i)^(?:actually|wait|no|or|but|maybe)\b[,\s]*")
_PLAIN_RATING = re.compile(r"(?i)[+-]?[\d.]+(?: ?/ ?\d+| out of \d+)?(?: stars?)?")
_TWO_RATINGS = re.compile(r"(?i)\d(?: stars?)? (?:or|to) \d")
_MOST_WORDS = 4  # in a label such as `0 - Not at all likely`; more are an explanation

Labels = dict[str | float, str]  # a scale's own, by what their spellings share


def stated_labels(cells: pd.Series, scale: Scale | None) -> pd.Series:
    """A cell that gives no label, or several, becomes one that is on no scale."""
    own = {canonical(_bare(str(label))): str(label) for label in scale.labels} if scale else {}
    return cells.map({cell: _stated_label(cell, own) for cell in cells.unique()}).astype("str")


def _stated_label(cell: str, own: Labels) -> str:
    if cell in own.values() or isinstance(canonical(cell), float):
        return cell
    answer = _bare(_CODE_FENCE.sub("", cell.rpartition("</think>")[2]))
    if "<think>" in answer:  # it was cut off
        return ""
    if canonical(answer) in own or _is_a_numbered_label(answer):
        return own.get(canonical(answer), answer)

    for field in _FIELDS:
        values = [_END_OF_A_STATEMENT.split(value)[0] for value in field.findall(answer)]
        if labels := _labels_among(values, own):
            return labels[0] if len(labels) == 1 else ""

    first, *later = map(_bare, _END_OF_A_STATEMENT.split(answer))
    if not _labels_among([first], own):
        return answer if rating(answer) is None else ""
    labels = _labels_among([first, *(_SECOND_THOUGHT.sub("", each) for each in later)], own)
    return labels[0] if len(labels) == 1 else ""


def _is_a_numbered_label(answer: str) -> bool:
    if rating(answer) is None or _TWO_RATINGS.search(answer):
        return False
    return len(wording(answer).split()) <= _MOST_WORDS


def _labels_among(phrases: list[str], own: Labels) -> list[str]:
    """The distinct words or numbers. Beside a word, a number off the scale is a confidence."""
    distinct = {canonical(phrase): phrase for phrase in map(_bare, phrases)}
    words = [
        own.get(spelling, phrase)
        for spelling, phrase in distinct.items()
        if isinstance(spelling, str) and (spelling in own or strength(spelling) is not None)
    ]
    numbers = {rating(each): each for each in distinct.values() if _PLAIN_RATING.fullmatch(each)}
    if not words or any(number in own for number in numbers):
        return list(numbers.values())
    return words


def _bare(text: str) -> str:
    return text.lstrip(_WRAPPING).rstrip(_WRAPPING + ".,!")
