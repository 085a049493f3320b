"""Put whatever MLflow lacks into it, from DVC's outputs alone, and set the aliases.

No earlier stage touches MLflow. So a stage restored from the cache, a deleted database or a server
that was down all end the same way: the next `dvc repro` publishes, and trains nothing.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from sentiquant import storage
from sentiquant.console import progress, say
from sentiquant.metrics.leaderboard import Leaderboard, RowAnswers, load_boards
from sentiquant.models.families import STORED_CLASSES
from sentiquant.predictor import Predictor
from sentiquant.promotion.champions import Champions
from sentiquant.promotion.evidence import HELD_OUT, write_held_out
from sentiquant.tracking.card import model_card
from sentiquant.tracking.pyfunc import log_model
from sentiquant.tracking.runs import Run, RunLog, RunRecord
from sentiquant.tracking.store import explained
from sentiquant.tracking.versions import CHALLENGER, Version, Versions
from sentiquant.tracking.views import KIND, SYSTEM, TRIAL, view_tags
from sentiquant.workspace import git
from sentiquant.workspace.folder import Workspace


def run(workspace: Workspace, key: str | None = None) -> None:
    params, versions = workspace.params, Versions(workspace)
    with FileLock(workspace.home / "mlflow.db.publishing"), explained():
        for name in [key] if key else params.tasks:
            boards = load_boards(workspace.output(name, "evaluation"))
            for board in boards:
                if board.name in params.registered:
                    _Publisher(workspace, versions, name, board, boards).publish()


class _Publisher:
    def __init__(
        self,
        workspace: Workspace,
        versions: Versions,
        name: str,
        board: Leaderboard,
        boards: list[Leaderboard],
    ) -> None:
        self.workspace, self.versions, self.board = workspace, versions, board
        self.name, self.task, self.folder = (
            name,
            workspace.params.tasks[name],
            workspace.output(name),
        )
        self.is_rows = isinstance(board.splits["cv"], RowAnswers)
        self.data = storage.checksum(self.folder / "data" / "train.parquet")[:16]
        self.scores, self.details = board.scores(), board.details()
        # Quantifiers that are no task of their own are logged with the model that they ran over.
        self.quantifiers = [b for b in boards if b.name not in workspace.params.registered]
        sign = board.splits["cv"].tallies(board.best).metrics[board.metric].sign
        tags = view_tags(board.metric, lower_is_better=sign < 0)
        self.runs = RunLog(versions.client, workspace.home, board.name, tags)

    def publish(self) -> None:
        runs = {system: self._system_run(system) for system in self.board.experiments}
        version = self._register(runs[self.board.best])
        champions = Champions(self.workspace, self.versions, self.board.name)
        with champions.locked():
            self.versions.set_alias(version, CHALLENGER)
            champions.settle(version, self.board.beats_baseline)

    def _system_run(self, system: str) -> Run:
        key, saved = self.board.experiments[system], self._saved(system)
        log = (
            storage.read_json(self.folder / "logs" / key / "log.json")
            if key and self.is_rows
            else {}
        )
        metrics, params = self._metrics(system), self._params(system)
        identity = storage.digest(_model_hash(saved), metrics, params, len(log.get("trials", [])))
        if not self.runs.find(identity):
            say(f"{self.board.name}: logging {system}")
            if seconds := log.get("seconds"):
                metrics |= {f"{step}_seconds": spent for step, spent in seconds.items()}
                metrics["seconds"] = sum(seconds.values())
            files = [*(self.folder / "figures" / self.board.name / system).iterdir()]
            files += self.folder.glob(f"evaluation/submissions/{self.board.name}/{system}.*")
            if "vectors" in params:
                files.append(self.folder / "vectors" / "summary.json")
            epochs = _seeds_together(log.get("epochs", []))
            tags = self._tags | {KIND: SYSTEM}
            record = RunRecord(identity, system, params, metrics, tags, epochs, files)
            with self.runs.start(record) as run_id:
                for trial in progress(log.get("trials", []), "trials"):
                    self.runs.adopt(self._trial_run(system, log["study"], trial), run_id)
                with self._with_held_out(saved, key) as folder:
                    log_model(folder, Predictor.load(saved), system)
        found = self.runs.find(identity)
        assert found
        return found

    def _trial_run(self, system: str, study: str, trial: dict[str, Any]) -> str:
        number, key = trial["number"], str(self.board.experiments[system])
        identity, name = storage.digest(study, number), f"{system} trial {number}"
        if self.runs.find(identity):
            return identity
        metrics = {f"cv_{metric}": value for metric, value in trial["scores"].items()}
        metrics["seconds"] = trial["seconds"]
        params = {"model": self.workspace.params.experiments[key].model, **trial["settings"]}
        tags = self._tags | {KIND: TRIAL, "state": "pruned" if trial["pruned"] else "complete"}
        epochs = [
            {m if m.endswith("_loss") else f"first_fold_{m}": value for m, value in epoch.items()}
            for epoch in trial["epochs"]
        ]
        with self.runs.start(RunRecord(identity, name, params, metrics, tags, epochs)):
            if (saved := self.folder / "logs" / key / f"trial-{number}").exists():
                model, columns = storage.load(saved, STORED_CLASSES), self.task.columns
                predictor = Predictor(task=self.name, system=name, model=model, columns=columns)
                with tempfile.TemporaryDirectory() as scratch:
                    predictor.save(Path(scratch, "predictor"))
                    log_model(Path(scratch, "predictor"), predictor, name)
        return identity

    def _register(self, run: Run) -> Version:
        name, best = self.board.name, self.board.best
        model = _model_hash(self._saved(best))
        if version := self.versions.with_model(name, model):
            return version
        facts = {
            "model": model,
            "system": best,
            "metric": self.board.metric,
            "scores": {split: s[self.board.metric] for split, s in self.scores[best].items()},
            "beats_baseline": self.board.beats_baseline,
            "rows": storage.read_json(self.folder / "preparation.json")["rows"],
            "data": self.data,
            "commit": self._tags["mlflow.source.git.commit"],
            "synthetic": self.task.data.synthetic,
        }
        card = model_card(self.board, self.task, self._params(best), facts)
        version = self.versions.register(name, self.runs.logged_model(run), facts, card)
        say(f"{name}: registered {version}")
        return version

    def _metrics(self, system: str) -> dict[str, float]:
        metrics: dict[str, float] = {}
        for split, scores in self.scores[system].items():
            metrics |= {f"{split}_{metric}": value for metric, value in scores.items()}
            for view, values in self.details[system][split].items():
                metrics |= {f"{view}/{split}_{metric}": value for metric, value in values.items()}
        key = self.board.experiments[system]
        for board in self.quantifiers:
            for quantifier, splits in board.scores().items():
                if key and board.experiments[quantifier] == key:
                    kind = quantifier.removeprefix(f"{system}-")
                    metrics |= {
                        f"{kind}/{split}_{board.metric}": scores[board.metric]
                        for split, scores in splits.items()
                    }
        if key and (vectors := self.workspace.params.experiments[key].vectors):
            metrics |= storage.read_json(self.folder / "vectors" / "summary.json")[vectors][
                "coverage"
            ]
        return metrics

    def _params(self, system: str) -> dict[str, Any]:
        if not (key := self.board.experiments[system]):
            return {"model": system}
        experiment = self.workspace.params.experiments[key]
        params = experiment.model_dump(
            include={"model", "seeds", "vectors", "extra"}, exclude_none=True
        )
        if experiment.members:
            params["members"] = ", ".join(experiment.members)
        params |= storage.read_json(self.folder / "models" / key / "settings.json")
        params |= {"seed": self.workspace.params.seed, "folds": self.task.folds.count}
        if self.task.decodes(key):
            params["decode_for_metric"] = True
        return params if self.is_rows else {"quantifier": system, **params}

    @cached_property
    def _tags(self) -> dict[str, str]:
        home = self.workspace.home
        return {
            "data_hash": self.data,
            "synthetic_data": str(self.task.data.synthetic).lower(),
            "mlflow.source.git.commit": git.commit(home),
            "mlflow.source.git.dirty": str(git.is_dirty(home)).lower(),
            "mlflow.source.name": "dvc repro",
            "mlflow.user": git.user(home),
        }

    def _saved(self, system: str) -> Path:
        return self.folder / "selection" / self.board.name / system

    @contextmanager
    def _with_held_out(self, saved: Path, key: str | None) -> Iterator[Path]:
        """A copy of a predictor with its held-out scores, by which `promote` can judge it later."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(saved, Path(scratch, "predictor"))
            if key:
                scores = self.folder / "selection" / "_held_out" / f"{key}.parquet"
                rows = self.folder / "data" / "train.parquet"
                write_held_out(rows, scores, self.task.folds.by, folder / HELD_OUT)
            yield folder


def _model_hash(saved: Path) -> str:
    return storage.checksum(saved / storage.MANIFEST)[:16]


def _seeds_together(histories: list[list[dict[str, float]]]) -> list[dict[str, float]]:
    """One record an epoch. The first seed's losses keep their names; the others get a suffix."""
    epochs: list[dict[str, float]] = [{} for _ in range(max(map(len, histories), default=0))]
    for seed, history in enumerate(histories):
        for merged, losses in zip(epochs, history, strict=False):
            merged |= {f"{name}_seed{seed}" if seed else name: v for name, v in losses.items()}
    return epochs
