"""Which sentiments toward a theme are complaints, and which are praise."""

from typing import NamedTuple, Self

import numpy as np

from sentiquant.analysis.scan.views import NET, NPS, View, side_in_words
from sentiquant.scales import Scale

COMPLAINT, NEITHER, PRAISE = range(3)


class Tones(NamedTuple):
    """The classes that an audit counts. On an ordered scale they are its labels.

    A range has five: its ends, its middle, and the middle as either side reaches it. A value is
    shared between the two classes of its side, which keeps both its mean and its side.
    """

    scale: Scale
    sides: np.ndarray  # of each class: -1, 0 or 1
    as_shares: np.ndarray  # (classes, the scale's shares)

    @classmethod
    def of(cls, scale: Scale, measure: View) -> Self:
        if not scale.ordered:
            high_end = np.array([0, 0.5, 0.5, 0.5, 1])
            return cls(scale, np.array([-1, -1, 0, 1, 1]), np.c_[1 - high_end, high_end])
        labels = np.eye(len(scale))
        sides = (
            measure.values(measure.of_rows(labels)) if measure.name in (NET, NPS) else scale.sides
        )
        return cls(scale, np.sign(sides), labels)

    def classes(self, shares: np.ndarray) -> np.ndarray:
        """Each row's classes, from its shares of the scale."""
        if self.scale.ordered:
            return shares
        lean = (shares[:, 1] - shares[:, 0]).round(9)
        far, near = np.abs(lean), 1 - np.abs(lean)
        below, above = lean < 0, lean > 0
        return np.c_[below * far, below * near, lean == 0, above * near, above * far]

    @property
    def by_side(self) -> np.ndarray:
        """How each class counts toward `COMPLAINT`, `NEITHER` and `PRAISE`."""
        return np.eye(3)[self.sides.astype(int) + 1]

    def in_words(self, side: int) -> str:
        if self.scale.ordered:
            return side_in_words(self.scale, self.sides, side)
        middle = (self.scale.low + self.scale.high) / 2
        return f"{'above' if side > 0 else 'below'} {middle:g}"
