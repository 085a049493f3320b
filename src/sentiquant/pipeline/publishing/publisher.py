"""Each leaderboard's runs, its best system's version, and the aliases."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from sentiquant import storage
from sentiquant.console import progress, say
from sentiquant.metrics.leaderboard import Leaderboard, load_boards
from sentiquant.models.families import STORED_CLASSES
from sentiquant.pipeline.promotion.champions import Champions
from sentiquant.pipeline.promotion.evidence import HELD_OUT, write_held_out
from sentiquant.pipeline.publishing.summary import Summary
from sentiquant.pipeline.tracking.card import model_card
from sentiquant.pipeline.tracking.experiment import ExperimentPage, open_experiment
from sentiquant.pipeline.tracking.logged_model import log_model
from sentiquant.pipeline.tracking.records import Records
from sentiquant.pipeline.tracking.runs import Run, RunLog
from sentiquant.pipeline.tracking.store import explained
from sentiquant.pipeline.tracking.versions import CHALLENGER, Version, Versions
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor


def publish(workspace: Workspace, tasks: list[str]) -> str:
    """Publish these tasks, and return the summary to print."""
    versions, summaries = Versions(workspace), []
    with explained():
        for name in tasks:
            boards = load_boards(workspace.output(name, "evaluation"))
            for board in boards:
                if board.name in workspace.params.registered:
                    records = Records(workspace, name, board, boards)
                    summaries.append(
                        _Publisher(workspace, versions, name, board, records).publish()
                    )
    return "".join(f"\n{summary}\n" for summary in summaries)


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
        self._experiment = open_experiment(versions.client, workspace.home, board.name)
        self._runs = RunLog(versions.client, self._experiment.experiment_id)

    def publish(self) -> Summary:
        board, records = self._board, self._records
        runs = {system: self._system_run(system) for system in board.experiments}
        self._runs.retire_others()
        ExperimentPage(self._experiment, board, records).write(self._versions.client)
        version = self._register(runs[board.best])
        champions = Champions(self._workspace, self._versions, board.name)
        with champions.locked():
            self._versions.set_alias(version, CHALLENGER)
            status = champions.settle(version, board.beats_baseline)
            return Summary(
                status=status,
                challenger=version,
                champion=champions.current,
                records=records,
                board=board,
                scale=self._task.scale,
                report=self._folder.relative_to(self._workspace.root) / "report.html",
            )

    def _system_run(self, system: str) -> Run:
        record = self._records.system(system)
        if not self._runs.has(record):
            say(f"{self._board.name}: logging {system}")
        run = self._runs.publish(record, partial(self._log_predictor, system))
        logs = self._folder / "logs" / str(self._board.experiments[system])
        for number, trial in progress(self._records.trials(system).items(), "trials"):
            saved = logs / f"trial-{number}"
            log = partial(self._log_trial_model, saved, trial.name) if saved.exists() else None
            self._runs.publish(trial, log, parent=run)
        return run

    def _log_trial_model(self, saved: Path, name: str) -> None:
        model = storage.load(saved, STORED_CLASSES)
        predictor = Predictor(
            task=self._name,
            system=name,
            model=model,
            columns=self._task.columns,
            non_answers=self._task.data.non_answers,
        )
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "predictor")
            predictor.save(folder)
            log_model(folder, predictor, name)

    def _log_predictor(self, system: str) -> None:
        """Log a system's predictor, with the held-out scores by which `promote` judges it."""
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
        facts = records.facts(best)
        if not (version := self._versions.with_model(name, records.model_hash(best))):
            version = self._versions.register(name, self._runs.logged_model(run), facts)
            say(f"{name}: registered {version}")
        card = partial(model_card, self._board, self._task, records, version)  # it loads the model
        self._versions.complete(version, card)
        return version
