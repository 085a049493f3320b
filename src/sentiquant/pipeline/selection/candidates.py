"""A task's systems as `select` compares them: each a fitted model with its held-out scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.data.keys import TRAINED_ON, known_keys
from sentiquant.data.rows import split_keys
from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import BASELINE
from sentiquant.models.base import TextModel
from sentiquant.models.constant import Constant, NoFeatures
from sentiquant.models.ensemble import HELD_OUT_PREFIX
from sentiquant.models.families import FAMILIES, STORED_CLASSES, Family
from sentiquant.pipeline.training.crossval import (
    FOLDS,
    LEAVE_ONE_GROUP_OUT,
    CrossValidation,
    HeldOut,
)
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.recipes import saved_model_folders
from sentiquant.pipeline.workspace.schema import Task


@dataclass(frozen=True)
class Candidate:
    system: str
    model: TextModel
    held_out: dict[str, HeldOut]  # by fold scheme
    decode_for: str | None = None  # the metric, if its labels are chosen for it
    trained_on: np.ndarray | None = None

    @property
    def finest(self) -> HeldOut:
        """The scores of the models most like the final one: those that left one group out."""
        return self.held_out.get(LEAVE_ONE_GROUP_OUT, self.held_out[FOLDS])


class _Fitted(NamedTuple):
    model: TextModel
    held_out: dict[str, HeldOut]


def load_candidates(workspace: Workspace, name: str, rows: pd.DataFrame) -> dict[str, Candidate]:
    """A task's candidates by their names in results, the baseline first."""
    task, models = workspace.params.tasks[name], FittedModels(workspace, name, rows)
    candidates = {BASELINE: baseline(task, rows)}
    for system, key in workspace.params.systems(name).items():
        candidates[system] = models.candidate(key)
    return candidates


class FittedModels:
    """A task's trained and borrowed models, each loaded once however many ensembles use it."""

    def __init__(self, workspace: Workspace, name: str, rows: pd.DataFrame) -> None:
        self._workspace, self._rows = workspace, rows
        self._task, self._folder = workspace.params.tasks[name], workspace.output(name, "models")
        self._load = cache(lambda key: _load(self._folder / key))

    def candidate(self, key: str) -> Candidate:
        params = self._workspace.params
        experiment = params.experiments[key]
        family = FAMILIES[experiment.model]
        if family.stacks:
            members = [self._load(member) for member in experiment.members]
            settings = storage.read_json(self._folder / key / "settings.json")
            fitted = _ensemble(self._task, self._rows, family, members, settings)
        else:
            fitted = self._load(key)
        return Candidate(
            params.system_name(key),
            fitted.model,
            fitted.held_out,
            decode_for=self._task.metric if self._task.decodes(key) else None,
            trained_on=reduce(np.union1d, map(self._known_rows, [key, *experiment.members])),
        )

    def _known_rows(self, key: str) -> np.ndarray:
        """The keys of all the rows that a trained or borrowed model learnt from."""
        if key in self._workspace.params.borrowed:
            return storage.load(self._folder / key / TRAINED_ON, [])
        params, root = self._workspace.params, self._workspace.root
        own = known_keys(pd.concat(map(pd.read_parquet, self._workspace.training_files(key))))
        saved = [
            root / name / TRAINED_ON
            for name in saved_model_folders(params, params.experiments[key])
        ]
        return reduce(np.union1d, [storage.load(each, []) for each in saved if each.exists()], own)


def held_rows(task: Task, rows: pd.DataFrame, held_out: HeldOut) -> pd.DataFrame:
    """The rows that have scores, in folds that can validate whatever is learnt from the scores."""
    rows = rows.assign(fold=held_out.folds)[held_out.covered]
    if held_out.covered.all():
        return rows
    for by in (task.folds.by, "text"):
        inner_folds = pd.factorize(split_keys(rows, by))[0] % task.folds.count
        if inner_folds.any():
            return rows.assign(fold=inner_folds)
    raise InputError("The held-out fold has one text. Label more rows, or set `folds: all`.")


def _load(folder: Path) -> _Fitted:
    held_out = {path.stem: HeldOut.load(path) for path in sorted(folder.glob("held_out/*"))}
    return _Fitted(storage.load(folder / "model", STORED_CLASSES), held_out)


def baseline(task: Task, rows: pd.DataFrame) -> Candidate:
    model = TextModel(task.scale, NoFeatures(), [Constant(scale=task.scale, metric=task.metric)])
    crossval = CrossValidation(rows)
    held_out = crossval.run(model)
    return Candidate(BASELINE, crossval.fit_final(model), {FOLDS: held_out})


def _ensemble(
    task: Task,
    rows: pd.DataFrame,
    family: Family,
    members: Sequence[_Fitted],
    settings: Mapping[str, Any],
) -> _Fitted:
    """Fit an ensemble to the rows that all its members held out."""
    theirs = [member.held_out[FOLDS] for member in members]
    scores = pd.DataFrame(np.hstack([each.scores for each in theirs])).add_prefix(HELD_OUT_PREFIX)
    held_by_all = np.all([each.covered for each in theirs], axis=0)
    common = HeldOut(np.where(held_by_all, rows["fold"], -1), theirs[0].seed_scores)
    training = held_rows(task, rows.join(scores), common)

    model = family.build(settings, task.scale, members=[member.model for member in members])
    crossval = CrossValidation(training)
    seed_scores = crossval.run(model).seed_scores
    held_out = HeldOut.of_some(rows["fold"].to_numpy(), training.index.to_numpy(), seed_scores)
    return _Fitted(crossval.fit_final(model), {FOLDS: held_out})
