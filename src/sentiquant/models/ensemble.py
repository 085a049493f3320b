"""Stacking: other models' scores as the features of a linear one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sentiquant.text.base import Corpus, Split
from sentiquant.text.unread import Unread, unread_parts

HELD_OUT_PREFIX = "member_"


@dataclass(kw_only=True, eq=False, repr=False)
class MemberScores:
    """The scores of several fitted `TextModel`s, which are never fitted again.

    They were trained on the training rows, so those rows must bring their held-out scores,
    in columns whose names start with `HELD_OUT_PREFIX`.
    """

    members: list[Any]

    @property
    def uses_aspect(self) -> bool:
        return any(member.features.uses_aspect for member in self.members)

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> np.ndarray:
        return rows.filter(like=HELD_OUT_PREFIX).to_numpy()

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        return np.hstack([member.seed_scores(rows).mean(axis=0) for member in self.members])

    def split(self, corpus: Corpus, split: Split) -> tuple[np.ndarray, np.ndarray]:
        scores = self.fit_transform(corpus.rows)
        return scores[split.train], scores[split.held]

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        """The unread part of each text. A text is readable if any member can read it."""
        parts = np.array([member.features.unread(rows) for member in self.members])
        return unread_parts((parts == Unread.THE_END).any(0), (parts == Unread.MOST).all(0))
