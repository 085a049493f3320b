"""Quantifiers as `select` compares them: for each model, and then across a task's models."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import BASELINE, Leaderboard, ShareAnswers, best_system
from sentiquant.predictor import Predictor
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC, TrainingShares
from sentiquant.quantify.crossfit import validate_quantifiers
from sentiquant.quantify.names import QUANTIFIERS
from sentiquant.scales import OrderedScale
from sentiquant.selection.candidates import Candidate
from sentiquant.selection.validation import Validation
from sentiquant.workspace.schema import Shares, Task

_KINDS: dict[str, type[CC]] = {BASELINE: TrainingShares, **QUANTIFIERS}


class ModelShares:
    """Fits and compares one model's quantifiers."""

    def __init__(
        self, task: Task, scale: OrderedScale, candidate: Candidate, held: Validation
    ) -> None:
        self.settings, self.held, self.y = task.shares, held, held.rows["y"].to_numpy()
        self.predictor, self.decode_for = candidate.predictor, candidate.decode_for
        samples = held.samples
        gold = samples.true_shares(self.y, len(scale))
        self.answers = ShareAnswers(scale, gold, samples.sizes, held.unit)
        members = held.rows.index.to_series().iloc[samples.rows].groupby(samples.sample)
        self.sample_of_rows = {tuple(positions): sample for sample, positions in members}

    def equip(self) -> None:
        """Give the predictor its calibration and its best quantifier; PCC if none are compared."""
        held, chosen = self.held, BASELINE if self.predictor.system == BASELINE else "pcc"
        self.predictor.calibration = Calibration(self.decode_for).fit(held.scores, self.y)
        settings = self.settings if chosen != BASELINE else None
        quantifiers = {name: _KINDS[name] for name in _compared(settings) or [chosen]}
        folds = held.rows["fold"].to_numpy()
        self.answers.predicted = validate_quantifiers(
            quantifiers, held.scores, self.y, folds, held.samples, self.decode_for
        )
        best = self.with_quantifier(
            best_system(self.answers, settings.metric) if settings else chosen
        )
        self.predictor.quantifier, self.predictor.errors = best.quantifier, best.errors

    def with_quantifier(self, kind: str) -> Predictor:
        rows, groups = self.held.samples.rows, self.held.samples.sample
        if kind == BASELINE:  # the shares of the rows themselves, however samples were drawn
            rows, groups = np.arange(len(self.y)), np.zeros_like(self.y)
        outputs = self.predictor.outputs(self.held.scores)[rows]
        fitted = replace(
            self.predictor, quantifier=_KINDS[kind]().fit(outputs, self.y[rows], groups)
        )
        return replace(fitted, errors=self.held.errors(fitted, self.answers.predicted[kind]))


def compare_quantifiers(
    name: str, settings: Shares, over: Mapping[str, ModelShares], baseline: ModelShares
) -> tuple[Leaderboard, list[Predictor]]:
    """Over each experiment, on the samples that all of them held out.

    The first experiment's systems have their quantifiers' names, and the others' a prefix too.
    """
    first = next(iter(over.values()))
    common = [r for r in first.sample_of_rows if all(r in m.sample_of_rows for m in over.values())]
    if not common:
        raise InputError(
            f"shares.over: {' and '.join(over)} held out no group in common. Name one of them, or "
            "give them all `folds: all`."
        )
    answers = replace(first.answers.only([first.sample_of_rows[r] for r in common]), predicted={})
    board, predictors = Leaderboard(name, settings.metric, {}, {"cv": answers}), []
    for key, model in over.items():
        compared = model.answers.only([model.sample_of_rows[rows] for rows in common])
        for kind in _compared(settings):
            if model is not first and kind == BASELINE:
                continue
            system = kind if model is first else f"{model.predictor.system}-{kind}"
            board.experiments[system] = None if kind == BASELINE else key
            answers.predicted[system] = compared.predicted[kind]
            if len(common) < len(model.sample_of_rows):
                answers.on_all_folds[system] = model.answers.tallies(kind).scores()
            predictor = (baseline if kind == BASELINE else model).with_quantifier(kind)
            predictors.append(replace(predictor, task=name, system=system, answers_shares=True))
    return board, predictors


def _compared(shares: Shares | None) -> list[str]:
    return [BASELINE, *dict.fromkeys(shares.quantifiers)] if shares else []
