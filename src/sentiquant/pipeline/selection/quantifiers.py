"""Quantifiers as `select` compares them: for each model, and then across a task's models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.inference.scenarios import Scenarios
from sentiquant.metrics.leaderboard import BASELINE, Leaderboard, ShareAnswers, best_system
from sentiquant.pipeline.selection.errors import ModelErrors, fit_guarded
from sentiquant.pipeline.selection.validation import GROUPS, Validation
from sentiquant.pipeline.workspace.schema import Shares
from sentiquant.quantify.counting import CC, Outputs, TrainingShares
from sentiquant.quantify.crossfit import validate_quantifiers
from sentiquant.quantify.names import GUARDED, QUANTIFIERS
from sentiquant.quantify.samples import Samples
from sentiquant.scales import OrderedScale

_UNLESS_COMPARED = "pcc"


class FittedQuantifier(NamedTuple):
    quantifier: CC | None  # a range has none
    errors: Scenarios


class ModelQuantifiers:
    """One model's quantifiers, each validated on folds that it was not fitted on.

    Enough real groups judge them alone. Otherwise every kind of sample does, and each weighs the
    same.
    """

    def __init__(self, validation: Validation, scale: OrderedScale, asked: Shares | None) -> None:
        self.validation = validation
        self._errors = ModelErrors(validation)
        candidate = validation.candidate
        if candidate.system == BASELINE:
            kinds = [BASELINE]
        else:
            kinds = _compared(asked, validation) if asked else [_UNLESS_COMPARED]

        parts = validation.samples
        if validation.enough_groups:
            parts = {GROUPS: parts[GROUPS]}
        self._samples = Samples.concatenate(list(parts.values()))
        estimates = validate_quantifiers(
            kinds,
            self._fit,
            self._samples,
            scores=validation.scores,
            texts=validation.rows["text"].to_numpy(),
            y=validation.y,
            folds=validation.rows["fold"].to_numpy(),
            decode_for=candidate.decode_for,
        )
        counts = np.array([len(part) for part in parts.values()])
        self.answers = ShareAnswers(
            scale,
            gold=self._samples.means(validation.truth),
            sizes=self._samples.sizes,
            unit=listed(list(parts)),
            predicted=estimates,
            weights=np.repeat(1 / counts, counts) if len(parts) > 1 else None,
            favoured=[GUARDED],
        )
        self.best = kinds[0]
        if asked and len(kinds) > 1:
            self.best = best_system(self.answers, asked.metric)

    def fit(self, kind: str) -> FittedQuantifier:
        validation = self.validation
        quantifier: CC
        if kind == GUARDED:  # the intervals have it already
            quantifier = self._errors.guarded
        else:
            quantifier = self._fit(kind, validation.outputs, np.ones(len(validation.y), dtype=bool))
        real_groups = len(validation.samples.get(GROUPS, ()))  # which come first
        on_groups = self.answers.predicted[kind][:real_groups]
        return FittedQuantifier(quantifier, self._errors.scenarios(quantifier, on_groups))

    def sample_numbers(self) -> dict[tuple[int, ...], int]:
        """By the training rows in each sample, which is how two models' samples are matched."""
        samples = self._samples
        training_rows = self.validation.rows.index.to_series().iloc[samples.rows]
        return {tuple(rows): number for number, rows in training_rows.groupby(samples.sample)}

    def _fit(self, kind: str, outputs: Outputs, known: np.ndarray) -> CC:
        """To the `known` rows, in their real groups or else in groups of similar texts."""
        y = self.validation.y
        if kind == BASELINE:
            return TrainingShares().fit(outputs[known], y[known], np.zeros_like(y[known]))
        if kind == GUARDED:
            return fit_guarded(self.validation, outputs, known)
        every_kind = (each.only(known[each.rows]) for each in self.validation.samples.values())
        samples = next(filter(None, every_kind))
        return QUANTIFIERS[kind]().fit(outputs[samples.rows], y[samples.rows], samples.sample)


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
    answers = replace(over[first_key].answers.only(common[first_key]), predicted={}, favoured=[])
    experiments: dict[str, str | None] = {}
    kinds = {}
    for key, model in over.items():
        compared = model.answers.only(common[key])
        for kind in compared.predicted:
            if key == first_key:
                system = kind
            elif kind != BASELINE:
                system = f"{model.validation.candidate.system}-{kind}"
            else:
                continue
            kinds[system] = kind
            if kind in compared.favoured:
                answers.favoured.append(system)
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


def _compared(asked: Shares, validation: Validation) -> list[str]:
    kinds = [BASELINE, *asked.quantifiers]
    # A few groups can make plain EM look best, and older workspaces don't list the guarded one.
    if "em" in kinds and len(asked.quantifiers) > 1 and not validation.enough_groups:
        kinds.append(GUARDED)
    return list(dict.fromkeys(kinds))
