"""Quantifiers as `select` compares them: for each model, and then across a task's models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import BASELINE, Leaderboard, ShareAnswers, best_system
from sentiquant.quantify.counting import CC, TrainingShares
from sentiquant.quantify.crossfit import validate_quantifiers
from sentiquant.quantify.intervals import HeldOutErrors
from sentiquant.quantify.names import QUANTIFIERS
from sentiquant.scales import OrderedScale
from sentiquant.selection.validation import Validation
from sentiquant.workspace.schema import Shares

_KINDS: dict[str, type[CC]] = {BASELINE: TrainingShares, **QUANTIFIERS}
_UNLESS_COMPARED = "pcc"


class FittedQuantifier(NamedTuple):
    quantifier: CC | None  # a range has none
    errors: HeldOutErrors


class ModelQuantifiers:
    """One model's quantifiers, each validated on folds that it was not fitted on."""

    def __init__(self, validation: Validation, scale: OrderedScale, asked: Shares | None) -> None:
        self.validation = validation
        candidate, samples = validation.candidate, validation.samples
        if candidate.system == BASELINE:
            kinds = [BASELINE]
        else:
            kinds = _compared(asked) if asked else [_UNLESS_COMPARED]
        estimates = validate_quantifiers(
            {kind: _KINDS[kind] for kind in kinds},
            validation.scores,
            validation.y,
            validation.rows["fold"].to_numpy(),
            samples,
            candidate.decode_for,
        )
        self.answers = ShareAnswers(
            scale, validation.true_shares, samples.sizes, validation.sample_kind, estimates
        )
        self.best = kinds[0]
        if asked and len(kinds) > 1:
            self.best = best_system(self.answers, asked.metric)

    def fit(self, kind: str) -> FittedQuantifier:
        validation = self.validation
        rows, groups = validation.samples.rows, validation.samples.sample
        if kind == BASELINE:  # the shares of the rows themselves, however samples were drawn
            rows, groups = np.arange(len(validation.y)), np.zeros_like(validation.y)
        quantifier = _KINDS[kind]().fit(validation.outputs[rows], validation.y[rows], groups)
        errors = validation.errors(quantifier, self.answers.predicted[kind])
        return FittedQuantifier(quantifier, errors)

    def sample_numbers(self) -> dict[tuple[int, ...], int]:
        """By the training rows in each sample, which is how two models' samples are matched."""
        samples = self.validation.samples
        training_rows = self.validation.rows.index.to_series().iloc[samples.rows]
        return {tuple(rows): number for number, rows in training_rows.groupby(samples.sample)}


class Comparison(NamedTuple):
    board: Leaderboard
    kinds: dict[str, str]  # each system's quantifier


def compare_quantifiers(
    name: str, asked: Shares, over: Mapping[str, ModelQuantifiers]
) -> Comparison:
    """Over each experiment, on the samples that all of them held out.

    The first experiment's systems have their quantifiers' names, and the others' a prefix too.
    """
    common = _common_samples(over)
    first_key = next(iter(over))
    answers = replace(over[first_key].answers.only(common[first_key]), predicted={})
    experiments: dict[str, str | None] = {}
    kinds = {}
    for key, model in over.items():
        compared = model.answers.only(common[key])
        for kind in _compared(asked):
            if key == first_key:
                system = kind
            elif kind != BASELINE:
                system = f"{model.validation.candidate.system}-{kind}"
            else:
                continue
            kinds[system] = kind
            experiments[system] = None if kind == BASELINE else key
            answers.predicted[system] = compared.predicted[kind]
            if len(compared.sizes) < len(model.answers.sizes):
                answers.on_all_folds[system] = model.answers.tallies(kind).scores()
    return Comparison(Leaderboard(name, asked.metric, experiments, {"cv": answers}), kinds)


def _common_samples(over: Mapping[str, ModelQuantifiers]) -> dict[str, list[int]]:
    """For each experiment, its numbers for the samples that all held out, in one order."""
    numbers = {key: model.sample_numbers() for key, model in over.items()}
    first, *others = numbers.values()
    common = [rows for rows in first if all(rows in other for other in others)]
    if not common:
        raise InputError(
            f"shares.over: {' and '.join(over)} held out no group in common. Name one of them, or "
            "give them all `folds: all`."
        )
    return {key: [own[rows] for rows in common] for key, own in numbers.items()}


def _compared(asked: Shares) -> list[str]:
    return [BASELINE, *dict.fromkeys(asked.quantifiers)]
