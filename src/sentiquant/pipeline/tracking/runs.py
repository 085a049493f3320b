"""Logging finished work to MLflow, once: a run that is already there is found by its key."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mlflow
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModel, Metric, Param, Run, RunTag
from mlflow.utils.mlflow_tags import MLFLOW_DATASET_CONTEXT, MLFLOW_PARENT_RUN_ID

from sentiquant.errors import InputError
from sentiquant.pipeline.tracking.store import as_default
from sentiquant.pipeline.workspace.folder import team_uri

_KEY = "sentiquant.key"
CURRENT, WINNER = "current", "winner"


@dataclass(frozen=True)
class RunRecord:
    key: str  # a hash of the run's contents
    name: str
    params: Mapping[str, Any]
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    status_tags: Mapping[str, str]  # tags that may change after it is logged, such as `WINNER`
    dataset: Dataset
    epochs: list[dict[str, float]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


class RunLog:
    """The runs of one MLflow experiment."""

    def __init__(self, client: MlflowClient, experiment_id: str) -> None:
        self.client, self.id = client, experiment_id
        runs = list(self._all_runs())
        self._earlier = [run for run in runs if run.info.status == "FINISHED"]
        self._unfinished = [run for run in runs if run.info.status != "FINISHED"]
        self._by_key = {run.data.tags[_KEY]: run for run in self._earlier}
        self._published: set[str] = set()
        if not team_uri():  # on a team's server, an unfinished run may be a colleague's, at work
            self._discard_unfinished()

    def has(self, record: RunRecord) -> bool:
        return record.key in self._by_key

    def publish(
        self, record: RunRecord, log_model: Callable[[], None] | None, parent: Run | None = None
    ) -> Run:
        """Log the run if it is missing, and make it a current one."""
        status_tags = {**record.status_tags, CURRENT: "true"}
        if parent:
            status_tags[MLFLOW_PARENT_RUN_ID] = parent.info.run_id
        if run := self._by_key.get(record.key):
            self._update(run, record, status_tags)
        else:
            run = self._log(record, status_tags, log_model)
        self._by_key[record.key] = run
        self._published.add(run.info.run_id)
        return run

    def retire_others(self) -> None:
        """Take the runs that were not just published out of the default views."""
        for run in self._earlier:
            if run.info.run_id not in self._published:
                for tag in {CURRENT, WINNER} & run.data.tags.keys():
                    self.client.delete_tag(run.info.run_id, tag)

    def logged_model(self, run: Run) -> LoggedModel:
        if not (models := self._models(run)):
            raise InputError(
                f"The model of the MLflow run {run.info.run_name} was deleted. Delete the run "
                "too, and `dvc repro` logs both again."
            )
        return models[0]

    def _models(self, run: Run) -> list[LoggedModel]:
        return self.client.search_logged_models([self.id], f"source_run_id = '{run.info.run_id}'")

    def _log(
        self, record: RunRecord, status_tags: dict[str, str], log_model: Callable[[], None] | None
    ) -> Run:
        """Log a new run. It counts as logged only once it is marked as finished."""
        self._discard_unfinished(record.key)
        # The work ended just now, so that MLflow's Duration is the time that it took.
        now = int(time.time() * 1000)
        started = now - round(record.metrics.get("seconds", 0) * 1000)
        tags = {**record.tags, **status_tags, _KEY: record.key}
        run = self.client.create_run(self.id, started, tags, record.name)
        run_id = run.info.run_id
        metrics = [Metric(key, value, now, 0) for key, value in record.metrics.items()] + [
            Metric(key, value, now, epoch)
            for epoch, values in enumerate(record.epochs, start=1)
            for key, value in values.items()
        ]
        params = [Param(key, str(value)) for key, value in record.params.items()]
        self.client.log_batch(run_id, metrics, params)
        self._log_dataset(run_id, record.dataset)
        for path in record.files:
            self.client.log_artifact(run_id, str(path))
        if log_model:
            with as_default(self.client), mlflow.start_run(run_id, self.id, nested=True):
                log_model()
        self.client.set_terminated(run_id, "FINISHED", now)
        return run

    def _update(self, run: Run, record: RunRecord, status_tags: dict[str, str]) -> None:
        run_id, tags = run.info.run_id, run.data.tags
        if ended := run.info.end_time:  # it was logged before, maybe by an older release
            added = record.metrics.keys() - run.data.metrics.keys()
            metrics = [Metric(key, record.metrics[key], ended, 0) for key in added]
            self.client.log_batch(run_id, metrics)
        changed = [
            RunTag(key, value) for key, value in status_tags.items() if tags.get(key) != value
        ]
        if changed:
            self.client.log_batch(run_id, tags=changed)
        if WINNER in tags and WINNER not in status_tags:
            self.client.delete_tag(run_id, WINNER)
        # An older release logged no dataset, or one without the extra rows.
        logged = run.inputs.dataset_inputs if run.inputs else []
        if record.dataset.digest not in (each.dataset.digest for each in logged):
            self._log_dataset(run_id, record.dataset)
        # A trial follows its experiment's name. A name given in the UI stays otherwise.
        if tags.get(MLFLOW_PARENT_RUN_ID) != status_tags.get(MLFLOW_PARENT_RUN_ID):
            self.client.update_run(run_id, name=record.name)
        # Experiments that share a study publish its trials in turn.
        tags.pop(WINNER, None)
        tags.update(status_tags)

    def _log_dataset(self, run_id: str, dataset: Dataset) -> None:
        use = InputTag(MLFLOW_DATASET_CONTEXT, "training")
        self.client.log_inputs(run_id, [DatasetInput(dataset, [use])])

    def _all_runs(self) -> Iterator[Run]:
        token, ours = None, f"tags.`{_KEY}` LIKE '%'"
        while True:
            page = self.client.search_runs([self.id], ours, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _discard_unfinished(self, key: str | None = None) -> None:
        for run in [run for run in self._unfinished if key in (None, run.data.tags[_KEY])]:
            for model in self._models(run):
                self.client.delete_logged_model(model.model_id)
            self.client.set_terminated(run.info.run_id, "KILLED")
            self.client.delete_run(run.info.run_id)
            self._unfinished.remove(run)
