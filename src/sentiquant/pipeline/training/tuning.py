"""An experiment's search, from `params.yaml` to its trials' records."""

import os
from typing import Any

from sentiquant.console import say
from sentiquant.pipeline.training.job import Job
from sentiquant.pipeline.training.store import store_uri
from sentiquant.pipeline.training.study import Tuner, distribution


def tune(job: Job) -> list[dict[str, Any]]:
    params, experiment, metric = job.workspace.params, job.experiment, job.task.metric
    known = job.family.settings(job.task.scale)
    spaces = {
        name: distribution(space, known[name].annotation)
        for name, space in experiment.search.items()
    }
    tuner = Tuner(
        objective=job.trainer.validate,
        start=job.first_settings,
        spaces=spaces,
        metric=metric,
        sign=job.sign,
        seed=params.seed,
        unpruned_epochs=job.family.unpruned_epochs,
        parallel=params.tuning.parallel_trials,
    )
    uri, scheduler = store_uri(job.workspace), os.environ.get("SENTIQUANT_SCHEDULER")
    trials = []
    for trial in tuner.run(uri, job.study_name, experiment.trials, scheduler):
        trials.append(trial)
        result = "pruned" if trial["pruned"] else f"{metric} {trial['scores'][metric]:z.4f}"
        tried = ", ".join(f"{name}={_short(trial['settings'][name])}" for name in spaces)
        say(f"{job.key}: trial {len(trials)}/{experiment.trials}  {result}  {tried}")
    return trials


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
