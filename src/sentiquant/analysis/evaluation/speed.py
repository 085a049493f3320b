"""How many texts a second a scorer answers, without its loading and without its cache."""

import time
from functools import reduce

import numpy as np
import pandas as pd

from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.scores import Scores

_WARM_UP = 4  # texts, which wait for the model to load
_FEWEST_TIMED = 16


class Stopwatch:
    """Scores each row once, and times those that the scorer has to work out."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._is_warm, self._texts, self._seconds = False, 0, 0.0
        self._cached = 0

    @property
    def texts_per_second(self) -> float:
        return self._texts / self._seconds if self._texts >= _FEWEST_TIMED else np.nan

    @property
    def is_hidden_by_the_cache(self) -> bool:
        return self._texts < _FEWEST_TIMED <= self._texts + self._cached

    def score(self, rows: pd.DataFrame) -> Scores:
        described = self._scorer.description
        if described.inputs.answer_column or rows.empty:
            return self._scorer.score(rows)
        texts, is_timed = np.arange(len(rows)), np.ones(len(rows), dtype=bool)
        if cache := described.cache:  # it scores a text's copies once
            texts = rows.groupby(cache.key_columns, sort=False).ngroup().to_numpy()
            is_timed = described.lacks(rows)
            self._cached += len(np.unique(texts[~is_timed]))
        if is_timed.any() and not self._is_warm:
            is_timed &= ~np.isin(texts, pd.unique(texts[is_timed])[:_WARM_UP])
            self._is_warm = True

        parts = [] if is_timed.all() else [self._scorer.score(rows[~is_timed])]
        if is_timed.any():
            started = time.perf_counter()
            parts.append(self._scorer.score(rows[is_timed]))
            self._seconds += time.perf_counter() - started
            self._texts += len(np.unique(texts[is_timed]))
        return reduce(Scores.followed_by, parts)[np.argsort(np.argsort(is_timed, kind="stable"))]
