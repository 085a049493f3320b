"""The contents of one leaderboard's MLflow runs, read from DVC's outputs."""

from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from sentiquant import storage
from sentiquant.metrics.leaderboard import Leaderboard
from sentiquant.pipeline.tracking.epochs import on_first_fold, seeds_together, with_shown_losses
from sentiquant.pipeline.tracking.numeric_settings import as_metrics
from sentiquant.pipeline.tracking.runs import WINNER, RunRecord
from sentiquant.pipeline.tracking.training_data import TrainingData
from sentiquant.pipeline.tracking.views import DATA_HASH, KIND, ROWS, STUDY, SYSTEM, TRIAL
from sentiquant.pipeline.workspace import git
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.labellers import Labellers
from sentiquant.runtime.libraries import library_versions

Log = dict[str, Any]
_LONGEST_TAG = 5000  # that every MLflow store takes; teacher.json has the whole prompt


class Records:
    def __init__(
        self, workspace: Workspace, name: str, board: Leaderboard, boards: list[Leaderboard]
    ) -> None:
        """`name` is the task that made `boards`, of which `board` is one."""
        self._workspace, self._params, self._board = workspace, workspace.params, board
        self._task, self._folder = workspace.params.tasks[name], workspace.output(name)
        self._read_json = cache(storage.read_json)  # a log is asked for by each part of a record
        self._data = cache(partial(TrainingData.of, workspace, name))
        self.labellers = Labellers.of_task(workspace, name)
        self._teacher_record = workspace.teacher_record(name)
        self.ranks_models = board.name == name
        self._scores, self._details = board.scores(), board.details()
        self._best = board.best
        self._shares = boards[1] if self.ranks_models and len(boards) > 1 else None
        # Quantifiers that are no task of their own are logged with the model that they ran over.
        self._quantifiers = [each for each in boards if each.name not in self._params.registered]

    def saved(self, system: str) -> Path:
        return self._folder / "selection" / self._board.name / system

    def model_hash(self, system: str) -> str:
        return storage.checksum(self.saved(system) / storage.MANIFEST)[:16]

    def data(self, system: str) -> TrainingData:
        return self._data(self._board.experiments[system])

    @cached_property
    def teacher(self) -> Log:
        """The teacher's `name` and `cost`, and an LLM's `host` and `prompt`. Empty with none."""
        return self._read_json(self._teacher_record) if self.labellers else {}

    def system(self, system: str) -> RunRecord:
        log = self._training_log(system)
        metrics, params = self._metrics(system), self.settings(system)
        trial_count = len(log.get("trials", []))
        identity = storage.digest(self.model_hash(system), metrics, params, trial_count)
        if seconds := log.get("seconds"):  # which differ from run to run, and so identify nothing
            metrics |= {f"{step}_seconds": spent for step, spent in seconds.items()}
            metrics["seconds"] = sum(seconds.values())

        files = [
            *(self._folder / "figures" / self._board.name / system).iterdir(),
            *self._folder.glob(f"evaluation/submissions/{self._board.name}/{system}.*"),
        ]
        if "vectors" in params:
            files.append(self._folder / "vectors" / "summary.json")

        if self.teacher:
            files.append(self._teacher_record)
            metrics |= {f"teacher/{what}": spent for what, spent in self.teacher["cost"].items()}

        key = self._board.experiments[system]
        libraries = self._log(key).get("libraries") if key else None
        tags = self._tags(SYSTEM, libraries, self.hub_models(system))
        return RunRecord(
            key=identity,
            name=system,
            params=params,
            metrics=metrics,
            tags=tags,
            status_tags=self._status_tags(system, won=system == self._best),
            dataset=self.data(system).dataset,
            epochs=list(map(with_shown_losses, seeds_together(log.get("epochs", [])))),
            files=files,
        )

    def study(self, system: str) -> str | None:
        return self._training_log(system).get("study")

    def tuned(self, system: str) -> list[str]:
        """The settings that a system's trials varied."""
        return list(self._params.experiments[str(self._board.experiments[system])].search)

    def losses(self, system: str) -> list[str]:
        """The names of the losses that were recorded in each epoch."""
        epochs = seeds_together(self._training_log(system).get("epochs", []))
        return list(epochs[0]) if epochs else []

    def trials(self, system: str) -> dict[int, RunRecord]:
        """A system's trials, by their numbers."""
        log = self._training_log(system)
        return {trial["number"]: self._trial(system, log, trial) for trial in log.get("trials", [])}

    def facts(self, system: str) -> dict[str, Any]:
        """What the registry keeps of a version."""
        data = self.data(system)
        facts = {
            "model": self.model_hash(system),
            "system": system,
            "metric": self._board.metric,
            "scores": self._board.deciding_scores(system),
            "beats_baseline": self._board.beats_baseline,
            "rows": data.rows,
            "data": data.hash,
            "validated_on": data.validation_hash,
            "commit": self._common_tags["mlflow.source.git.commit"],
            "synthetic": self._task.data.synthetic,
        }
        if self.labellers:
            facts |= {"teacher": self.teacher["name"], "cv_labels": self._common_tags["cv_labels"]}
        if shares := self._share_facts(system):
            facts["shares"] = shares
        return facts

    def settings(self, system: str) -> dict[str, Any]:
        if not (key := self._board.experiments[system]):
            return {"model": system}
        experiment = self._params.experiments[key]
        shown = {"model", "seeds", "vectors", "extra"}
        settings = experiment.model_dump(include=shown, exclude_none=True)
        if experiment.members:
            settings["members"] = ", ".join(experiment.members)
        settings |= self._chosen_settings(key)
        settings |= {"seed": self._params.seed, "folds": self._task.folds.count}
        if teacher := self._task.teacher:
            settings |= {"teacher": self.teacher["name"], "human_weight": teacher.human_weight}
        if self._task.decodes(key):
            settings["decode_for_metric"] = True
        return settings if self.ranks_models else {"quantifier": system, **settings}

    def hub_models(self, system: str) -> list[str]:
        """The Hub's models that went into a system or its members, each as `NAME@COMMIT`."""
        if not (key := self._board.experiments[system]):
            return []
        found = set()
        for part in self._params.experiments[key].members or [key]:
            loan = self._params.borrowed.get(part)
            trained = loan.experiment if loan else part
            found |= self._hub_models(trained, self._log(trained), self._chosen_settings(trained))
        return sorted(found)

    def _trial(self, system: str, log: Log, trial: Log) -> RunRecord:
        key, number = str(self._board.experiments[system]), trial["number"]
        metrics = {f"cv_{metric}": value for metric, value in trial["scores"].items()}
        metrics |= as_metrics(trial["settings"], self._params.experiments[key].search)
        hub_models = sorted(self._hub_models(key, log, trial["settings"]))
        tags = self._tags(TRIAL, trial.get("libraries"), hub_models)
        return RunRecord(
            key=storage.digest(log["study"], number),
            name=f"{system} trial {number}",
            params={"model": self._params.experiments[key].model, **trial["settings"]},
            metrics=metrics | {"seconds": trial["seconds"]},
            tags=tags | {"state": "pruned" if trial["pruned"] else "complete"},
            status_tags=self._status_tags(system, won=number == log["best"])
            | {STUDY: log["study"]},
            dataset=self.data(system).dataset,
            epochs=[with_shown_losses(on_first_fold(epoch)) for epoch in trial["epochs"]],
        )

    def _status_tags(self, system: str, *, won: bool) -> dict[str, str]:
        data = self.data(system)
        tags = {SYSTEM: system, ROWS: str(data.rows), DATA_HASH: data.hash}
        tags["validated_on"] = data.validation_hash
        return tags | {WINNER: "true"} if won else tags

    def _share_facts(self, system: str) -> dict[str, Any] | None:
        """The scores of the best quantifier over this system, if any were compared."""
        if not (board := self._shares):
            return None
        key = self._board.experiments[system]
        own = [quantifier for quantifier, over in board.experiments.items() if over == key]
        if not own:
            return None
        best = max(own, key=lambda quantifier: board.splits["cv"].merit(quantifier, board.metric))
        return {"system": best, "metric": board.metric, "scores": board.deciding_scores(best)}

    def _metrics(self, system: str) -> dict[str, float]:
        metrics: dict[str, float] = {}
        for split, scores in self._scores[system].items():
            metrics |= {f"{split}_{metric}": value for metric, value in scores.items()}
            for view, values in self._details[system][split].items():
                metrics |= {f"{view}/{split}_{metric}": value for metric, value in values.items()}
        if key := self._board.experiments[system]:
            metrics |= self._quantifier_metrics(system, key)
            metrics |= self._vectors_summary(key).get("coverage", {})
        return metrics

    def _quantifier_metrics(self, system: str, key: str) -> dict[str, float]:
        metrics = {}
        for board in self._quantifiers:
            for quantifier, splits in board.scores().items():
                if board.experiments[quantifier] != key:
                    continue
                kind = quantifier.removeprefix(f"{system}-")
                for split, scores in splits.items():
                    metrics[f"{kind}/{split}_{board.metric}"] = scores[board.metric]
        return metrics

    def _hub_models(self, key: str, log: Log, settings: dict[str, Any]) -> set[str]:
        encoder = log.get("hub_models", {}).get(settings.get("encoder"))
        source_of_vectors = self._vectors_summary(key).get("hub_model")
        return {name for name in (encoder, source_of_vectors) if name}

    def _tags(
        self, kind: str, libraries: dict[str, str] | None, hub_models: list[str]
    ) -> dict[str, str]:
        """A run's tags. The baseline was not trained, so it names the installed libraries."""
        tags = self._common_tags | {KIND: kind}
        for name, version in (libraries or library_versions()).items():
            tags[f"version.{name}"] = version
        if hub_models:
            tags["hub_models"] = ", ".join(hub_models)
        return tags

    @cached_property
    def _common_tags(self) -> dict[str, str]:
        home = self._workspace.home
        tags = {
            "synthetic_data": str(self._task.data.synthetic).lower(),
            "mlflow.source.git.commit": git.commit(home),
            "mlflow.source.git.dirty": str(git.is_dirty(home)).lower(),
            "mlflow.source.name": "dvc repro",
            "mlflow.user": git.user(home),
        }
        if self.labellers:
            tags["cv_labels"] = "teacher" if self.labellers.teacher_validates else "people"
            tags["teacher"] = self.teacher["name"]
        if "host" in self.teacher:
            tags["teacher.host"] = self.teacher["host"]
            tags["teacher.prompt"] = self.teacher["prompt"][:_LONGEST_TAG]
        return tags

    def _training_log(self, system: str) -> Log:
        """The log of a model's training. It is empty for a quantifier and for the baseline."""
        key = self._board.experiments[system]
        return self._log(key) if key and self.ranks_models else {}

    def _log(self, key: str) -> Log:
        return self._read(key, "logs", key, "log.json")

    def _chosen_settings(self, key: str) -> dict[str, Any]:
        return self._read(key, "models", key, "settings.json")

    def _vectors_summary(self, key: str) -> dict[str, Any]:
        vectors = self._params.experiments[key].vectors
        return self._read(key, "vectors", "summary.json")[vectors] if vectors else {}

    def _read(self, key: str, *parts: str) -> Any:
        """Read a JSON file among the outputs of this experiment's task."""
        task = self._params.experiments[key].task
        return self._read_json(self._workspace.output(task, *parts))
