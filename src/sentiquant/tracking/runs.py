"""Logging finished work to MLflow, once: a run that is already there is found by its key."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mlflow
from mlflow import MlflowClient
from mlflow.entities import LoggedModel, Metric, Param, Run
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from sentiquant.errors import InputError
from sentiquant.tracking.store import ARTIFACTS, as_default, team_uri

_KEY = "sentiquant.key"


@dataclass(frozen=True)
class RunRecord:
    key: str  # a hash of all that the run says
    name: str
    params: Mapping[str, Any]
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    epochs: list[dict[str, float]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


class RunLog:
    """The runs of one MLflow experiment."""

    def __init__(
        self, client: MlflowClient, home: Path, name: str, tags: Mapping[str, str]
    ) -> None:
        self.client = client
        found = client.get_experiment_by_name(name)
        if found and found.lifecycle_stage != "active":
            raise InputError(
                f"The MLflow experiment {name} was deleted. Bring it back with `mlflow experiments "
                f"restore -x {found.experiment_id}`, or give the task another name."
            )
        # Left to itself, MLflow would put the artifacts under the current folder.
        artifacts = None if team_uri() else str(home / ARTIFACTS / name)
        self.id = found.experiment_id if found else client.create_experiment(name, artifacts)
        for key, value in tags.items():
            if not found or found.tags.get(key) != value:
                client.set_experiment_tag(self.id, key, value)
        self._finished: dict[str, Run] = {}
        self._unfinished: list[Run] = []
        for run in self._all_runs():
            if run.info.status == "FINISHED":
                self._finished[run.data.tags[_KEY]] = run
            else:
                self._unfinished.append(run)
        if not team_uri():  # on a team's server, an unfinished run may be a colleague's, at work
            self._discard_unfinished()

    def find(self, key: str) -> Run | None:
        return self._finished.get(key)

    @contextmanager
    def start(self, record: RunRecord) -> Iterator[str]:
        """The run counts as logged only if the block ends without an error."""
        self._discard_unfinished(record.key)
        tags = {**record.tags, _KEY: record.key}
        run_id = self.client.create_run(self.id, tags=tags, run_name=record.name).info.run_id
        now = int(time.time() * 1000)
        metrics = [Metric(key, value, now, 0) for key, value in record.metrics.items()] + [
            Metric(key, value, now, epoch)
            for epoch, values in enumerate(record.epochs, start=1)
            for key, value in values.items()
        ]
        params = [Param(key, str(value)) for key, value in record.params.items()]
        self.client.log_batch(run_id, metrics, params)
        for path in record.files:
            self.client.log_artifact(run_id, str(path))
        with as_default(self.client), mlflow.start_run(run_id, self.id, nested=True):
            yield run_id
        self._finished[record.key] = self.client.get_run(run_id)

    def logged_model(self, run: Run) -> LoggedModel:
        return self._models(run)[0]

    def adopt(self, trial: RunRecord, parent: str) -> None:
        """Show a trial under the newest run of its study, and not a second time."""
        run = self._finished[trial.key].info
        self.client.set_tag(run.run_id, MLFLOW_PARENT_RUN_ID, parent)
        if run.run_name != trial.name:  # its experiment was renamed
            self.client.update_run(run.run_id, name=trial.name)

    def _models(self, run: Run) -> list[LoggedModel]:
        return self.client.search_logged_models([self.id], f"source_run_id = '{run.info.run_id}'")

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
