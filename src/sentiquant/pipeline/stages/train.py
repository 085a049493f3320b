"""Tune one experiment, score its best settings out of fold, and fit the final model."""

import time
from typing import Any

from sentiquant import storage
from sentiquant.console import progress, say
from sentiquant.data.teaching import by_teacher
from sentiquant.models.base import TextModel
from sentiquant.pipeline.training.crossval import FOLDS
from sentiquant.pipeline.training.job import Job
from sentiquant.pipeline.training.renaming import take_over_renamed
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.runtime.cache import caching
from sentiquant.runtime.libraries import library_versions

Record = dict[str, Any]


def run(workspace: Workspace, key: str) -> None:
    job = Job(workspace, key)
    if job.family.stacks:  # dvc.yaml can't make it wait for its members, so `select` fits it
        storage.write_json(job.first_settings, job.models / "settings.json")
        _write_log(job, {"trials": []})
    elif earlier := take_over_renamed(job):
        say(f"{key}: trained before as {earlier}, so its model is kept")
    else:
        started = time.perf_counter()
        with caching(workspace.cache, job.study_name):
            _write_log(job, _train(job))
        say(f"{key}: done in {time.perf_counter() - started:.0f} s")


def _train(job: Job) -> Record:
    trials = _tune(job)
    best = _best(job, trials)
    settings = best["settings"] if best else job.first_settings
    model = job.trainer.build(settings, job.experiment.seeds)
    tuned = time.perf_counter()

    _validate(job, model)
    validated = time.perf_counter()

    storage.save(job.trainer.crossval.fit_final(model), job.models / "model")
    storage.write_json(settings, job.models / "settings.json")
    fitted = time.perf_counter()

    if job.workspace.params.tracking.trial_models:
        _fit_trial_models(job, trials)
    log = {
        "trials": trials,
        "seconds": {
            "tune": sum(trial["seconds"] for trial in trials),
            "validate": validated - tuned,
            "fit": fitted - validated,
        },
        "epochs": [getattr(estimator, "history_", []) for estimator in model.estimators],
    }
    if best:
        log |= {"study": job.study_name, "best": best["number"]}
    return log


def _tune(job: Job) -> list[Record]:
    if not job.experiment.search:
        return []
    from sentiquant.pipeline.training.tuning import tune  # Optuna is slow to import

    return tune(job)


def _best(job: Job, trials: list[Record]) -> Record | None:
    def merit(trial: Record) -> float:
        return job.sign * trial["scores"][job.task.metric]

    finished = [trial for trial in trials if not trial["pruned"]]
    return max(finished, key=merit, default=None)


def _validate(job: Job, model: TextModel) -> None:
    crossval, metric = job.trainer.crossval, job.task.metric
    against = ", against the teacher's labels" if by_teacher(crossval.rows).any() else ""
    for scheme in dict.fromkeys([FOLDS, *job.experiment.also_validate]):
        held_out = crossval.run(model, scheme)
        held_out.save(crossval.rows["id"], job.models / "held_out" / f"{scheme}.parquet")
        score = crossval.score(model, held_out)[metric]
        say(f"{job.key}: {metric} {score:z.4f} held out ({scheme}){against}")


def _fit_trial_models(job: Job, trials: list[Record]) -> None:
    for trial in progress(trials, "trials' models"):
        model = job.trainer.crossval.fit_final(job.trainer.build(trial["settings"]))
        storage.save(model, job.logs / f"trial-{trial['number']}")


def _write_log(job: Job, log: Record) -> None:
    """Write the log. This comes last, because the log marks the outputs as finished."""
    origin = {
        "identity": job.identity,
        "libraries": library_versions(),
        "hub_models": job.hub_models,
    }
    storage.write_json(log | origin, job.logs / "log.json")
