"""Calibrate each model, choose its quantifier, and rank the systems, all on held-out scores."""

import pandas as pd

from sentiquant.console import say
from sentiquant.metrics.leaderboard import BASELINE, Leaderboard, save_boards
from sentiquant.pipeline.selection.answers import row_answers
from sentiquant.pipeline.selection.candidates import load_candidates
from sentiquant.pipeline.selection.predictors import Predictors
from sentiquant.pipeline.selection.quantifiers import compare_quantifiers
from sentiquant.pipeline.selection.validation import Validation
from sentiquant.pipeline.training.crossval import FOLDS
from sentiquant.pipeline.workspace.folder import Workspace


def run(workspace: Workspace, name: str) -> None:
    params, task = workspace.params, workspace.params.tasks[name]
    rows = pd.read_parquet(workspace.output(name, "data", "train.parquet"))
    folder = workspace.output(name, "selection")
    keys = params.systems(name)

    candidates = load_candidates(workspace, name, rows)
    for system, key in keys.items():
        candidates[system].held_out[FOLDS].save(rows["id"], folder / "_held_out" / f"{key}.parquet")
    validations = {
        system: Validation.of(task, rows, candidate, params.seed)
        for system, candidate in candidates.items()
    }
    predictors = Predictors(name, task, rows, validations)

    answers = row_answers(task, rows, validations)
    models = Leaderboard(name, task.metric, {BASELINE: None, **keys}, {"cv": answers})
    boards = [models]
    predictors.baseline.save(folder / name / BASELINE)
    for system in keys:
        predictors.for_rows(system).save(folder / name / system)

    if task.shares:
        asked = task.shares.experiments or [keys[models.best]]
        over = {key: predictors.quantifiers[params.system_name(key)] for key in asked}
        board, kinds = compare_quantifiers(params.shares_name(name), task.shares, over)
        boards.append(board)
        for system, experiment in board.experiments.items():
            model = params.system_name(experiment) if experiment else BASELINE
            predictor = predictors.for_shares(model, kinds[system], task=board.name, system=system)
            predictor.save(folder / board.name / system)

    save_boards(boards, folder)
    for board in boards:
        verdict = "" if board.beats_baseline else ", but it does not beat the baseline"
        say(f"{board.name}: {board.best} {board.why_best}{verdict}")
