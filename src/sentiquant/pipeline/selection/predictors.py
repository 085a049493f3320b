"""The one place where a task's predictors are built, each from finished parts."""

from functools import cached_property

import pandas as pd

from sentiquant.inference.drift import common_words
from sentiquant.metrics.leaderboard import BASELINE
from sentiquant.pipeline.selection.errors import ModelErrors
from sentiquant.pipeline.selection.quantifiers import FittedQuantifier, ModelQuantifiers
from sentiquant.pipeline.selection.validation import Validation
from sentiquant.pipeline.workspace.schema import Task
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import PCC


class Predictors:
    """Models go by their systems' names."""

    def __init__(
        self, name: str, task: Task, rows: pd.DataFrame, validations: dict[str, Validation]
    ) -> None:
        self._name, self._task, self._validations = name, task, validations
        vocabulary = common_words(rows["text"], rows["fold"].to_numpy())
        self._drift = {model: each.drift(vocabulary) for model, each in validations.items()}
        self.quantifiers: dict[str, ModelQuantifiers] = {}
        scale = task.scale
        if scale.ordered:
            for model, validation in validations.items():
                self.quantifiers[model] = ModelQuantifiers(validation, scale, task.shares)

    def for_rows(self, model: str) -> Predictor:
        """With the quantifier that validated best."""
        if quantifiers := self.quantifiers.get(model):
            fitted = quantifiers.fit(quantifiers.best)
        else:
            fitted = FittedQuantifier(None, ModelErrors(self._validations[model]).scenarios(PCC()))
        return self._build(model, fitted, task=self._name, system=model, answers_shares=False)

    def for_shares(self, model: str, quantifier: str, *, task: str, system: str) -> Predictor:
        fitted = self.quantifiers[model].fit(quantifier)
        return self._build(model, fitted, task=task, system=system, answers_shares=True)

    @cached_property
    def baseline(self) -> Predictor:
        return self.for_rows(BASELINE)

    def _build(
        self, model: str, fitted: FittedQuantifier, *, task: str, system: str, answers_shares: bool
    ) -> Predictor:
        validation = self._validations[model]
        return Predictor(
            task=task,
            system=system,
            model=validation.candidate.model,
            columns=self._task.columns,
            calibration=validation.calibration,
            quantifier=fitted.quantifier,
            errors=fitted.errors,
            drift=self._drift[model],
            answers_shares=answers_shares,
            baseline=None if model == BASELINE else self.baseline,
            trained_on=validation.candidate.trained_on,
            non_answers=self._task.data.non_answers,
            synthetic=self._task.data.synthetic,
        )
