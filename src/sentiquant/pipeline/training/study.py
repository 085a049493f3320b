"""A study that can be stopped at any moment and still end as if it never had been.

Each trial is drawn by a sampler seeded with its number, from the trials that are at least
`parallel` before it, and is stored only once it has finished. A kill therefore leaves nothing half
done, and the number of workers changes no result.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState
from pydantic import TypeAdapter, ValidationError

from sentiquant.console import say
from sentiquant.metrics.base import HIGHER
from sentiquant.pipeline.training.crossval import Watcher
from sentiquant.pipeline.training.store import StoredStudy
from sentiquant.pipeline.training.trainer import Settings
from sentiquant.pipeline.workspace.schema import Range
from sentiquant.runtime.cluster import pool
from sentiquant.runtime.libraries import library_versions

optuna.logging.set_verbosity(optuna.logging.ERROR)

_RANDOM_TRIALS = 6
_UNPRUNED_TRIALS = 3

Objective = Callable[[Settings, Watcher], dict[str, float]]


def distribution(space: Range | list[Any], annotation: Any) -> BaseDistribution:
    if not isinstance(space, Range):
        return CategoricalDistribution(space)
    try:
        TypeAdapter(annotation).validate_python(float(space.low), strict=True)
    except ValidationError:
        return IntDistribution(int(space.low), int(space.high), log=space.log)
    return FloatDistribution(space.low, space.high, log=space.log)


@dataclass(frozen=True)
class Tuner:
    objective: Objective
    start: Settings  # the first trial, whether or not it lies inside the spaces
    spaces: Mapping[str, BaseDistribution]
    metric: str
    sign: int
    seed: int
    unpruned_epochs: int = 5
    parallel: int = 1

    def run(
        self, uri: str, name: str, trials: int, scheduler: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """Each trial's record, from the store where it has it."""
        store = StoredStudy(uri, name, self._direction)
        stored = store.trials()
        finished: list[FrozenTrial] = []
        under_way = {}
        needs_workers = any(number not in stored for number in range(trials))
        with pool(self._trial, scheduler=scheduler if needs_workers else None) as running:
            if running.workers > self.parallel:
                say(f"To use all {running.workers} workers, raise tuning.parallel_trials.")
            for number in range(trials):
                for ahead in range(number, min(number + self.parallel, trials)):
                    if ahead not in stored and ahead not in under_way:
                        seen = finished[: max(ahead + 1 - self.parallel, 0)]
                        under_way[ahead] = running.submit(ahead, seen)
                if number not in stored:
                    wait_for_trial = under_way.pop(number)
                    stored = store.add(number, wait_for_trial())
                trial = stored[number]
                finished.append(trial)
                yield {
                    "number": number,
                    "pruned": trial.state == TrialState.PRUNED,
                    "seconds": trial.duration.total_seconds() if trial.duration else 0.0,
                    **trial.user_attrs["record"],
                }

    @property
    def _direction(self) -> Literal["maximize", "minimize"]:
        return "maximize" if self.sign == HIGHER else "minimize"

    def _trial(self, number: int, finished: list[FrozenTrial]) -> FrozenTrial:
        study = optuna.create_study(
            direction=self._direction,
            sampler=optuna.samplers.TPESampler(
                seed=(self.seed * 100_003 + number) % 2**32, n_startup_trials=_RANDOM_TRIALS
            ),
            pruner=optuna.pruners.MedianPruner(_UNPRUNED_TRIALS, self.unpruned_epochs),
        )
        study.add_trials(finished)
        spaces = dict(sorted(self.spaces.items()))  # the sampler draws in this order
        if number == 0:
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
        record = {
            "settings": settings,
            "scores": scores,
            "epochs": epochs,
            "libraries": library_versions(),
        }
        trial.set_user_attr("record", record)
        if scores:
            return study.tell(trial, scores[self.metric])
        return study.tell(trial, state=TrialState.PRUNED)


def _holds(space: BaseDistribution, value: Any) -> bool:
    if isinstance(space, CategoricalDistribution):
        return value in space.choices
    assert isinstance(space, FloatDistribution | IntDistribution)
    return value is not None and space.low <= value <= space.high
