"""A model that was trained elsewhere, as the features of a linear one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.models.ensemble import MemberScores
from sentiquant.text.base import Corpus, Split

STARTING_MODEL = "data/starting-model"


@dataclass(kw_only=True, eq=False, repr=False)
class SavedScores(MemberScores):
    """Its one member is the `TextModel` in `folder`, to which the training rows are new."""

    folder: str = STARTING_MODEL

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> np.ndarray:
        from sentiquant.models.families import STORED_CLASSES  # which holds this class

        self.members = [storage.load(Path(self.folder), STORED_CLASSES)]
        return self.transform(rows)

    def split(self, corpus: Corpus, split: Split) -> tuple[np.ndarray, np.ndarray]:
        scores = corpus.remember(
            ("saved scores", self.folder),
            lambda: self.fit_transform(corpus.rows),
            size=lambda kept: kept.nbytes,
        )
        return scores[split.train], scores[split.held]
