"""Quantifiers as `select` compares them: for each model, and then across a task's models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import BASELINE, Leaderboard, ShareAnswers, best_system
from sentiquant.pipeline.selection.validation import Validation
from sentiquant.pipeline.workspace.schema import Shares
from sentiquant.quantify.counting import CC, Outputs, TrainingShares
from sentiquant.quantify.crossfit import validate_quantifiers
from sentiquant.quantify.names import PLAIN_MEAN, QUANTIFIERS, expand_names
from sentiquant.quantify.samples import Samples
from sentiquant.scales import OrderedScale

# A correction counts twice a brand that the model knows, which held-out groups can't show. So it
# must gain this part of the plain mean's error on them.
_CLEAR_GAIN = 0.2
_SIGNIFICANCE = 0.05


class ModelQuantifiers:
    """One model's quantifiers, each validated on folds that it was not fitted on.

    Each kind of validation sample weighs the same.
    """

    def __init__(self, validation: Validation, scale: OrderedScale, asked: Shares | None) -> None:
        self.validation = validation
        candidate = validation.candidate
        if candidate.system == BASELINE:
            kinds = [BASELINE]
        else:
            kinds = [BASELINE, *expand_names(asked.quantifiers)] if asked else [PLAIN_MEAN]

        parts = validation.samples
        self._samples = Samples.concatenate(list(parts.values()))
        estimates = validate_quantifiers(
            kinds,
            self._fit,
            self._samples,
            scores=validation.scores,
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
        )
        self.chosen = kinds[0]
        if asked and len(kinds) > 1:
            self.chosen = choose_quantifier(self.answers, asked.metric, validation.enough_groups)

    def fit(self, kind: str) -> CC:
        validation = self.validation
        return self._fit(kind, validation.outputs, np.ones(len(validation.y), dtype=bool))

    def sample_numbers(self) -> dict[tuple[int, ...], int]:
        """Each sample's number, keyed by its training rows, which match two models' samples."""
        samples = self._samples
        training_rows = self.validation.rows.index.to_series().iloc[samples.rows]
        return {tuple(rows): number for number, rows in training_rows.groupby(samples.sample)}

    def _fit(self, kind: str, outputs: Outputs, known: np.ndarray) -> CC:
        """Fit to the `known` rows, in their real groups or else in groups of similar texts."""
        y = self.validation.y
        if kind == BASELINE:
            return TrainingShares().fit(outputs[known], y[known], np.zeros_like(y[known]))
        every_kind = (each.only(known[each.rows]) for each in self.validation.samples.values())
        samples = next(filter(None, every_kind))
        return QUANTIFIERS[kind]().fit(outputs[samples.rows], y[samples.rows], samples.sample)


def choose_quantifier(answers: ShareAnswers, metric: str, enough_groups: bool) -> str:
    """The plain mean, if it is listed, unless held-out real groups show a clear gain.

    The gain must also pass a one-sided paired t-test, which allows for the number of rivals.
    """
    best = best_system(answers, metric)
    if best == PLAIN_MEAN or PLAIN_MEAN not in answers.predicted:
        return best
    if not enough_groups:
        return PLAIN_MEAN

    def errors(system: str) -> np.ndarray:
        tallies = answers.tallies(system)
        return tallies.metrics[metric].of(tallies.by_unit)

    gains = errors(PLAIN_MEAN) - errors(best)
    rivals = len(answers.predicted.keys() - {BASELINE, PLAIN_MEAN})
    standard_error = gains.std(ddof=1) / np.sqrt(len(gains))
    by_chance = stdtrit(len(gains) - 1, 1 - _SIGNIFICANCE / rivals) * standard_error
    is_clear = gains.mean() > max(by_chance, _CLEAR_GAIN * errors(PLAIN_MEAN).mean())
    return best if is_clear else PLAIN_MEAN


class Comparison(NamedTuple):
    board: Leaderboard
    kinds: dict[str, str]  # each system's quantifier


def compare_quantifiers(
    name: str, asked: Shares, over: Mapping[str, ModelQuantifiers]
) -> Comparison:
    """Compare the quantifiers of these experiments, on the samples that all of them held out.

    The first experiment's systems have their quantifiers' names, and the others' a prefix too.
    """
    common = _common_samples(over)
    first_key = next(iter(over))
    answers = replace(over[first_key].answers.only(common[first_key]), predicted={}, chosen=[])
    # A task of its own goes to the least error, like any task, if real groups can judge it.
    is_open = asked.as_task and all(model.validation.enough_groups for model in over.values())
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
            if kind == model.chosen and not is_open:
                answers.chosen.append(system)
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
