"""A leaderboard's MLflow experiment, whose description says which system is best."""

from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Experiment

from sentiquant.errors import InputError
from sentiquant.metrics.base import LOWER
from sentiquant.metrics.leaderboard import Leaderboard
from sentiquant.pipeline.tracking import views
from sentiquant.pipeline.tracking.description import champion_sentence, write_summary
from sentiquant.pipeline.tracking.records import Records
from sentiquant.pipeline.tracking.store import artifact_root
from sentiquant.pipeline.tracking.versions import champion_number
from sentiquant.pipeline.workspace.folder import team_uri

# On Back or reload the UI ignores a view that its address names. Only the browser can keep one.
_KEEPING_A_VIEW = 'To keep a view\'s columns on Back or reload, press "Override saved view".'


def open_experiment(client: MlflowClient, home: Path, name: str) -> Experiment:
    if not (found := client.get_experiment_by_name(name)):
        # Left to itself, MLflow would put the artifacts under the current folder.
        artifacts = None if team_uri() else f"{artifact_root(home)}/{name}"
        return client.get_experiment(client.create_experiment(name, artifacts))
    if found.lifecycle_stage != "active":
        raise InputError(
            f"The MLflow experiment {name} was deleted. Bring it back with `mlflow experiments "
            f"restore -x {found.experiment_id}`, or give the task another name."
        )
    return found


class ExperimentPage:
    """The description and the saved views that the UI shows around an experiment's runs."""

    def __init__(self, experiment: Experiment, board: Leaderboard, records: Records) -> None:
        self._experiment, self._board, self._labellers = experiment, board, records.labellers
        self._views = views.Views(board.metric, lower_is_better=board.deciding.sign == LOWER)
        self._trials, self._losses = {}, {}
        for system in board.experiments:
            if study := records.study(system):
                tuned, trials = records.tuned(system), records.trials(system).values()
                metrics = {name for trial in trials for name in trial.metrics}
                self._trials[system] = self._views.trials(system, study, tuned, metrics)
            if losses := records.losses(system):
                self._losses[system] = self._views.losses(system, losses)

    def write(self, client: MlflowClient) -> None:
        experiment_id, old = self._experiment.experiment_id, self._experiment.tags
        tags = {views.METRIC: self._board.metric}
        rankings = [self._views.systems(), self._views.all_systems()]
        for view in [*rankings, *self._trials.values(), *self._losses.values()]:
            tags |= view.tag
        for key, value in tags.items():
            if old.get(key) != value:
                client.set_experiment_tag(experiment_id, key, value)
        for key in filter(views.is_ours, old.keys() - tags.keys()):
            client.delete_experiment_tag(experiment_id, key)
        name = self._experiment.name
        write_summary(client, name, self._summary(champion_number(client, name)))

    def _summary(self, champion: int | None) -> str:
        """The description. The UI shows only its first line at first, so the answer leads."""
        board, best = self._board, self._board.best
        ranking = self._link("ranking", self._views.systems())
        scores = [f"{split} {score:z.4f}" for split, score in board.deciding_scores(best).items()]
        sentences = [
            f"Best: {best} ({ranking}).",
            f"{board.metric}, {board.deciding.direction}: {', '.join(scores)}.",
        ]
        if self._labellers:
            sentences.append(self._labellers.meaning_of_scores)
        if not board.beats_baseline:
            sentences.append("It does not beat the baseline.")
        if best in self._trials:
            trials = self._trials[best]
            plots = self._link("plots", trials, charts=True)
            sentences.append(f"{self._link('Its trials', trials)} ({plots}).")
        sentences.append(champion_sentence(self._experiment.name, champion))
        for system, view in self._losses.items():
            sentences.append(f"{self._link(f'Loss of {system}', view, charts=True)}.")
        sentences.append(f"{board.metric}: {board.deciding.meaning}.")
        sentences.append("cv: cross-validation, which chose the best.")
        sentences.append(_KEEPING_A_VIEW)
        return " ".join(sentences)

    def _link(self, words: str, view: views.View, *, charts: bool = False) -> str:
        return f"[{words}]({views.page(self._experiment.experiment_id, view.id, charts=charts)})"
