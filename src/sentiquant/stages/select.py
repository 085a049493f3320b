"""Calibrate each model, choose its quantifier, and rank the systems, all on held-out scores."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.config.schema import BASELINE, Shares, Task
from sentiquant.console import say
from sentiquant.crossval import FOLDS, LEAVE_ONE_GROUP_OUT, CrossValidation, HeldOut
from sentiquant.data.keys import known_keys
from sentiquant.data.rows import units
from sentiquant.leaderboard import Leaderboard, RowAnswers, ShareAnswers, best_system, save_boards
from sentiquant.models.base import TextModel
from sentiquant.models.constant import Constant, NoFeatures
from sentiquant.models.registry import STORED_CLASSES
from sentiquant.predictor import Predictor
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC, PCC, QUANTIFIERS, TrainingShares
from sentiquant.quantify.validation import Samples, validate_quantifiers
from sentiquant.scales import OrderedScale
from sentiquant.workspace import Workspace


@dataclass
class _Candidate:
    predictor: Predictor
    held_out: dict[str, HeldOut]  # by fold scheme

    @property
    def finest(self) -> HeldOut:
        """Leaving one group out gives the models that are most like the final one."""
        return self.held_out.get(LEAVE_ONE_GROUP_OUT, self.held_out[FOLDS])


def run(workspace: Workspace, name: str) -> None:
    params, task = workspace.params, workspace.params.tasks[name]
    rows = pd.read_parquet(workspace.output(name, "data", "train.parquet"))
    keys = params.systems(name)
    candidates = {BASELINE: _baseline(name, task, rows)}
    candidates |= {system: _trained(workspace, name, system, key) for system, key in keys.items()}

    share_answers = {}
    if isinstance(task.scale, OrderedScale):
        shares = _Shares(task, task.scale, rows, params.seed)
        for system, candidate in candidates.items():
            share_answers[system] = shares.equip(candidate)
    trained_on = known_keys(rows)
    for system in keys:
        candidates[system].predictor.baseline = candidates[BASELINE].predictor
        candidates[system].predictor.trained_on = trained_on

    answers = _row_answers(rows, task, candidates)
    boards = [Leaderboard(name, task.metric, {BASELINE: None, **keys}, {"cv": answers})]
    predictors = [candidate.predictor for candidate in candidates.values()]
    if task.shares:
        key = task.shares.over or keys[boards[0].best]
        over, board = params.system_name(key), params.shares_name(name)
        systems = {BASELINE: None, **dict.fromkeys(task.shares.quantifiers, key)}
        boards.append(Leaderboard(board, task.shares.metric, systems, {"cv": share_answers[over]}))
        for system in systems:
            candidate = candidates[BASELINE if system == BASELINE else over]
            quantifier = shares.fit(_quantifiers(task.shares)[system], candidate)
            predictor = replace(candidate.predictor, task=board, system=system, answers_shares=True)
            predictors.append(replace(predictor, quantifier=quantifier))

    for predictor in predictors:
        predictor.save(workspace.output(name, "selection", predictor.task, predictor.system))
    save_boards(boards, workspace.output(name, "selection"))
    for each in boards:
        verdict = "" if each.beats_baseline else ", but it does not beat the baseline"
        say(f"{each.name}: {each.best} validates best by {each.metric}{verdict}")


def _baseline(name: str, task: Task, rows: pd.DataFrame) -> _Candidate:
    model = TextModel(task.scale, NoFeatures(), [Constant(scale=task.scale, metric=task.metric)])
    crossval = CrossValidation(rows)
    held_out = {FOLDS: crossval.run(model)}
    crossval.fit_on_all(model)
    return _Candidate(
        Predictor(task=name, system=BASELINE, model=model, columns=task.columns), held_out
    )


def _trained(workspace: Workspace, name: str, system: str, key: str) -> _Candidate:
    folder, columns = workspace.output(name, "models", key), workspace.params.tasks[name].columns
    model = storage.load(folder / "model", STORED_CLASSES)
    held_out = {path.stem: HeldOut.load(path) for path in sorted(folder.glob("held_out/*"))}
    return _Candidate(Predictor(task=name, system=system, model=model, columns=columns), held_out)


def _row_answers(rows: pd.DataFrame, task: Task, candidates: dict[str, _Candidate]) -> RowAnswers:
    answers = RowAnswers.of(rows, task.scale)
    for system, candidate in candidates.items():
        answers.add(system, candidate.held_out[FOLDS].seed_scores)
        answers.by_scheme[system] = {
            scheme: task.scale.decode(held_out.scores)
            for scheme, held_out in candidate.held_out.items()
            if scheme != FOLDS
        }
        if calibration := candidate.predictor.calibration:
            scores = candidate.held_out[FOLDS].scores
            answers.probabilities[system] = calibration.probabilities(scores)
    return answers


def _quantifiers(shares: Shares) -> dict[str, type[CC]]:
    return {BASELINE: TrainingShares} | {name: QUANTIFIERS[name] for name in shares.quantifiers}


class _Shares:
    """Fits and compares quantifiers, on the task's groups or else on drawn samples."""

    def __init__(self, task: Task, scale: OrderedScale, rows: pd.DataFrame, seed: int) -> None:
        self.settings, self.scale, self.y = task.shares, scale, rows["y"].to_numpy()
        grouped = rows["group"] != ""
        if task.folds.by == "group" and rows.loc[grouped, "fold"].nunique() > 1:
            self.unit = "groups"
            self.samples = Samples.of_groups(units(rows, "group").where(grouped, ""))
        else:
            self.unit = "drawn samples"
            self.samples = Samples.drawn(self.y, rows["fold"].to_numpy(), seed)

    def equip(self, candidate: _Candidate) -> ShareAnswers:
        """Give a predictor its calibration and its best quantifier; PCC if none are compared."""
        held_out, predictor = candidate.finest, candidate.predictor
        predictor.calibration = Calibration().fit(held_out.scores, self.y)
        gold = self.samples.true_shares(self.y, len(self.scale))
        answers = ShareAnswers(self.scale, gold, self.samples.sizes, self.unit)
        chosen: type[CC] = TrainingShares if predictor.system == BASELINE else PCC
        if self.settings and predictor.system != BASELINE:
            quantifiers = _quantifiers(self.settings)
            answers.predicted = validate_quantifiers(
                quantifiers, held_out.scores, self.y, held_out.folds, self.samples
            )
            chosen = quantifiers[best_system(answers, self.settings.metric)]
        predictor.quantifier = self.fit(chosen, candidate)
        return answers

    def fit(self, quantifier: type[CC], candidate: _Candidate) -> CC:
        if quantifier is TrainingShares:  # of the rows themselves, however samples were drawn
            rows, groups = np.arange(len(self.y)), np.zeros_like(self.y)
        else:
            rows, groups = self.samples.rows, self.samples.sample
        outputs = candidate.predictor.outputs(candidate.finest.scores)
        return quantifier().fit(outputs[rows], self.y[rows], groups)
