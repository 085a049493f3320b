"""Reusing the outputs of an experiment that was renamed, which DVC takes for a new stage."""

import shutil
from contextlib import suppress
from pathlib import Path

from sentiquant import storage
from sentiquant.pipeline.training.job import Job


def take_over_renamed(job: Job) -> str | None:
    """Take the outputs that this experiment left under an earlier key, and return that key."""
    listed = {(each.task, key) for key, each in job.workspace.params.experiments.items()}
    for log in sorted(job.workspace.root.glob("outputs/*/logs/*/log.json")):
        task, key = log.parents[2].name, log.parent.name
        models = job.workspace.output(task, "models", key)
        if (task, key) not in listed and models.is_dir() and _identity(log) == job.identity:
            _move(models, job.models)
            _move(log.parent, job.logs)
            return key
    return None


def _identity(log: Path) -> str | None:
    """The identity in a log, or None if the training was cut off while writing it."""
    with suppress(ValueError):
        return storage.read_json(log).get("identity")
    return None


def _move(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
