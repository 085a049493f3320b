"""Mistakes in `params.yaml` that its shape alone doesn't show."""

import codecs
from collections import Counter
from collections.abc import Collection, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from sentiquant.data.themes import MENTION_SCALE, MENTIONS
from sentiquant.errors import how_to_install
from sentiquant.metrics.leaderboard import BASELINE
from sentiquant.metrics.rows import row_metrics
from sentiquant.metrics.shares import SHARE_METRICS
from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.workspace import schema
from sentiquant.pipeline.workspace.schema import Experiment, Params, Task
from sentiquant.quantify.names import QUANTIFIER_NAMES
from sentiquant.scales.labels import canonical

Problems = Iterator[str]


def check_params(params: Params, root: Path) -> None:
    problems = [
        f"tasks.{name}.{problem}"
        for name, task in params.tasks.items()
        for problem in (
            *_task(params, name),
            *_theme_task(params, name),
            *_student(task),
            *_data(task, root),
        )
    ]
    problems += [
        f"experiments.{key}.{problem}"
        for key in params.experiments
        for problem in _experiment(params, key)
    ]
    problems += [
        f"borrowed.{key}.{problem}" for key in params.borrowed for problem in _loan(params, key)
    ]
    if problems:
        raise schema.params_error(problems)


def _one_of(key: str, value: Any, known: Collection[str]) -> Problems:
    if value not in known:
        yield f"{key}: {value!r} is not one of: {', '.join(known) or '(there are none)'}"


def _task(params: Params, name: str) -> Problems:
    task = params.tasks[name]
    yield from _one_of("metric", task.metric, row_metrics(task.scale))
    if not params.systems(name):
        yield f"data: no experiment uses this task; add one with `task: {name}`"
    if task.folds.by == "group" and not _has_groups(task):
        yield "folds.by: the data has no groups; name data.columns.group, or use `text`"
    if task.decode_for_metric and not task.scale.ordered:
        yield "decode_for_metric: a continuous scale has no labels to choose; remove this key"
    if isinstance(task.decode_for_metric, list):
        for key in task.decode_for_metric:
            yield from _one_of("decode_for_metric", key, params.systems(name).values())
    if not task.shares:
        return
    if not task.scale.ordered:
        yield "shares: a continuous scale has a mean and no shares; remove this section"
    yield from _one_of("shares.metric", task.shares.metric, SHARE_METRICS)
    for quantifier in task.shares.quantifiers:
        yield from _one_of("shares.quantifiers", quantifier, QUANTIFIER_NAMES)
    for key in task.shares.experiments:
        yield from _one_of("shares.over", key, params.systems(name).values())
    taken = Counter([*params.tasks, *map(params.shares_name, params.tasks)])
    if taken[params.shares_name(name)] > 1:
        yield f"shares.as_task: another task is called {params.shares_name(name)!r}"


def _theme_task(params: Params, name: str) -> Problems:
    if not (role := params.theme_task(name)):
        return
    task, why = params.tasks[name], f"by its name, this task learns the themes of {role.whole_text}"
    scale = MENTION_SCALE if role.part == MENTIONS else params.tasks[role.whole_text].scale
    if task.scale != scale:
        yield f"scale: {why}, so its scale must be {scale}"
    if "aspect" not in task.columns:
        yield f"data.columns.aspect: {why}, so name the column that holds the theme"


def _student(task: Task) -> Problems:
    if task.teacher and task.data.format != "table":
        yield "data.format: a task with a teacher reads tables; remove this key"
    if task.teacher and task.shares:
        yield "shares: only an audit corrects a student's shares; remove this section"


def _data(task: Task, root: Path) -> Problems:
    data = task.data
    files = {"data.train": data.train, "data.test": data.test, "data.groups_from": data.groups_from}
    encodings = {"data.encoding": data.encoding}
    if teacher := task.teacher:
        files["teacher.texts"] = [teacher.texts]
        files["teacher.instructions"] = [teacher.instructions] if teacher.instructions else []
    for name, extra in data.extra.items():
        files[f"data.extra.{name}.lines"] = list(extra.lines.values())
        files[f"data.extra.{name}.table"] = [extra.table] if extra.table else []
        encodings[f"data.extra.{name}.encoding"] = extra.encoding
        if task.scale.ordered:
            for label in extra.lines:
                if canonical(label) not in map(canonical, task.scale.labels):
                    yield f"data.extra.{name}.lines: {label!r} is not on the scale {task.scale}"
    for name, vectors in task.vectors.items():
        if isinstance(vectors, schema.TrainedVectors):
            files[f"vectors.{name}.corpus"] = vectors.corpus
        if isinstance(vectors, schema.FileVectors):
            files[f"vectors.{name}.path"] = [vectors.path]
    for key, paths in files.items():
        yield from (f"{key}: there is no file {p}" for p in paths if not (root / p).is_file())
    for key, encoding in encodings.items():
        try:
            codecs.lookup(encoding)
        except LookupError:
            yield f"{key}: {encoding!r} is not an encoding; try utf-8 or cp1252"
    if shared := {*data.train, *(extra.table for extra in data.extra.values())} & set(data.test):
        yield f"data.test: {shared.pop()} is a training file too"


def _experiment(params: Params, key: str) -> Problems:
    experiment, name = params.experiments[key], params.system_name(key)
    if experiment.task not in params.tasks:
        yield from _one_of("task", experiment.task, params.tasks)
        return
    task = params.tasks[experiment.task]
    if name == BASELINE or params.systems(experiment.task)[name] != key:
        yield f"name: another system of this task is called {name!r}"
    if experiment.extra:
        yield from _one_of("extra", experiment.extra, task.data.extra)
    if "leave-one-group-out" in experiment.also_validate and task.folds.by != "group":
        yield "also_validate: leave-one-group-out needs a task with `folds.by: group`"
    suited = [model for model, family in FAMILIES.items() if family.suits(task.scale)]
    if experiment.model in suited:
        yield from _family(params, experiment)
        yield from _settings(experiment, task)
    else:
        yield from _one_of(f"model (for the scale {task.scale})", experiment.model, suited)


def _family(params: Params, experiment: Experiment) -> Problems:
    family = FAMILIES[experiment.model]
    if family.needs_encoders and not find_spec("transformers"):
        yield f"model: {experiment.model} needs {how_to_install('encoders')}"
    if experiment.also_validate and (experiment.folds or family.folds) == "one":
        yield "also_validate: this experiment holds out one fold only; set `folds: all`"
    if not family.stacks:
        if experiment.members:
            yield "members: only the model `ensemble` has members"
        return
    borrows = any(member in params.borrowed for member in experiment.members)
    if len(set(experiment.members)) < 2 and not borrows:
        yield "members: list two or more experiments. To average one model's seeds, use `seeds`"
    for member in experiment.members:
        yield from _one_of("members", member, params.fitted(experiment.task))
    for key in experiment.model_fields_set - {"task", "model", "name", "members", "settings"}:
        yield f"{key}: an ensemble learns from its members' scores, and has no such key"


def _settings(experiment: Experiment, task: Task) -> Problems:
    family = FAMILIES[experiment.model]
    known = family.settings(task.scale)
    for section, name, value in experiment.tried:
        key = f"{section}.{name}"
        if name not in known:
            yield f"{key}: {experiment.model} has no such setting. It has: {', '.join(known)}"
            continue
        try:
            TypeAdapter(known[name].annotation).validate_python(value, strict=True)
        except ValidationError as error:
            yield f"{key}: {error.errors()[0]['msg']}, not {value!r}"
        if name == "n_features" and value and not task.scale.ordered:
            yield f"{key}: chi-squared selection needs labels, and the scale is continuous"
    switched_on = {tried.name for tried in experiment.tried if tried.value}
    yield from _aspect_settings(switched_on, task)
    if experiment.vectors or family.needs_vectors(switched_on):
        yield from _one_of("vectors (named in the task)", experiment.vectors, task.vectors)


def _aspect_settings(switched_on: set[str], task: Task) -> Problems:
    for name in sorted(switched_on & {"per_aspect", "focus_on_aspect"}):
        if "aspect" not in task.columns:
            yield f"settings.{name}: the data has no aspects; name data.columns.aspect"
        for other in sorted(switched_on & {"n_features", "per_aspect"} - {name}):
            yield f"settings.{name}: it can't be used with {other}; remove one of them"
    if "per_aspect" in switched_on and not task.scale.ordered:
        yield "settings.per_aspect: it needs labels, and the scale is continuous"


def _loan(params: Params, key: str) -> Problems:
    loan = params.borrowed[key]
    others = [name for name in params.tasks if name != loan.task]
    yield from _one_of("task", loan.task, params.tasks)
    yield from _one_of("from", loan.lender, others)
    if loan.task not in params.tasks or loan.lender not in others:
        return
    if key in params.experiments:
        yield f"experiment: an experiment is called {key!r} too; rename this entry"
    trained = [k for k in params.fitted(loan.lender) if k in params.experiments]
    yield from _one_of("experiment", loan.experiment, trained)
    task, lender = params.tasks[loan.task], params.tasks[loan.lender]
    if "aspect" in lender.columns and "aspect" not in task.columns:
        yield f"from: {loan.lender} has aspects, so {loan.task} needs data.columns.aspect"
    if shared := set(lender.data.train) & set(task.data.test):
        yield f"from: {loan.lender} trains on {shared.pop()}, a test file of {loan.task}"


def _has_groups(task: Task) -> bool:
    return task.data.format == "semeval-tweets" or task.data.columns.group is not None
