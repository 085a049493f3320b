"""One experiment of a workspace: what it reads, and what its results depend on."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant import storage
from sentiquant.metrics.rows import row_metrics
from sentiquant.models.families import FAMILIES, STORED_CLASSES
from sentiquant.pipeline.training.crossval import CrossValidation
from sentiquant.pipeline.training.trainer import Settings, Trainer
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.recipes import encoder_names
from sentiquant.text.encoders.origin import Origin

_SEEDS_APART = 100  # so that two workspace seeds share no model's seed
_NOT_FOR_TRIALS = {"trials", "seeds", "also_validate", "trial_models"}


class Job:
    def __init__(self, workspace: Workspace, key: str) -> None:
        self.workspace, self.key = workspace, key
        self.experiment = workspace.params.experiments[key]
        self.task = workspace.params.tasks[self.experiment.task]
        self.family = FAMILIES[self.experiment.model]
        self.models = self._output("models", key)
        self.logs = self._output("logs", key)

    @property
    def sign(self) -> int:
        """1 if higher is better by the deciding metric, and -1 if lower is."""
        return row_metrics(self.task.scale)[self.task.metric].sign

    @property
    def first_settings(self) -> Settings:
        return self.family.defaults(self.task.scale) | self.experiment.settings

    @cached_property
    def trainer(self) -> Trainer:
        tables = map(pd.read_parquet, self.workspace.training_files(self.key))
        one_fold = (self.experiment.folds or self.family.folds) == "one"
        vectors = None
        if self.experiment.vectors:
            vectors = storage.load(self._output("vectors", self.experiment.vectors), STORED_CLASSES)
        return Trainer(
            crossval=CrossValidation(*tables, one_fold=one_fold),
            family=self.family,
            scale=self.task.scale,
            vectors=vectors,
            first_seed=self.workspace.params.seed * _SEEDS_APART % 2**31,
        )

    @cached_property
    def identity(self) -> str:
        """A hash that is equal for two experiments that differ only in their names."""
        return storage.digest(self._recipe, self._input_checksums)

    @cached_property
    def study_name(self) -> str:
        """A name that hashes all that a trial depends on, so a stale study is never resumed."""
        recipe = {key: value for key, value in self._recipe.items() if key not in _NOT_FOR_TRIALS}
        digest = storage.digest(recipe, self._input_checksums, self.hub_models)
        return f"{self.experiment.model}-r{self.family.revision}-{digest}"

    @cached_property
    def hub_models(self) -> dict[str, str]:
        """For each encoder that comes from the Hub, the name that pins it to its commit."""
        names = encoder_names(self.workspace.params, self.experiment)
        return {name: pinned for name in names if (pinned := Origin.of(name).pinned)}

    @cached_property
    def _recipe(self) -> dict[str, Any]:
        return storage.read_json(self.workspace.recipe("train", self.key))

    @cached_property
    def _input_checksums(self) -> list[str]:
        files = self.workspace.training_files(self.key)
        if self.experiment.vectors:
            files.append(self._output("vectors", self.experiment.vectors, storage.MANIFEST))
        return [storage.checksum(file) for file in files]

    def _output(self, *parts: str) -> Path:
        return self.workspace.output(self.experiment.task, *parts)
