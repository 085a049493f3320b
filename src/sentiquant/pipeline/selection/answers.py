"""Each system's held-out answers, by which a task's models are ranked."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import RowAnswers
from sentiquant.metrics.rows import score_rows
from sentiquant.pipeline.selection.candidates import held_rows
from sentiquant.pipeline.selection.validation import Validation
from sentiquant.pipeline.training.crossval import FOLDS, HeldOut
from sentiquant.pipeline.workspace.schema import Task
from sentiquant.quantify.crossfit import cross_fitted_outputs


def row_answers(
    task: Task, rows: pd.DataFrame, validations: Mapping[str, Validation]
) -> RowAnswers:
    """The answers on rows that all systems held out, with scores for any that held out more."""
    covered = [each.candidate.held_out[FOLDS].covered for each in validations.values()]
    common = np.all(covered, axis=0)
    if not common.any():
        raise InputError(
            f"{', '.join(validations)} held out no row in common, so they can't be compared. Give "
            "them all `folds: all`."
        )
    answers = RowAnswers.of(rows[common], task.scale)
    for validation in validations.values():
        _add_system(answers, task, rows, validation, common)
    return answers


def _add_system(
    answers: RowAnswers, task: Task, rows: pd.DataFrame, validation: Validation, common: np.ndarray
) -> None:
    candidate = validation.candidate
    system, own = candidate.system, candidate.held_out[FOLDS]
    compared = common[own.covered]

    def decode(held_out: HeldOut, scores: np.ndarray) -> np.ndarray:
        if not candidate.decode_for:
            return task.scale.decode(scores)
        held = held_rows(task, rows, held_out)
        y, folds = held["y"].to_numpy(), held["fold"].to_numpy()
        return cross_fitted_outputs(scores, y, folds, candidate.decode_for).labels

    seed_scores = own.seed_scores[:, own.covered]
    answers.add(system, seed_scores, lambda scores: decode(own, scores)[compared])
    if validation.calibration:
        answers.probabilities[system] = validation.calibration.probabilities(own.scores[common])

    answers.by_scheme[system] = {}
    for scheme, held_out in candidate.held_out.items():
        if scheme != FOLDS or not compared.all():
            held = rows[held_out.covered]
            predicted = decode(held_out, held_out.scores[held_out.covered])
            scores = score_rows(task.scale, held["y"].to_numpy(), predicted, held["text"])
            answers.by_scheme[system][scheme] = scores
