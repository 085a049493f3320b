"""The labels and their order. Inside the package a label is its rank, or its value on a range."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

Label = str | int | float

MAX_LABELS = 30
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def canonical(label: Label) -> str | float:
    """What two spellings of one label share: `5`, `5.0` and `5,0`, or `Good` and ` good`."""
    text = one_spelling(str(label)).replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text


@dataclass(frozen=True)
class OrderedScale:
    """Two or more labels, from the most negative to the most positive."""

    labels: Sequence[Label]

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        distinct = {canonical(label) for label in self.labels} - {""}
        if len(distinct) < len(self.labels) or not 2 <= len(distinct) <= MAX_LABELS:
            raise InputError(
                f"a scale needs 2 to {MAX_LABELS} different labels, and this one is: {self}"
            )

    def __len__(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        return " < ".join(map(str, self.labels))

    def parse(self, texts: pd.Series, where: str) -> np.ndarray:
        """Ranks of labels as written in a file. The index holds the row numbers."""
        ranks = {canonical(label): rank for rank, label in enumerate(self.labels)}
        parsed = texts.map({text: ranks.get(canonical(text)) for text in texts.unique()})
        _refuse(texts[parsed.isna()], where, f"is not on the scale {self}")
        return parsed.to_numpy(dtype=int)

    def targets(self, y: np.ndarray) -> np.ndarray:
        return y

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=-1)

    def display(self, y: np.ndarray) -> np.ndarray:
        return pd.Series(self.labels).to_numpy()[y]


@dataclass(frozen=True)
class ContinuousScale:
    """A range of scores. Models see it as -1 to 1, so their settings suit any range."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not -np.inf < self.low < self.high < np.inf:
            raise InputError(f"a range must run from a lower to a higher number, not {self}")

    def __str__(self) -> str:
        return f"{self.low:g}..{self.high:g}"

    def parse(self, texts: pd.Series, where: str) -> np.ndarray:
        """Scores as written in a file. The index holds the row numbers."""
        parsed = texts.map({text: self._value(text) for text in texts.unique()})
        _refuse(texts[parsed.isna()], where, f"is not clearly a number in the range {self}")
        return parsed.to_numpy(dtype=float)

    def _value(self, text: str) -> float | None:
        value = canonical(text)
        if isinstance(value, str) or not self.low <= value <= self.high:
            return None
        ambiguous = _MAYBE_THOUSANDS.fullmatch(text.strip()) and (
            self.low <= value * 1000 <= self.high
        )
        return None if ambiguous else value

    def targets(self, y: np.ndarray) -> np.ndarray:
        return (y - self._middle) / (self.high - self._middle)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return self._middle + np.clip(scores[..., 0], -1, 1) * (self.high - self._middle)

    def display(self, y: np.ndarray) -> np.ndarray:
        return y

    @property
    def _middle(self) -> float:
        return (self.low + self.high) / 2


Scale = OrderedScale | ContinuousScale


def make_scale(spec: Sequence[Label] | str) -> Scale:
    """The scale of a list of labels, or of a range written as `-1..1`."""
    if not isinstance(spec, str):
        return OrderedScale(spec)
    match [canonical(end) for end in spec.split("..")]:
        case [float(low), float(high)]:
            return ContinuousScale(low, high)
    raise InputError(f"{spec!r} is neither a list of labels nor a range such as -1..1")


def _refuse(bad: pd.Series, where: str, problem: str) -> None:
    if len(bad):
        others = f" (nor are {len(bad) - 1} more)" if len(bad) > 1 else ""
        raise InputError(
            f"{where}, row {bad.index[0]}: the label {bad.iloc[0][:60]!r} {problem}{others}. "
            "Correct the label, or change the scale."
        )
