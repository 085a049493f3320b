"""The trivial baseline: one answer for every text."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.metrics.rows import row_metrics, score_rows
from sentiquant.scales import Scale
from sentiquant.text.base import Corpus, Split
from sentiquant.text.unread import Unread


@dataclass
class NoFeatures:
    uses_aspect = False

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None) -> np.ndarray:
        return self.transform(rows)

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        return np.empty((len(rows), 0))

    def split(self, corpus: Corpus, split: Split) -> tuple[np.ndarray, np.ndarray]:
        return np.empty((len(split.train), 0)), np.empty((len(split.held), 0))

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        return np.full(len(rows), Unread.NOTHING)


@dataclass(kw_only=True, eq=False, repr=False)
class Constant:
    """The label that scores best on the training rows by `metric`, or their mean on a range."""

    scale: Scale
    metric: str

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if self.scale.ordered:
            self.scores_ = np.eye(len(self.scale))[self._best_label(y)]
        else:
            self.scores_ = y.mean(keepdims=True)
        return self

    def scores(self, X: np.ndarray) -> np.ndarray:
        return np.tile(self.scores_, (len(X), 1))

    def _best_label(self, y: np.ndarray) -> int:
        """Of those that score alike, the most common."""
        sign = row_metrics(self.scale)[self.metric].sign

        def merit(rank: int) -> tuple[float, int]:
            score = score_rows(self.scale, y, np.full_like(y, rank))[self.metric]
            return sign * score, int((y == rank).sum())

        return max(range(len(self.scale.labels)), key=merit)
