"""A task's systems as `select` compares them: each a fitted model with its held-out scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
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
from sentiquant.training.crossval import FOLDS, LEAVE_ONE_GROUP_OUT, CrossValidation, HeldOut
from sentiquant.workspace.folder import Workspace
from sentiquant.workspace.schema import Task


@dataclass(frozen=True)
class Candidate:
    system: str
    model: TextModel
    held_out: dict[str, HeldOut]  # by fold scheme
    decode_for: str | None = None  # the metric, if its labels are chosen for it
    trained_on: np.ndarray | None = None

    @property
    def finest(self) -> HeldOut:
        """Leaving one group out gives the models that are most like the final one."""
        return self.held_out.get(LEAVE_ONE_GROUP_OUT, self.held_out[FOLDS])


class _Fitted(NamedTuple):
    model: TextModel
    held_out: dict[str, HeldOut]


def load_candidates(workspace: Workspace, name: str, rows: pd.DataFrame) -> dict[str, Candidate]:
    """By their names in results, the baseline first."""
    params, task = workspace.params, workspace.params.tasks[name]
    models = workspace.output(name, "models")
    trained = {key: _load(models / key) for key in params.fitted(name)}
    own_rows = known_keys(rows)
    known = {key: _known_rows(workspace, name, key) for key in trained}

    candidates = {BASELINE: _baseline(task, rows)}
    for system, key in params.systems(name).items():
        experiment = params.experiments[key]
        family = FAMILIES[experiment.model]
        if family.stacks:
            members = [trained[member] for member in experiment.members]
            settings = storage.read_json(models / key / "settings.json")
            fitted = _ensemble(task, rows, family, members, settings)
        else:
            fitted = trained[key]

        parts = [known[part] for part in experiment.members or [key]]
        trained_on = reduce(np.union1d, parts, own_rows)
        decode_for = task.metric if task.decodes(key) else None
        candidates[system] = Candidate(
            system, fitted.model, fitted.held_out, decode_for, trained_on
        )
    return candidates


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


def _known_rows(workspace: Workspace, task: str, key: str) -> np.ndarray:
    """The keys of all the rows that a trained or borrowed model learnt from."""
    if key in workspace.params.borrowed:
        return storage.load(workspace.output(task, "models", key, TRAINED_ON), [])
    return known_keys(pd.concat(map(pd.read_parquet, workspace.training_files(key))))


def _load(folder: Path) -> _Fitted:
    held_out = {path.stem: HeldOut.load(path) for path in sorted(folder.glob("held_out/*"))}
    return _Fitted(storage.load(folder / "model", STORED_CLASSES), held_out)


def _baseline(task: Task, rows: pd.DataFrame) -> Candidate:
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
    """Learns from the rows that all its members held out."""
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
