"""Calibrate each model, choose its quantifier, and rank the systems, all on held-out scores."""

import numpy as np
import pandas as pd

from sentiquant.console import say
from sentiquant.metrics.leaderboard import BASELINE, Leaderboard, RowAnswers, save_boards
from sentiquant.metrics.rows import score_rows
from sentiquant.quantify.crossfit import validate_decoding
from sentiquant.quantify.drift import common_words
from sentiquant.scales import OrderedScale
from sentiquant.selection.candidates import Candidate, held_rows, load_candidates
from sentiquant.selection.quantifiers import ModelShares, compare_quantifiers
from sentiquant.selection.validation import Validation
from sentiquant.training.crossval import FOLDS, HeldOut
from sentiquant.workspace.folder import Workspace
from sentiquant.workspace.schema import Task


def run(workspace: Workspace, name: str) -> None:
    params, task = workspace.params, workspace.params.tasks[name]
    rows = pd.read_parquet(workspace.output(name, "data", "train.parquet"))
    keys, folder = params.systems(name), workspace.output(name, "selection")
    candidates = load_candidates(workspace, name, rows)

    shares, words = {}, common_words(rows["text"], rows["fold"].to_numpy())
    for system, candidate in candidates.items():
        held, predictor = Validation.of(task, rows, candidate, params.seed), candidate.predictor
        if isinstance(task.scale, OrderedScale):
            shares[system] = ModelShares(task, task.scale, candidate, held)
            shares[system].equip()
        else:
            predictor.errors = held.errors(predictor)
        predictor.drift = held.drift(predictor, *words)
    for system, key in keys.items():
        candidates[system].predictor.baseline = candidates[BASELINE].predictor
        candidates[system].held_out[FOLDS].save(rows["id"], folder / "_held_out" / f"{key}.parquet")

    answers = _row_answers(rows, task, candidates)
    boards = [Leaderboard(name, task.metric, {BASELINE: None, **keys}, {"cv": answers})]
    predictors = [candidate.predictor for candidate in candidates.values()]
    if task.shares:
        asked = task.shares.experiments or [keys[boards[0].best]]
        over = {key: shares[params.system_name(key)] for key in asked}
        board, quantifying = compare_quantifiers(
            params.shares_name(name), task.shares, over, shares[BASELINE]
        )
        boards.append(board)
        predictors += quantifying

    for predictor in predictors:
        predictor.save(folder / predictor.task / predictor.system)
    save_boards(boards, folder)
    for each in boards:
        verdict = "" if each.beats_baseline else ", but it does not beat the baseline"
        say(f"{each.name}: {each.best} validates best by {each.metric}{verdict}")


def _row_answers(rows: pd.DataFrame, task: Task, candidates: dict[str, Candidate]) -> RowAnswers:
    """On the rows that every system held out. A system that held out more is scored there too."""
    common = np.all([each.held_out[FOLDS].covered for each in candidates.values()], axis=0)
    answers = RowAnswers.of(rows[common], task.scale)

    def add(system: str, candidate: Candidate) -> None:
        def decode(held_out: HeldOut, scores: np.ndarray) -> np.ndarray:
            if not candidate.decode_for:
                return task.scale.decode(scores)
            known = held_rows(task, rows, held_out)
            y, folds = known["y"].to_numpy(), known["fold"].to_numpy()
            return validate_decoding(scores, y, folds, candidate.decode_for)

        own = candidate.held_out[FOLDS]
        compared = common[own.covered]
        answers.add(system, own.seed_scores[:, own.covered], lambda s: decode(own, s)[compared])
        answers.by_scheme[system] = {
            scheme: score_rows(
                task.scale, rows["y"].to_numpy(), decode(held_out, held_out.scores), rows["text"]
            )
            for scheme, held_out in candidate.held_out.items()
            if scheme != FOLDS or not compared.all()
        }
        if calibration := candidate.predictor.calibration:
            answers.probabilities[system] = calibration.probabilities(own.scores[common])

    for system, candidate in candidates.items():
        add(system, candidate)
    return answers
