"""The labels and their order. Inside the package a label is its rank, or its value on a range.

A value on a range also counts as shares of the range's two ends, so that whatever estimates shares
estimates a mean too.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

if TYPE_CHECKING:  # `params.yaml` is read without it
    import pandas as pd

Label = str | int | float

MAX_LABELS = 30
OFF_THE_SCALE = "is not on the scale"
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?")
_POINTS = r"[+-]?\d{1,3}(?:[.,]\d{1,2})?"
_RATING = re.compile(
    rf"(?P<before>{_POINTS})(?: ?/ ?[\d.,]+(?: stars?)?|[-–—:=.)(★ ]+[^\W\d].*|stars?| ?★)"
    rf"|\D+ \((?P<after>{_POINTS})\)"
)
OUT_OF = re.compile(r"\d ?(?:/|(?:stars? )?(?:out )?of) ?(\d{1,3})")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def canonical(label: Label) -> str | float:
    """What two spellings of one label share: `5`, `5.0` and `5,0`, or `Good` and ` good`."""
    text = one_spelling(str(label)).replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text


def rating(label: Label, top: float | None = None) -> float | None:
    """The number in `4`, `4 stars`, `4.0 out of 5`, `4 - Good` or `Good (4)`.

    `4 out of 10` has none on a scale whose `top` is 5.
    """
    if isinstance(value := canonical(label), float):
        return value
    if top and (out_of := OUT_OF.search(value)) and not top <= int(out_of[1]) < 2 * top:
        return None
    found = _RATING.fullmatch(value)
    return float((found["before"] or found["after"]).replace(",", ".")) if found else None


@dataclass(frozen=True)
class OrderedScale:
    """Two or more labels, from the most negative to the most positive."""

    labels: Sequence[Label]

    ordered: ClassVar[Literal[True]] = True
    figure_name: ClassVar[str] = "share"
    reported_shares: ClassVar[slice] = slice(None)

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

    def parse(self, texts: "pd.Series", where: str) -> np.ndarray:
        """Ranks of labels as written in a file. The index holds the row numbers."""
        parsed = self.read(texts)
        _refuse(texts[parsed.isna()], where, f"{OFF_THE_SCALE} {self}")
        return parsed.to_numpy(dtype=int)

    def read(self, texts: "pd.Series") -> "pd.Series":
        """The same, with NaN for any that is not on the scale."""
        ranks: dict[object, int] = {
            canonical(label): rank for rank, label in enumerate(self.labels)
        }
        by_number: dict[object, int] = {
            rating(label): rank for rank, label in enumerate(self.labels)
        }
        if None in by_number or len(by_number) < len(self.labels):
            by_number = {}

        top = max((value for value in ranks if isinstance(value, float)), default=None)

        def rank_of(text: str) -> int | None:
            # `4 stars` is 4, and 4 is `4 - Good`, but `4 - Poor` is not.
            spellings = [
                ranks.get(canonical(text)),
                ranks.get(rating(text, top)),
                by_number.get(canonical(text)),
            ]
            return next((rank for rank in spellings if rank is not None), None)

        return texts.map({text: rank_of(text) for text in texts.unique()}).astype(float)

    def targets(self, y: np.ndarray) -> np.ndarray:
        """What a model learns to give."""
        return y

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=-1)

    def display(self, y: np.ndarray) -> np.ndarray:
        """As a user writes them."""
        import pandas as pd

        return pd.Series(self.labels).to_numpy()[y]

    @property
    def share_count(self) -> int:
        return len(self.labels)

    def as_shares(self, y: np.ndarray) -> np.ndarray:
        """Each row as a group of one."""
        return np.eye(len(self.labels))[y]

    def largest_share(self, y: np.ndarray) -> np.ndarray:
        """The column of `as_shares` that each row counts most toward."""
        return y

    def figures(self, shares: np.ndarray) -> np.ndarray:
        """What is reported of a group's shares, a column for each of `reported_shares`."""
        return shares

    def coarsen(self, y: np.ndarray) -> np.ndarray:
        """A few classes, numbered from 0."""
        return y


@dataclass(frozen=True)
class ContinuousScale:
    """A range of scores. Models see it as -1 to 1, so their settings suit any range."""

    low: float
    high: float

    labels: ClassVar[Sequence[Label]] = ()
    ordered: ClassVar[Literal[False]] = False
    figure_name: ClassVar[str] = "mean"
    share_count: ClassVar[int] = 2
    reported_shares: ClassVar[slice] = slice(1, 2)  # the high end's

    def __post_init__(self) -> None:
        if not -np.inf < self.low < self.high < np.inf:
            raise InputError(f"a range must run from a lower to a higher number, not {self}")

    def __str__(self) -> str:
        return f"{self.low:g}..{self.high:g}"

    def parse(self, texts: "pd.Series", where: str) -> np.ndarray:
        """Scores as written in a file. The index holds the row numbers."""
        parsed = self.read(texts)
        _refuse(texts[parsed.isna()], where, f"is not clearly a number in the range {self}")
        return parsed.to_numpy(dtype=float)

    def read(self, texts: "pd.Series") -> "pd.Series":
        """The same, with NaN for any that is not in the range."""
        return texts.map({text: self._value(text) for text in texts.unique()}).astype(float)

    def _value(self, text: str) -> float | None:
        value = rating(text, self.high)
        if value is None or not self.low <= value <= self.high:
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

    def as_shares(self, y: np.ndarray) -> np.ndarray:
        return (1 + np.outer(self.targets(y), [-1, 1])) / 2

    def largest_share(self, y: np.ndarray) -> np.ndarray:
        return (self.targets(y) > 0).astype(int)

    def figures(self, shares: np.ndarray) -> np.ndarray:
        return self.low + shares[:, self.reported_shares] * (self.high - self.low)

    def coarsen(self, y: np.ndarray) -> np.ndarray:
        quartiles = np.quantile(y, [0.25, 0.5, 0.75])
        return np.searchsorted(quartiles, y)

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


def _refuse(bad: "pd.Series", where: str, problem: str) -> None:
    if len(bad):
        others = f" (nor are {len(bad) - 1} more)" if len(bad) > 1 else ""
        raise InputError(
            f"{where}, row {bad.index[0]}: the label {bad.iloc[0][:60]!r} {problem}{others}. "
            "Correct the label, or change the scale."
        )
