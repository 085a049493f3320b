"""A stage's recipe: its revision, and the settings that can change its results.

A stage depends on its recipe, so it reruns when that changes, and not when code is edited. Values
that equal their defaults are left out, so a new setting with a default changes no recipe.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.workspace.schema import EncoderVectors, Experiment, Params, Task
from sentiquant.storage import checksum

# Raise a stage's number when the same inputs and settings give other results, or when one of its
# defaults changes. Each model family has a number too, in `FAMILIES`.
STAGE_REVISIONS = {
    "teach": 1,  # raising it makes users pay their teachers again
    "prepare": 4,
    "vectors": 1,
    "train": 1,
    "borrow": 2,
    "select": 3,
    "evaluate": 2,
    "report": 5,
}

_TASK_KEYS = {
    "prepare": {"data", "teacher", "labels", "folds"},
    "vectors": {"vectors"},
    "select": {"labels", "metric", "decode_for_metric", "folds", "shares"},
    "evaluate": {"data"},
    "report": {"data"},
}
# What an experiment is called, and what `select` stacks, has no part in training.
_NOT_FOR_TRAINING = {"name", "task", "members"}


class Recipe(NamedTuple):
    stage: str
    key: str  # of the task, experiment or loan
    content: dict[str, Any]


def recipes(params: Params, root: Path) -> Iterator[Recipe]:
    for name in params.tasks:
        for stage, settings in _task_settings(params, name, root).items():
            yield _recipe(stage, name, settings)
    for key, experiment in params.experiments.items():
        yield _recipe("train", key, _training_settings(params, experiment, root))
    for key, loan in params.borrowed.items():
        yield _recipe("borrow", key, {"folds": params.tasks[loan.task].folds.by})


def _recipe(stage: str, key: str, settings: dict[str, Any]) -> Recipe:
    return Recipe(stage, key, {"revision": STAGE_REVISIONS[stage], **settings})


def _task_settings(params: Params, name: str, root: Path) -> dict[str, dict[str, Any]]:
    task = params.tasks[name]
    by_stage = {
        stage: task.model_dump(mode="json", include=keys, exclude_defaults=True)
        for stage, keys in _TASK_KEYS.items()
    }
    by_stage["teach"] = _teaching_settings(task, root)
    encoders = [spec.name for spec in task.vectors.values() if isinstance(spec, EncoderVectors)]
    by_stage["vectors"]["encoder_files"] = _file_checksums(encoders, root)
    by_stage["select"]["columns"] = task.columns
    if task.data.non_answers is not None:
        by_stage["select"]["non_answers"] = task.data.non_answers
    if task.data.synthetic:
        by_stage["select"]["synthetic"] = True
    by_stage["select"]["systems"] = [
        {"name": system, "key": key, **_stacking(params.experiments[key])}
        for system, key in params.systems(name).items()
    ]
    return by_stage


def _teaching_settings(task: Task, root: Path) -> dict[str, Any]:
    """All that the teacher's answers depend on. Files count by their contents, not their names."""
    if not (teacher := task.teacher):
        return {}
    files = {"texts": teacher.texts, "instructions": teacher.instructions}
    folders = [teacher.model.removeprefix("hf:")] if teacher.model else []
    return {
        **teacher.model_dump(include={"model", "predicted", "precision"}, exclude_defaults=True),
        **{key: checksum(root / path) for key, path in files.items() if path},
        "model_files": _file_checksums(folders, root),
        "columns": [task.columns["text"], task.columns.get("aspect")],
        "scale": task.labels,
    }


def _stacking(experiment: Experiment) -> dict[str, Any]:
    family = FAMILIES[experiment.model]
    if not family.stacks:
        return {}
    return {"members": experiment.members, "model_revision": family.revision}


def _training_settings(params: Params, experiment: Experiment, root: Path) -> dict[str, Any]:
    task, family = params.tasks[experiment.task], FAMILIES[experiment.model]
    defaults = family.defaults(task.scale)
    recipe = experiment.model_dump(mode="json", exclude=_NOT_FOR_TRAINING, exclude_defaults=True)
    recipe |= {
        "model_revision": family.revision,
        "settings": {
            name: value for name, value in experiment.settings.items() if value != defaults[name]
        },
        "folds": experiment.folds or family.folds,
        "scale": task.labels,
        "metric": task.metric,
        "seed": params.seed,
        "encoder_files": _file_checksums(encoder_names(params, experiment), root),
    }
    if folders := saved_model_folders(params, experiment):
        recipe["model_files"] = _file_checksums(folders, root)
    if experiment.search:
        recipe["trial_models"] = params.tracking.trial_models
        recipe["parallel_trials"] = params.tuning.parallel_trials
    else:
        recipe.pop("trials", None)
    return recipe


def encoder_names(params: Params, experiment: Experiment) -> list[str]:
    """Every encoder that an experiment may load."""
    needs_one = FAMILIES[experiment.model].needs_encoders
    return _values_of("encoder", params, experiment) if needs_one else []


def saved_model_folders(params: Params, experiment: Experiment) -> list[str]:
    reads_one = FAMILIES[experiment.model].reads_a_model
    return _values_of("folder", params, experiment) if reads_one else []


def _values_of(setting: str, params: Params, experiment: Experiment) -> list[str]:
    default = FAMILIES[experiment.model].defaults(params.tasks[experiment.task].scale)[setting]
    first = experiment.settings.get(setting, default)
    others = [tried.value for tried in experiment.tried if tried.name == setting]
    return list(dict.fromkeys(map(str, [first, *others])))


def _file_checksums(names: Iterable[str], root: Path) -> list[str]:
    """A model that is a folder can change under its name."""
    paths = [path for name in names for path in sorted((root / name).glob("*"))]
    return [checksum(path) for path in paths if path.is_file()]
