"""A study that can be stopped at any moment and still end as if it never had been.

Each trial is drawn by a sampler seeded with its number, from the finished trials before it, and is
stored only once it has finished. A kill therefore leaves nothing half done.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import optuna
from filelock import FileLock
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.exceptions import StorageInternalError
from optuna.trial import FrozenTrial, TrialState
from pydantic import TypeAdapter, ValidationError
from sqlalchemy.exc import SQLAlchemyError

from sentiquant.config.schema import Range
from sentiquant.crossval import Watcher
from sentiquant.errors import InputError
from sentiquant.metrics.base import HIGHER

optuna.logging.set_verbosity(optuna.logging.ERROR)

_RANDOM_TRIALS, _UNPRUNED_TRIALS = 6, 3

Settings = dict[str, Any]
Objective = Callable[[Settings, Watcher], dict[str, float]]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, StorageInternalError) as error:
        reason = str(error.__cause__ or error).splitlines()[0]
        raise InputError(
            f"The Optuna store failed: {reason}. Check the disk's free space, and run the command "
            "again; finished trials are kept."
        ) from error


def create_store(uri: str) -> None:
    with _explained():
        optuna.storages.RDBStorage(uri).engine.dispose()


def distribution(space: Range | list[Any], annotation: Any) -> BaseDistribution:
    if not isinstance(space, Range):
        return CategoricalDistribution(space)
    try:
        TypeAdapter(annotation).validate_python(float(space.low), strict=True)
    except ValidationError:
        return IntDistribution(int(space.low), int(space.high), log=space.log)
    return FloatDistribution(space.low, space.high, log=space.log)


@dataclass(frozen=True)
class Search:
    objective: Objective
    start: Settings  # the first trial, whether or not it lies inside the spaces
    spaces: Mapping[str, BaseDistribution]
    metric: str
    sign: int
    seed: int
    unpruned_epochs: int = 5

    def run(self, uri: str, name: str, trials: int) -> Iterator[dict[str, Any]]:
        """Each trial's record, from the store where it has it."""
        # Queued DVC experiments may run one study at once. They draw the same trials.
        turn = FileLock(f"{uri.removeprefix('sqlite:///')}.lock")
        with turn, _explained():
            study = optuna.create_study(
                storage=uri, study_name=name, direction=self._direction, load_if_exists=True
            )
            finished = study.get_trials()
        for number in range(trials):
            if number == len(finished):
                trial = self._next_trial(finished)
                with turn, _explained():
                    if len(study.get_trials(deepcopy=False)) == number:
                        study.add_trial(trial)
                    finished = study.get_trials()
            trial = finished[number]
            yield {
                "number": number,
                "pruned": trial.state == TrialState.PRUNED,
                "seconds": trial.duration.total_seconds() if trial.duration else 0.0,
                **trial.user_attrs["record"],
            }

    @property
    def _direction(self) -> Literal["maximize", "minimize"]:
        return "maximize" if self.sign == HIGHER else "minimize"

    def _next_trial(self, finished: list[FrozenTrial]) -> FrozenTrial:
        study = optuna.create_study(
            direction=self._direction,
            sampler=optuna.samplers.TPESampler(
                seed=(self.seed * 100_003 + len(finished)) % 2**32, n_startup_trials=_RANDOM_TRIALS
            ),
            pruner=optuna.pruners.MedianPruner(_UNPRUNED_TRIALS, self.unpruned_epochs),
        )
        study.add_trials(finished)
        spaces = dict(sorted(self.spaces.items()))  # the sampler draws in this order
        if not finished:
            spaces = {name: d for name, d in spaces.items() if _holds(d, self.start[name])}
            study.enqueue_trial({name: self.start[name] for name in spaces})
        trial = study.ask(spaces)
        settings, epochs = self.start | trial.params, []

        def watch(epoch: dict[str, float]) -> None:
            epochs.append(epoch)
            trial.report(epoch[self.metric], len(epochs))
            if trial.should_prune():
                raise optuna.TrialPruned

        try:
            scores = self.objective(settings, watch)
        except optuna.TrialPruned:
            scores = {}
        trial.set_user_attr("record", {"settings": settings, "scores": scores, "epochs": epochs})
        if scores:
            return study.tell(trial, scores[self.metric])
        return study.tell(trial, state=TrialState.PRUNED)


def _holds(space: BaseDistribution, value: Any) -> bool:
    if isinstance(space, CategoricalDistribution):
        return value in space.choices
    assert isinstance(space, FloatDistribution | IntDistribution)
    return value is not None and space.low <= value <= space.high
