"""Quantifiers as `select` compares them: for each model, and then across a task's models."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from sentiquant.config.schema import BASELINE, Shares, Task
from sentiquant.data.rows import units
from sentiquant.errors import InputError
from sentiquant.leaderboard import Leaderboard, ShareAnswers, best_system
from sentiquant.predictor import Predictor
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC, PCC, QUANTIFIERS, TrainingShares
from sentiquant.quantify.validation import Samples, validate_quantifiers
from sentiquant.scales import OrderedScale
from sentiquant.stages.candidates import Candidate, held_rows


class ModelShares:
    """Fits and compares one model's quantifiers, on the task's groups or else on drawn samples."""

    def __init__(
        self, task: Task, scale: OrderedScale, rows: pd.DataFrame, candidate: Candidate, seed: int
    ) -> None:
        self.settings = task.shares
        self.predictor, self.decode_for = candidate.predictor, candidate.decode_for
        rows = held_rows(task, rows, candidate.finest)
        self.y, self.folds = rows["y"].to_numpy(), rows["fold"].to_numpy()
        self.scores = candidate.finest.scores[candidate.finest.covered]
        grouped, groups = rows["group"] != "", units(rows, "group")
        spread = min(rows.loc[grouped, "fold"].nunique(), groups[grouped].nunique())
        if task.folds.by == "group" and spread > 1:
            unit, self.samples = "groups", Samples.of_groups(groups.where(grouped, ""))
        else:
            unit, self.samples = "drawn samples", Samples.drawn(self.y, self.folds, seed)
        gold = self.samples.true_shares(self.y, len(scale))
        self.answers = ShareAnswers(scale, gold, self.samples.sizes, unit)
        members = rows.index.to_series().iloc[self.samples.rows].groupby(self.samples.sample)
        self.sample_of_rows = {tuple(positions): sample for sample, positions in members}

    def equip(self) -> None:
        """Give the predictor its calibration and its best quantifier; PCC if none are compared."""
        self.predictor.calibration = Calibration(self.decode_for).fit(self.scores, self.y)
        chosen: type[CC] = TrainingShares if self.predictor.system == BASELINE else PCC
        if self.settings and self.predictor.system != BASELINE:
            quantifiers = _quantifiers(self.settings)
            self.answers.predicted = validate_quantifiers(
                quantifiers, self.scores, self.y, self.folds, self.samples, self.decode_for
            )
            chosen = quantifiers[best_system(self.answers, self.settings.metric)]
        self.predictor.quantifier = self.fit(chosen)

    def fit(self, quantifier: type[CC]) -> CC:
        if quantifier is TrainingShares:  # of the rows themselves, however samples were drawn
            rows, groups = np.arange(len(self.y)), np.zeros_like(self.y)
        else:
            rows, groups = self.samples.rows, self.samples.sample
        return quantifier().fit(self.predictor.outputs(self.scores)[rows], self.y[rows], groups)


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
        for kind, quantifier in _quantifiers(settings).items():
            if model is not first and kind == BASELINE:
                continue
            system = kind if model is first else f"{model.predictor.system}-{kind}"
            board.experiments[system] = None if kind == BASELINE else key
            answers.predicted[system] = compared.predicted[kind]
            if len(common) < len(model.sample_of_rows):
                answers.on_all_folds[system] = model.answers.tallies(kind).scores()
            source = baseline if kind == BASELINE else model
            predictor = replace(source.predictor, task=name, system=system, answers_shares=True)
            predictors.append(replace(predictor, quantifier=source.fit(quantifier)))
    return board, predictors


def _quantifiers(shares: Shares) -> dict[str, type[CC]]:
    return {BASELINE: TrainingShares} | {name: QUANTIFIERS[name] for name in shares.quantifiers}
