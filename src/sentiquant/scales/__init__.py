"""Scales: ordered labels, or a range of scores.

In code, a label `y` is its rank on an ordered scale, or its value on a range. A value also counts
as shares of the range's two ends (75 on 0..100 is 25% low and 75% high), so any method that
estimates shares estimates a mean too.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from sentiquant.errors import InputError, OffTheScaleError
from sentiquant.scales import middle
from sentiquant.scales.labels import Label, canonical, rating, without_code

if TYPE_CHECKING:  # reading `params.yaml` imports this module, and shouldn't wait for pandas
    import pandas as pd

MAX_LABELS = 30
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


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

    @property
    def option(self) -> str:
        """The scale as a value for `--scale`."""
        return ",".join(map(str, self.labels))

    @property
    def sides(self) -> np.ndarray:
        """For each label, -1 below the middle, 0 on it, and 1 above."""
        return middle.sides(self.labels)

    @property
    def leans(self) -> np.ndarray:
        """Each label's position from -1 to 1, evenly spaced on its own side of the middle."""
        sides = self.sides
        below, above = sides < 0, sides > 0
        outward: np.ndarray = np.cumsum(above) - np.cumsum(below[::-1])[::-1]
        return outward / np.where(below, max(below.sum(), 1), max(above.sum(), 1))

    @property
    def doubt_of_direction(self) -> str | None:
        """A message if the last label may not be the best one, or else None."""
        if not middle.has_the_best_first(self.labels):
            return None
        return f"The scale {self} begins with its best label. List it from the worst to the best."

    @property
    def doubt_of_middle(self) -> str | None:
        """A message if the middle, and so `sides`, is uncertain, or else None."""
        return None

    def parse(self, texts: "pd.Series", where: str) -> np.ndarray:
        """Ranks of labels as written in a file. The index holds the row numbers."""
        parsed = self.read(texts)
        if len(bad := texts[parsed.isna()]):
            raise OffTheScaleError(_bad_labels(bad, where, f"is not on the scale {self}"))
        return parsed.to_numpy(dtype=int)

    def read(self, texts: "pd.Series") -> "pd.Series":
        """Ranks of labels as written in a file, with NaN for any that is not on the scale."""
        ranks: dict[object, int] = {
            canonical(label): rank for rank, label in enumerate(self.labels)
        }
        by_number: dict[object, int] = {
            rating(label): rank for rank, label in enumerate(self.labels)
        }
        if None in by_number or len(by_number) < len(self.labels):
            by_number = {}
        words = [without_code(label) for label in self.labels]
        by_words = {own: rank for rank, own in enumerate(words) if words.count(own) == 1}

        top = max((value for value in ranks if isinstance(value, float)), default=None)

        def rank_of(text: str) -> int | None:
            # `4 stars` matches the label 4, and `4 - Good` the label `Good`.
            # `4` and `Good` match `4 - Good`, but `4 - Poor` doesn't.
            spellings = [
                ranks.get(canonical(text)),
                ranks.get(rating(text, top)),
                by_number.get(canonical(text)),
                ranks.get(without_code(text)),
                by_words.get(canonical(text)),
            ]
            return next((rank for rank in spellings if rank is not None), None)

        return texts.map({text: rank_of(text) for text in texts.unique()}).astype(float)

    def targets(self, y: np.ndarray) -> np.ndarray:
        """The values that a model is trained to predict."""
        return y

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=-1)

    def display(self, y: np.ndarray) -> np.ndarray:
        """The labels for these ranks."""
        import pandas as pd

        return pd.Series(self.labels).to_numpy()[y]

    @property
    def share_count(self) -> int:
        return len(self.labels)

    def as_shares(self, y: np.ndarray) -> np.ndarray:
        """Each row's label as shares, which is its one-hot encoding."""
        return np.eye(len(self.labels))[y]

    def largest_share(self, y: np.ndarray) -> np.ndarray:
        """The column of `as_shares` that each row counts most toward."""
        return y

    def figures(self, shares: np.ndarray) -> np.ndarray:
        """The figures to report from each group's shares, one for each of `reported_shares`."""
        return shares

    def coarsen(self, y: np.ndarray) -> np.ndarray:
        """The labels as a few classes, numbered from 0. On a range, these are quartiles."""
        return y


@dataclass(frozen=True)
class GuessedScale(OrderedScale):
    """A scale that was inferred from a column, whose middle or direction may be uncertain."""

    doubt_of_middle: str | None = None
    doubt_of_direction: str | None = None


@dataclass(frozen=True)
class ContinuousScale:
    """A range of scores. Models see it as -1 to 1, so their settings suit any range."""

    low: float
    high: float

    labels: ClassVar[Sequence[Label]] = ()
    ordered: ClassVar[Literal[False]] = False
    figure_name: ClassVar[str] = "mean"
    share_count: ClassVar[int] = 2
    reported_shares: ClassVar[slice] = slice(1, 2)  # the high end's share gives the mean

    def __post_init__(self) -> None:
        if not -np.inf < self.low < self.high < np.inf:
            raise InputError(f"a range must run from a lower to a higher number, not {self}")

    def __str__(self) -> str:
        return f"{self.low:g}..{self.high:g}"

    @property
    def option(self) -> str:
        """The range as a value for `--scale`."""
        return str(self)

    def parse(self, texts: "pd.Series", where: str) -> np.ndarray:
        """Scores as written in a file. The index holds the row numbers."""
        parsed = self.read(texts)
        if len(bad := texts[parsed.isna()]):
            problem = f"is not clearly a number in the range {self}"
            raise InputError(_bad_labels(bad, where, problem))
        return parsed.to_numpy(dtype=float)

    def read(self, texts: "pd.Series") -> "pd.Series":
        """Scores as written in a file, with NaN for any that is not in the range."""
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


def scale_spec(scale: Scale) -> list[Label] | str:
    """The scale as it is written in `params.yaml`. This is the inverse of `make_scale`."""
    return list(scale.labels) if scale.ordered else str(scale)


def is_same_scale(first: Scale, second: Scale) -> bool:
    """Whether two scales have the same labels in the same order, however those are spelt."""
    import pandas as pd

    def reads(scale: OrderedScale, other: OrderedScale) -> bool:
        ranks = scale.read(pd.Series(other.labels).astype("str"))
        return ranks.tolist() == list(range(len(scale)))

    if first.ordered and second.ordered:
        return reads(first, second) or reads(second, first)
    return first == second


def _bad_labels(bad: "pd.Series", where: str, problem: str) -> str:
    others = f" (nor are {len(bad) - 1} more)" if len(bad) > 1 else ""
    return (
        f"{where}, row {bad.index[0]}: the label {bad.iloc[0][:60]!r} {problem}{others}. "
        "Correct the label, or change the scale."
    )
