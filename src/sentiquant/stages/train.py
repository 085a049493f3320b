"""Tune one experiment, score its best settings out of fold, and fit the final model."""

import os
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant import storage
from sentiquant.console import progress, say
from sentiquant.metrics.rows import row_metrics
from sentiquant.models.base import TextModel
from sentiquant.models.families import FAMILIES, STORED_CLASSES, Family
from sentiquant.runtime.cache import caching
from sentiquant.scales import Scale
from sentiquant.text.vectors import WordVectors
from sentiquant.training.crossval import FOLDS, CrossValidation, Watcher
from sentiquant.workspace.folder import Workspace
from sentiquant.workspace.schema import Experiment, Task

Settings = dict[str, Any]


def run(workspace: Workspace, key: str) -> None:
    experiment = workspace.params.experiments[key]
    job = _Job(workspace, key, experiment, workspace.params.tasks[experiment.task])
    outputs = workspace.output(experiment.task, "models", key)
    logs = workspace.output(experiment.task, "logs", key)
    if experiment.members:  # dvc.yaml can't make it wait for them here, so `select` fits it
        storage.write_json(job.start, outputs / "settings.json")
        storage.write_json({"trials": []}, logs / "log.json")
        return
    with caching(workspace.home / ".cache", job.study_name):
        _train(job, outputs, logs)


def _train(job: "_Job", outputs: Path, logs: Path) -> None:
    started, key, experiment = time.perf_counter(), job.key, job.experiment
    trials = job.tune() if experiment.search else []
    finished = [trial for trial in trials if not trial["pruned"]]
    best = max(finished, key=lambda t: job.sign * t["scores"][job.task.metric], default=None)
    settings = best["settings"] if best else job.start
    tuned = time.perf_counter()

    model = job.trainer.build(settings, experiment.seeds)
    for scheme in dict.fromkeys([FOLDS, *experiment.also_validate]):
        held_out = job.crossval.run(model, scheme)
        held_out.save(job.crossval.rows["id"], outputs / "held_out" / f"{scheme}.parquet")
        score = job.crossval.score(model, held_out)[job.task.metric]
        say(f"{key}: {job.task.metric} {score:.4f} held out ({scheme})")
    validated = time.perf_counter()
    storage.save(job.crossval.fit_final(model), outputs / "model")
    storage.write_json(settings, outputs / "settings.json")

    seconds = {
        "tune": sum(trial["seconds"] for trial in trials),
        "validate": validated - tuned,
        "fit": time.perf_counter() - validated,
    }
    epochs = [getattr(estimator, "history_", []) for estimator in model.estimators]
    log = {"trials": trials, "seconds": seconds, "epochs": epochs}
    if best:
        log |= {"study": job.study_name, "best": best["number"]}
    storage.write_json(log, logs / "log.json")
    if trials and job.workspace.params.tracking.trial_models:
        for trial in progress(trials, "trials' models"):
            fitted = job.crossval.fit_final(job.trainer.build(trial["settings"]))
            storage.save(fitted, logs / f"trial-{trial['number']}")
    say(f"{key}: done in {time.perf_counter() - started:.0f} s")


@dataclass(frozen=True)
class _Trainer:
    """All that a trial needs, so that a worker needs no copy of the workspace."""

    crossval: CrossValidation
    family: Family
    scale: Scale
    vectors: WordVectors | None
    first_seed: int

    def build(self, settings: Settings, seeds: int = 1) -> TextModel:
        numbers = range(self.first_seed, self.first_seed + seeds)
        return self.family.build(settings, self.scale, numbers, self.vectors)

    def validate(self, settings: Settings, watch: Watcher) -> dict[str, float]:
        model = self.build(settings)
        return self.crossval.score(model, self.crossval.run(model, watch=watch))


@dataclass(frozen=True)
class _Job:
    workspace: Workspace
    key: str
    experiment: Experiment
    task: Task

    @property
    def sign(self) -> int:
        return row_metrics(self.task.scale)[self.task.metric].sign

    @property
    def family(self) -> Family:
        return FAMILIES[self.experiment.model]

    @cached_property
    def start(self) -> Settings:
        known = self.family.settings(self.task.scale)
        return {name: default for name, (_, default) in known.items()} | self.experiment.settings

    @cached_property
    def crossval(self) -> CrossValidation:
        one_fold = (self.experiment.folds or self.family.folds) == "one"
        return CrossValidation(*map(pd.read_parquet, self._data_files), one_fold=one_fold)

    @cached_property
    def trainer(self) -> "_Trainer":
        first_seed = self.workspace.params.seed * 100 % 2**31
        return _Trainer(self.crossval, self.family, self.task.scale, self._vectors, first_seed)

    def tune(self) -> list[dict[str, Any]]:
        from sentiquant.training import (
            store,
            study,  # Optuna is slow to import
        )

        params, experiment, metric = self.workspace.params, self.experiment, self.task.metric
        known = self.family.settings(self.task.scale)
        spaces = {n: study.distribution(s, known[n][0]) for n, s in experiment.search.items()}
        pace = self.family.unpruned_epochs, params.tuning.parallel_trials
        search = study.Search(
            self.trainer.validate, self.start, spaces, metric, self.sign, params.seed, *pace
        )
        uri, scheduler = store.store_uri(self.workspace), os.environ.get("SENTIQUANT_SCHEDULER")
        trials = []
        for trial in search.run(uri, self.study_name, experiment.trials, scheduler):
            trials.append(trial)
            result = "pruned" if trial["pruned"] else f"{metric} {trial['scores'][metric]:.4f}"
            tried = ", ".join(f"{name}={_short(trial['settings'][name])}" for name in spaces)
            say(f"{self.key}: trial {len(trials)}/{experiment.trials}  {result}  {tried}")
        return trials

    @cached_property
    def study_name(self) -> str:
        """Names all that a trial's score depends on, so that a stale study is never resumed."""
        recipe = storage.read_json(self.workspace.recipe("train", self.key))
        for unrelated in ("trials", "seeds", "also_validate", "trial_models"):
            del recipe[unrelated]
        files = self._data_files
        if vectors := self.experiment.vectors:
            files.append(self._output("vectors", vectors, storage.MANIFEST))
        inputs = [storage.checksum(file) for file in files]
        return f"{self.key}-{storage.digest(recipe, inputs, self.workspace.params.seed)}"

    @property
    def _data_files(self) -> list[Path]:
        extra = [f"extra-{self.experiment.extra}"] if self.experiment.extra else []
        return [self._output("data", f"{name}.parquet") for name in ["train", *extra]]

    @cached_property
    def _vectors(self) -> WordVectors | None:
        name = self.experiment.vectors
        return storage.load(self._output("vectors", name), STORED_CLASSES) if name else None

    def _output(self, *parts: str) -> Path:
        return self.workspace.output(self.experiment.task, *parts)


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
