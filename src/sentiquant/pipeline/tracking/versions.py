"""The registry's versions and aliases."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities import LoggedModel
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_GIT_COMMIT, MLFLOW_MODEL_VERSIONS

from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.pipeline.tracking.store import as_default, connect, explained
from sentiquant.pipeline.tracking.views import DATA_HASH, METRIC
from sentiquant.pipeline.workspace.folder import Workspace, team_uri
from sentiquant.predictor import Predictor
from sentiquant.scales import Scale, is_same_scale

CHAMPION, CHALLENGER = "champion", "challenger"
UNHASHED = "version-"  # starts the `model` of a version that was registered by hand
_FACTS = "sentiquant.facts"


@dataclass(frozen=True)
class Version:
    name: str
    number: int
    aliases: list[str]
    facts: dict[str, Any]  # `model`, `system`, `metric`, `scores`, `data`, `commit` and so on

    @property
    def model(self) -> str:
        """A hash of the model's files, which stays the same when a registry is rebuilt."""
        return self.facts.get("model", f"{UNHASHED}{self.number}")

    def matches(self, *, number: str, alias: str) -> bool:
        """Whether it has this number or, if none is given, this alias."""
        if number:
            return number == str(self.number)
        return alias in self.aliases

    def __str__(self) -> str:
        reference = f"{self.name}/{self.number}"
        about = ", ".join(filter(None, [self.facts.get("system"), *self.aliases]))
        return f"{reference} ({about})" if about else reference


class Versions:
    def __init__(self, workspace: Workspace | None) -> None:
        self.workspace, self.client = workspace, connect(workspace)

    @classmethod
    def nearby(cls) -> "Versions":
        """The current workspace's registry, or a team's server, which needs no workspace."""
        try:
            return cls(Workspace.find())
        except InputError:
            if team_uri():
                return cls(None)
            raise

    def registered(self, name: str) -> RegisteredModel | None:
        return _registered(self.client, name)

    def of(self, name: str) -> list[Version]:
        if not (registered := self.registered(name)):
            return []
        with explained():
            found = self.client.search_model_versions(f"name = '{name}'")
        versions = []
        for version in found:
            number = int(version.version)
            aliases = [alias for alias, at in registered.aliases.items() if int(at) == number]
            stored = version.tags.get(_FACTS)
            facts = json.loads(stored) if stored else self._facts_of_its_run(version)
            versions.append(Version(name, number, sorted(aliases), facts))
        return sorted(versions, key=lambda version: version.number)

    def with_alias(self, name: str, alias: str) -> Version | None:
        return next((version for version in self.of(name) if alias in version.aliases), None)

    def with_model(self, name: str, model: str | None, number: int | None = None) -> Version | None:
        """The version of this model that has the number, or else its first. The rest are copies."""
        found = {version.number: version for version in self.of(name) if version.model == model}
        return found[number] if number in found else next(iter(found.values()), None)

    def register(self, name: str, model: LoggedModel, facts: dict[str, Any]) -> Version:
        if not self.registered(name):
            self.client.create_registered_model(name)
        with as_default(self.client):  # the registry looks the model up in the default store
            created = self.client.create_model_version(
                name,
                model.model_uri,
                model.source_run_id,
                tags={_FACTS: json.dumps(facts), "system": facts["system"]},
                model_id=model.model_id,
            )
        return Version(name, int(created.version), [], facts)

    def complete(self, version: Version, card: Callable[[], str]) -> None:
        """Add what needs the version's number: its card, and its model's link back to it."""
        stored = self.client.get_model_version(version.name, str(version.number))
        if not stored.description:
            self.client.update_model_version(version.name, stored.version, card())
        with suppress(MlflowException):  # the model was deleted in the UI
            model = self.client.get_logged_model(_model_id(stored))
            links = json.loads(model.tags.get(MLFLOW_MODEL_VERSIONS, "[]"))
            linked = [int(link["version"]) for link in links if link["name"] == version.name]
            if version.number not in linked:
                links.append({"name": version.name, "version": version.number})
                tags = {MLFLOW_MODEL_VERSIONS: json.dumps(links)}
                self.client.set_logged_model_tags(model.model_id, tags)

    def set_alias(self, version: Version, alias: str) -> None:
        self.client.set_registered_model_alias(version.name, alias, str(version.number))

    def resolve(self, reference: str | None) -> Version:
        """The version `NAME@alias` or `NAME/3`. A name alone, or nothing, means the champion."""
        names = self.workspace.params.registered if self.workspace else []
        reference = (reference or self._only_model(names)).removeprefix("models:/")
        name, _, number = reference.partition("/")
        name, _, alias = name.partition("@")
        if not (versions := self.of(name)):
            if name in names:
                raise InputError(f"{name} has no trained model yet. Run `dvc repro` first.")
            message = f"{reference} is neither a folder with a saved model nor a registered model."
            if names:
                message += f" This workspace has: {', '.join(names)}."
            raise InputError(message)
        for version in versions:
            if version.matches(number=number, alias=alias or CHAMPION):
                return version
        if not number and alias in ("", CHAMPION):
            raise InputError(_why_no_champion(name, versions))
        raise InputError(f"There is no {reference}. There are: {', '.join(map(str, versions))}.")

    @contextmanager
    def files(self, version: Version) -> Iterator[Path]:
        """A copy of the version's MLflow model."""
        uri = f"models:/{version.name}/{version.number}"
        with tempfile.TemporaryDirectory() as folder:
            try:
                with as_default(self.client):
                    download_artifacts(uri, dst_path=folder, registry_uri=self.client.tracking_uri)
            except (MlflowException, OSError) as error:
                raise InputError(
                    f"The files of {version} can't be fetched ({str(error)[:200]}). Restore them, "
                    "or use another version."
                ) from error
            yield Path(folder)

    def load(self, version: Version) -> Predictor:
        """The version's predictor, with a message if it is a champion on another scale."""
        predictor, name = self._predictor(version), version.name
        params = self.workspace.params if self.workspace else None
        if params and name in params.registered and CHAMPION in version.aliases:
            expected = params.tasks[params.owner(name)].scale
            if not is_same_scale(predictor.scale, expected):
                say(
                    f"{version} answers on the scale {predictor.scale}, but params.yaml has "
                    f"{expected}. If it became champion by mistake, run "
                    f"`sentiquant rollback {name}`."
                )
        return predictor

    def scale(self, version: Version) -> Scale:
        return self._predictor(version).scale

    def _predictor(self, version: Version) -> Predictor:
        with self.files(version) as folder:
            return Predictor.load(folder / "artifacts" / "predictor", str(version))

    def _only_model(self, names: list[str]) -> str:
        """The one model for whole texts. Those for its themes come with it."""
        workspace = self.workspace
        match [name for name in names if workspace and not workspace.params.theme_task(name)]:
            case [name]:
                return name
        raise InputError(f"Say which model to use with --model. There are: {', '.join(names)}.")

    def _facts_of_its_run(self, version: ModelVersion) -> dict[str, Any]:
        """The facts of a version that was registered in the UI, which lack the `model` hash."""
        try:
            if not (run_id := version.run_id):
                run_id = self.client.get_logged_model(_model_id(version)).source_run_id
            run = self.client.get_run(run_id or "")
            metric = self.client.get_experiment(run.info.experiment_id).tags.get(METRIC)
        except MlflowException:  # it came from no run of ours
            return {}
        tags, metrics = run.data.tags, run.data.metrics
        keys = {split: f"{split}_{metric}" for split in ("cv", "test")}
        return {
            "system": run.info.run_name,
            "metric": metric,
            "scores": {split: metrics[key] for split, key in keys.items() if key in metrics},
            "data": tags.get(DATA_HASH, ""),
            "commit": tags.get(MLFLOW_GIT_COMMIT, ""),
            "synthetic": tags.get("synthetic_data") == "true",
        }


def champion_number(client: MlflowClient, name: str) -> int | None:
    registered = _registered(client, name)
    number = registered.aliases.get(CHAMPION) if registered else None
    return int(number) if number else None


def _registered(client: MlflowClient, name: str) -> RegisteredModel | None:
    with explained():
        try:
            return client.get_registered_model(name)
        except MlflowException as error:
            if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                return None
            raise


def _model_id(version: ModelVersion) -> str:
    """The id of a version's logged model, which a SQL registry keeps only in its source."""
    return version.model_id or (version.source or "").removeprefix("models:/")


def _why_no_champion(name: str, versions: list[Version]) -> str:
    has_challenger = any(CHALLENGER in version.aliases for version in versions)
    newest = versions[-1].number
    choice = name if has_challenger else f"{name} --version {newest}"
    reference = f"{name}@{CHALLENGER}" if has_challenger else f"{name}/{newest}"
    if any(version.facts.get("beats_baseline") for version in versions):
        return (
            f"{name} has no champion; `sentiquant history {name}` shows why. Choose one with "
            f"`sentiquant promote {choice}`, or use --model {reference}."
        )
    return (
        f"{name} has no champion, because no model has beaten the baseline in validation. Add "
        "labelled rows with `sentiquant add`, check the labels against the worst errors in "
        f"outputs/{name}/report.html, or raise `trials` in params.yaml; then run `dvc repro`. To "
        f"use the best model all the same, pass --model {reference}."
    )
