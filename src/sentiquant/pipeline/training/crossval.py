"""Out-of-fold scores. Tuning, calibration and quantifiers all read what this module makes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentiquant.console import progress
from sentiquant.data.rows import assign_folds, one_spelling_each
from sentiquant.data.teaching import WEIGHT, repeats
from sentiquant.metrics.rows import score_rows
from sentiquant.models.base import TextModel
from sentiquant.text.base import Corpus, Split

FOLDS, LEAVE_ONE_GROUP_OUT, MIXED = "folds", "leave-one-group-out", "mixed"
_MIXED_FOLDS = 10

# Called after each epoch of the first fold, with its losses and its held-out metrics.
Watcher = Callable[[dict[str, float]], None]


@dataclass(frozen=True)
class HeldOut:
    """Each row's raw scores from models that never saw its fold, shaped (seeds, rows, labels).

    A row that was never held out has the fold -1, and no scores.
    """

    folds: np.ndarray
    seed_scores: np.ndarray

    @classmethod
    def of_some(cls, folds: np.ndarray, rows: np.ndarray, seed_scores: np.ndarray) -> "HeldOut":
        """Held-out scores for only the rows at the positions `rows`."""
        every = np.full((len(seed_scores), len(folds), seed_scores.shape[2]), np.nan)
        every[:, rows] = seed_scores
        return cls(np.where(np.isin(np.arange(len(folds)), rows), folds, -1), every)

    @property
    def covered(self) -> np.ndarray:
        return self.folds >= 0

    @property
    def scores(self) -> np.ndarray:
        return self.seed_scores.mean(axis=0)

    def save(self, ids: pd.Series, path: Path) -> None:
        seeds = [
            pd.DataFrame(scores).add_prefix("score_").assign(id=ids, fold=self.folds, seed=seed)
            for seed, scores in enumerate(self.seed_scores)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.concat(seeds).to_parquet(path, index=False)

    @classmethod
    def load(cls, path: Path) -> "HeldOut":
        seeds = [table for _, table in pd.read_parquet(path).groupby("seed")]
        scores = np.stack([table.filter(like="score_").to_numpy() for table in seeds])
        return cls(seeds[0]["fold"].to_numpy(), scores)


class _Scheme(NamedTuple):
    folds: np.ndarray  # each row's
    splits: list[Split]


class CrossValidation:
    """Cross-validation that fits the features in each fold too. `unscored` rows only train.

    With `one_fold`, only one is held out, and the final model doesn't see it either. Of ten or
    more folds, the first few make up that one, so that it holds about a fifth of the rows.
    """

    def __init__(self, rows: pd.DataFrame, *unscored: pd.DataFrame, one_fold: bool = False) -> None:
        self.rows, self.one_fold = rows, one_fold
        every = pd.concat([rows, *unscored], ignore_index=True)
        every["extra"] = every.index >= len(rows)
        if WEIGHT in every:  # a student's own rows, which are no related dataset
            every["extra"] &= every[WEIGHT].isna()
        self.corpus = Corpus(every, every["y"].to_numpy())
        self._training = np.repeat(np.arange(len(every)), repeats(every))
        self._schemes: dict[str, _Scheme] = {}

    def run(self, model: TextModel, scheme: str = FOLDS, watch: Watcher | None = None) -> HeldOut:
        folds, splits = self._scheme(scheme)
        trains_in_epochs = "on_epoch" in signature(model.estimators[0].fit).parameters
        all_targets, parts = model.targets(self.corpus.rows, self.corpus.y), []
        for split in progress(splits, scheme):
            train, held = model.features.split(self.corpus, split)
            targets = all_targets[split.train]
            hook = {}
            if watch and split is splits[0] and trains_in_epochs:
                hook["on_epoch"] = partial(self._report_epoch, watch, model, split, held)
            copies = map(replace, model.estimators)
            fitted = (estimator.fit(train, targets, **hook) for estimator in copies)
            parts.append(np.stack([estimator.scores(held) for estimator in fitted]))
        scored = np.concatenate([split.held for split in splits])
        return HeldOut.of_some(folds, scored, np.concatenate(parts, axis=1))

    def score(self, model: TextModel, held_out: HeldOut) -> dict[str, float]:
        return self._score(model, held_out.scores[held_out.covered], held_out.covered)

    def fit_final(self, model: TextModel) -> TextModel:
        rows = self._scheme(FOLDS).splits[0].train if self.one_fold else self._training
        return model.fit(self.corpus.rows.iloc[rows], self.corpus.y[rows])

    def _score(self, model: TextModel, scores: np.ndarray, rows: np.ndarray) -> dict[str, float]:
        held = self.rows.iloc[rows]
        predicted = model.scale.decode(scores)
        return score_rows(model.scale, held["y"].to_numpy(), predicted, held["text"])

    def _report_epoch(
        self,
        watch: Watcher,
        model: TextModel,
        split: Split,
        held: Any,
        losses: dict[str, float],
        score: Callable[[Any], np.ndarray],
    ) -> None:
        watch(losses | self._score(model, score(held), split.held))

    def _scheme(self, scheme: str) -> _Scheme:
        if scheme not in self._schemes:
            folds = self._folds(scheme)
            used = [folds.min()] if self.one_fold else np.unique(folds)
            self._schemes[scheme] = _Scheme(folds, [self._split(folds == fold) for fold in used])
        return self._schemes[scheme]

    def _split(self, held_out: np.ndarray) -> Split:
        held = np.flatnonzero(held_out)
        return Split(train=self._training[~np.isin(self._training, held)], held=held)

    def _folds(self, scheme: str) -> np.ndarray:
        if scheme == LEAVE_ONE_GROUP_OUT:
            # Rows with no group are held out together, not one at a time.
            return pd.factorize(one_spelling_each(self.rows["group"]))[0]
        if scheme == MIXED:
            return assign_folds(self.rows["id"], _MIXED_FOLDS)
        folds = self.rows["fold"].to_numpy()
        if self.one_fold:
            numbers = np.unique(folds)
            first_fifth = numbers[: len(numbers) // 5]
            return np.where(np.isin(folds, first_fifth), numbers[0], folds)
        return folds
