"""What a scorer says of some rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.text.unread import Unread


@dataclass(frozen=True)
class Scores:
    """Answers in the scorer's own labels, until a `LabelMap` puts them on the user's scale."""

    labels: np.ndarray  # each row's rank or, on a range, its value; NaN leaves it to the map
    probabilities: np.ndarray  # shaped (rows, labels)
    unread: np.ndarray  # the part of each text that the scorer can't read, as an `Unread`

    @property
    def unanswered(self) -> np.ndarray:
        """The rows whose labels and probabilities mean nothing, unless an audit corrects them."""
        return self.unread >= Unread.MOST

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.labels[rows], self.probabilities[rows], self.unread[rows])

    def followed_by(self, later: Self) -> Self:
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))
