"""A task's systems as `select` compares them: each a predictor with its held-out scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.data.keys import TRAINED_ON, known_keys
from sentiquant.data.rows import units
from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import BASELINE
from sentiquant.models.base import TextModel
from sentiquant.models.constant import Constant, NoFeatures
from sentiquant.models.ensemble import HELD_OUT_PREFIX, MemberScores
from sentiquant.models.families import STORED_CLASSES
from sentiquant.models.linear import Logistic, Ridge
from sentiquant.predictor import Predictor
from sentiquant.scales import OrderedScale
from sentiquant.training.crossval import FOLDS, LEAVE_ONE_GROUP_OUT, CrossValidation, HeldOut
from sentiquant.workspace.folder import Workspace
from sentiquant.workspace.schema import Task


@dataclass
class Candidate:
    predictor: Predictor
    held_out: dict[str, HeldOut]  # by fold scheme
    decode_for: str | None = None  # the metric, if its labels are chosen for it

    @property
    def finest(self) -> HeldOut:
        """Leaving one group out gives the models that are most like the final one."""
        return self.held_out.get(LEAVE_ONE_GROUP_OUT, self.held_out[FOLDS])


def load_candidates(workspace: Workspace, name: str, rows: pd.DataFrame) -> dict[str, Candidate]:
    """By their names in results, the baseline first."""
    params, task = workspace.params, workspace.params.tasks[name]
    keys, trained, own_keys = params.systems(name), {}, known_keys(rows)
    for key in params.fitted(name):
        folder = workspace.output(name, "models", key)
        held_out = {path.stem: HeldOut.load(path) for path in sorted(folder.glob("held_out/*"))}
        trained[key] = storage.load(folder / "model", STORED_CLASSES), held_out

    def trained_on(key: str) -> np.ndarray:
        lent = [
            storage.load(workspace.output(name, "models", member, TRAINED_ON), [])
            for member in params.experiments[key].members
            if member in params.borrowed
        ]
        return reduce(np.union1d, lent, own_keys)

    def candidate(system: str, model: TextModel, held_out: dict[str, HeldOut]) -> Candidate:
        predictor = Predictor(task=name, system=system, model=model, columns=task.columns)
        decoded = system in keys and task.decodes(keys[system])
        return Candidate(predictor, held_out, task.metric if decoded else None)

    found = {BASELINE: candidate(BASELINE, *_baseline(task, rows))}
    for system, key in keys.items():
        if members := [trained[member] for member in params.experiments[key].members]:
            settings = storage.read_json(workspace.output(name, "models", key, "settings.json"))
            found[system] = candidate(system, *_ensemble(task, rows, members, settings))
        else:
            found[system] = candidate(system, *trained[key])
        found[system].predictor.trained_on = trained_on(key)
    return found


def held_rows(task: Task, rows: pd.DataFrame, held_out: HeldOut) -> pd.DataFrame:
    """The rows that have scores, in folds that can validate whatever is learnt from the scores."""
    rows = rows.assign(fold=held_out.folds)[held_out.covered]
    if held_out.covered.all():
        return rows
    for by in (task.folds.by, "text"):
        inner = pd.factorize(units(rows, by))[0] % task.folds.count
        if inner.any():
            return rows.assign(fold=inner)
    raise InputError("The held-out fold has one text. Label more rows, or set `folds: all`.")


_Fitted = tuple[TextModel, dict[str, HeldOut]]


def _baseline(task: Task, rows: pd.DataFrame) -> _Fitted:
    model = TextModel(task.scale, NoFeatures(), [Constant(scale=task.scale, metric=task.metric)])
    crossval = CrossValidation(rows)
    held_out = crossval.run(model)
    return crossval.fit_final(model), {FOLDS: held_out}


def _ensemble(task: Task, rows: pd.DataFrame, members: list[_Fitted], settings: Mapping) -> _Fitted:
    """Learns from the rows that all its members held out."""
    theirs = [held_out[FOLDS] for _, held_out in members]
    scores = pd.DataFrame(np.hstack([each.scores for each in theirs])).add_prefix(HELD_OUT_PREFIX)
    folds = np.where(np.all([each.covered for each in theirs], axis=0), rows["fold"], -1)
    shared = held_rows(task, rows.join(scores), HeldOut(folds, theirs[0].seed_scores))
    head: Logistic | Ridge
    if isinstance(task.scale, OrderedScale):
        head = Logistic(labels=list(range(len(task.scale))), **settings)
    else:
        head = Ridge(**settings)
    model = TextModel(task.scale, MemberScores(members=[model for model, _ in members]), [head])
    crossval = CrossValidation(shared)
    seed_scores = crossval.run(model).seed_scores
    held_out = HeldOut.of_some(rows["fold"].to_numpy(), shared.index.to_numpy(), seed_scores)
    return crossval.fit_final(model), {FOLDS: held_out}
