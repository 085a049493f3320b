"""A model that was trained elsewhere, as the features of a linear one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.models.ensemble import MemberScores
from sentiquant.text.base import Corpus, Split

STARTING_MODEL = "data/starting-model"


@dataclass(kw_only=True, eq=False, repr=False)
class SavedScores(MemberScores):
    """The scores of the `TextModel` that was saved in `folder`, which never saw these rows."""

    folder: str = STARTING_MODEL

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> np.ndarray:
        return self.transform(rows)

    def split(self, corpus: Corpus, split: Split) -> tuple[np.ndarray, np.ndarray]:
        scores = corpus.remember(
            ("saved scores", self.folder),
            lambda: self.transform(corpus.rows),
            size=lambda kept: kept.nbytes,
        )
        return scores[split.train], scores[split.held]
