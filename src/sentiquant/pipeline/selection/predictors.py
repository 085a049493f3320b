"""The one place where a task's predictors are built, each from finished parts."""

from functools import cached_property

import pandas as pd

from sentiquant.data.themes import is_of_mentions, theme_names
from sentiquant.inference.drift import common_words
from sentiquant.metrics.leaderboard import BASELINE
from sentiquant.pipeline.selection.quantifiers import ModelQuantifiers
from sentiquant.pipeline.selection.validation import Validation
from sentiquant.pipeline.workspace.schema import Task
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import CC


class Predictors:
    """Builds a task's predictors. A `model` is a system's name in the results."""

    def __init__(
        self, name: str, task: Task, rows: pd.DataFrame, validations: dict[str, Validation]
    ) -> None:
        self._name, self._task, self._validations = name, task, validations
        vocabulary = common_words(rows["text"], rows["fold"].to_numpy())
        self._drift = {model: each.drift(vocabulary) for model, each in validations.items()}
        self.quantifiers: dict[str, ModelQuantifiers] = {}
        scale = task.scale
        self._themes = theme_names(rows["aspect"].unique()) if is_of_mentions(scale) else None
        if scale.ordered:
            for model, validation in validations.items():
                self.quantifiers[model] = ModelQuantifiers(validation, scale, task.shares)

    def for_rows(self, model: str) -> Predictor:
        """The model with its chosen quantifier. A range has none."""
        quantifiers = self.quantifiers.get(model)
        fitted = quantifiers.fit(quantifiers.chosen) if quantifiers else None
        return self._build(model, fitted, task=self._name, system=model, answers_shares=False)

    def for_shares(self, model: str, quantifier: str, *, task: str, system: str) -> Predictor:
        fitted = self.quantifiers[model].fit(quantifier)
        return self._build(model, fitted, task=task, system=system, answers_shares=True)

    @cached_property
    def baseline(self) -> Predictor:
        return self.for_rows(BASELINE)

    def _build(
        self, model: str, quantifier: CC | None, *, task: str, system: str, answers_shares: bool
    ) -> Predictor:
        validation = self._validations[model]
        return Predictor(
            task=task,
            system=system,
            model=validation.candidate.model,
            columns=self._task.columns,
            calibration=validation.calibration,
            quantifier=quantifier,
            # A student's errors against its teacher say nothing of the true shares.
            errors=None if validation.candidate.model.teacher else validation.errors,
            drift=self._drift[model],
            answers_shares=answers_shares,
            baseline=None if model == BASELINE else self.baseline,
            trained_on=validation.candidate.trained_on,
            non_answers=self._task.data.non_answers,
            synthetic=self._task.data.synthetic,
            themes=self._themes,
        )
