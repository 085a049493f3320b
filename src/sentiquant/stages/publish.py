"""Put whatever MLflow lacks into it, from DVC's outputs alone, and set the aliases.

No earlier stage touches MLflow. So a stage restored from the cache, a deleted database or a server
that was down all end the same way: the next `dvc repro` publishes, and trains nothing.
"""

import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from sentiquant import storage
from sentiquant.console import progress, say
from sentiquant.metrics.base import LOWER
from sentiquant.metrics.leaderboard import Leaderboard, load_boards
from sentiquant.models.families import STORED_CLASSES
from sentiquant.predictor import Predictor
from sentiquant.promotion.champions import Champions
from sentiquant.promotion.evidence import HELD_OUT, write_held_out
from sentiquant.tracking.card import model_card
from sentiquant.tracking.pyfunc import log_model
from sentiquant.tracking.records import Records
from sentiquant.tracking.runs import Run, RunLog, RunRecord
from sentiquant.tracking.store import explained
from sentiquant.tracking.versions import CHALLENGER, Version, Versions
from sentiquant.tracking.views import view_tags
from sentiquant.workspace.folder import Workspace


def run(workspace: Workspace, key: str | None = None) -> None:
    params, versions = workspace.params, Versions(workspace)
    with FileLock(workspace.home / "mlflow.db.publishing"), explained():
        for name in [key] if key else params.tasks:
            boards = load_boards(workspace.output(name, "evaluation"))
            for board in boards:
                if board.name in params.registered:
                    records = Records(workspace, name, board, boards)
                    _Publisher(workspace, versions, name, board, records).publish()


class _Publisher:
    def __init__(
        self,
        workspace: Workspace,
        versions: Versions,
        name: str,
        board: Leaderboard,
        records: Records,
    ) -> None:
        self._workspace, self._versions = workspace, versions
        self._board, self._records = board, records
        self._name, self._task = name, workspace.params.tasks[name]
        self._folder = workspace.output(name)
        metric = board.splits["cv"].tallies(board.best).metrics[board.metric]
        tags = view_tags(board.metric, lower_is_better=metric.sign == LOWER)
        self._runs = RunLog(versions.client, workspace.home, board.name, tags)

    def publish(self) -> None:
        runs = {system: self._system_run(system) for system in self._board.experiments}
        version = self._register(runs[self._board.best])
        champions = Champions(self._workspace, self._versions, self._board.name)
        with champions.locked():
            self._versions.set_alias(version, CHALLENGER)
            champions.settle(version, self._board.beats_baseline)

    def _system_run(self, system: str) -> Run:
        record = self._records.system(system)
        if not self._runs.find(record.key):
            say(f"{self._board.name}: logging {system}")
            with self._runs.start(record) as run_id:
                for number, trial in progress(self._records.trials(system).items(), "trials"):
                    if not self._runs.find(trial.key):
                        self._log_trial(system, number, trial)
                    self._runs.adopt(trial, run_id)
                self._log_predictor(system)
        found = self._runs.find(record.key)
        assert found
        return found

    def _log_trial(self, system: str, number: int, trial: RunRecord) -> None:
        key = str(self._board.experiments[system])
        saved = self._folder / "logs" / key / f"trial-{number}"
        with self._runs.start(trial), tempfile.TemporaryDirectory() as scratch:
            if saved.exists():
                predictor = Predictor(
                    task=self._name,
                    system=trial.name,
                    model=storage.load(saved, STORED_CLASSES),
                    columns=self._task.columns,
                )
                folder = Path(scratch, "predictor")
                predictor.save(folder)
                log_model(folder, predictor, trial.name)

    def _log_predictor(self, system: str) -> None:
        """With its held-out scores, by which `promote` can judge it later."""
        saved = self._records.saved(system)
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(saved, Path(scratch, "predictor"))
            if key := self._board.experiments[system]:
                scores = self._folder / "selection" / "_held_out" / f"{key}.parquet"
                rows = self._folder / "data" / "train.parquet"
                write_held_out(rows, scores, self._task.folds.by, folder / HELD_OUT)
            log_model(folder, Predictor.load(saved), system)

    def _register(self, run: Run) -> Version:
        name, best, records = self._board.name, self._board.best, self._records
        if version := self._versions.with_model(name, records.model_hash(best)):
            return version
        facts = records.facts(best)
        card = model_card(
            self._board, self._task, records.settings(best), facts, records.hub_models(best)
        )
        version = self._versions.register(name, self._runs.logged_model(run), facts, card)
        say(f"{name}: registered {version}")
        return version
