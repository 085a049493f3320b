"""Parsing a written label, such as `4 - Good`, into its number and its words."""

import re
from collections.abc import Sequence

import numpy as np

from sentiquant.spelling import one_spelling

Label = str | int | float

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d{1,2})?")
_POINTS = r"[+-]?\d{1,3}(?:[.,]\d{1,2})?"
_RATING = re.compile(
    rf"(?:rated )?(?P<before>{_POINTS})"
    r"(?: ?/ ?[\d.,]+(?: stars?)?|[-–—:=.)(_★⭐ ]+[^\W\d].*|stars?| ?[★⭐]\ufe0f?)"
    rf"|\D+ \((?P<in_brackets>{_POINTS})\)"
    rf"|(?:[^\W\d]++ )++[-–—] (?P<after>{_POINTS})"
)
_STARS = re.compile(r"((?:[★⭐]\ufe0f? ?)++)(1⁄2)?([☆✩ ]*+)")  # ½ is spelt with that slash
_JOINING_WORDS = re.compile(r"(?<=[^\W\d])[-_](?=[^\W\d])")
_CODE = re.compile(r"^-?[\d.]+ - (?=\D)")
_OUT_OF = re.compile(r"\d ?(?:/|(?:stars? )?(?:out )?of) ?(\d{1,3})")
_UNITS = re.compile(r"\b(?:rated|stars?|points?|(?:out )?of(?= \d))\b")


def canonical(label: Label) -> str | float:
    """One form for all spellings of a label: `5`, `5.0` and `5,0`, or `Very good` and `very_good`.

    `★★★★☆` is `4 out of 5`.
    """
    text = one_spelling(str(label)).replace("−", "-")
    if stars := _STARS.fullmatch(text):
        full, half, empty = (len(re.findall("[★⭐☆✩⁄]", part or "")) for part in stars.groups())
        return f"{full + half / 2:g} " + (f"out of {full + half + empty}" if empty else "stars")
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return _JOINING_WORDS.sub(" ", text)


def rating(label: Label, top: float | None = None) -> float | None:
    """The number in `4`, `4 stars`, `4.0 out of 5`, `4 - Good`, `Good - 4` or `Good (4)`.

    It is None if there is no number, or for `4 out of 10` on a scale whose `top` is 5.
    """
    if isinstance(value := canonical(label), float):
        return value
    if top and (stated := stated_top(value)) is not None and not top <= stated < 2 * top:
        return None
    found = _RATING.fullmatch(value)
    return float(found[str(found.lastgroup)].replace(",", ".")) if found else None


def without_code(label: Label) -> str | float:
    """The canonical form of `Good` for `4 - Good`, and of any other label as it is."""
    return canonical(_CODE.sub("", one_spelling(str(label))))


def ratings(labels: Sequence[Label]) -> np.ndarray:
    """Each label's number, or NaN if it has none."""
    return np.array([rating(label) for label in labels], dtype=float)


def is_monotonic(numbers: np.ndarray) -> bool:
    """Whether every step goes up, or every step goes down."""
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def stated_top(label: Label) -> int | None:
    """The 5 in `4 out of 5` or `4/5`."""
    found = _OUT_OF.search(str(canonical(label)))
    return int(found[1]) if found else None


def wording(label: Label) -> str:
    """A label's lower-case words: `very good` for `5 - Very good`, and nothing for `5 stars`."""
    if isinstance(text := canonical(label), float):
        return ""
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", text))
    return " ".join(word for word in _UNITS.sub("", words).split() if not word.isdigit())
