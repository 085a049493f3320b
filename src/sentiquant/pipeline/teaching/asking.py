"""Asking a teacher for its answers, and noting what that cost."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant.analysis.notes import in_order
from sentiquant.analysis.request import Request
from sentiquant.analysis.run import Run
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.hub import HUB_PREFIX
from sentiquant.console import say
from sentiquant.data.teaching import probability_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.source import InMemory
from sentiquant.loading import open_model
from sentiquant.pipeline.teaching.rows import read_sample
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.schema import Task, Teacher

_OPTIONS = {"token_limit", "concurrency", "precision", "allow_pickle"}  # as `predict` takes them


def ask_teacher(workspace: Workspace, name: str) -> dict[str, Any]:
    """Write a row for each text of the sample, and return the record of who answered."""
    task = workspace.params.tasks[name]
    assert task.teacher
    request = _request(task, task.teacher, workspace.root)
    table, sample = read_sample(task, workspace.root)

    started = time.perf_counter()
    try:
        run = Run(request, InMemory(table, task.teacher.texts), open_model(request))
        predictions = run.predict(advice="")
        added = pd.concat(predictions.chunks()).iloc[:, table.shape[1] :]
    except InputError as error:
        raise InputError(
            f"{error}\nThe teacher's options are under tasks.{name}.teacher in params.yaml, where "
            "one such as --token-limit is the key `token_limit`."
        ) from None
    seconds = time.perf_counter() - started
    say("\n".join([predictions.tally.summary(), *in_order(predictions.notes)]))

    teacher = predictions.job.scorer.description
    answers = sample[["text", "aspect"]].join(_answers(added, teacher))
    # On a text that it trained on, a teacher would pass on a person's label as its own.
    answers.loc[teacher.has_trained_on(sample), ["y", "status"]] = [None, "trained on"]
    path = workspace.teacher_answers(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    answers.to_parquet(path, index=False)

    answered = int(answers["y"].notna().sum())
    say(f"{name}: {teacher.name} labelled {answered:,} of {len(answers):,} texts")
    cost = {"texts": len(answers), "answered": answered, "seconds": seconds}
    if not (llm := teacher.llm):
        return {"name": teacher.name, "cost": cost}
    cost = asdict(llm.usage) | cost
    return {"name": teacher.name, "host": llm.host, "prompt": llm.prompt, "cost": cost}


def _request(task: Task, teacher: Teacher, root: Path) -> Request:
    return Request(
        command="predict",
        model=_from_any_folder(teacher.model, root) if teacher.model else None,
        predicted=teacher.predicted,
        scale=task.labels,
        text=task.columns["text"],
        aspect=task.columns.get("aspect"),
        non_answers=[],  # `prepare` sets them aside, so that another list asks nothing again
        instructions=root / teacher.instructions if teacher.instructions else None,
        **teacher.model_dump(include=_OPTIONS, exclude_defaults=True),
    )


def _from_any_folder(model: str, root: Path) -> str:
    """The model's name, in which a path from the workspace's folder is made absolute."""
    path = model.removeprefix(HUB_PREFIX)
    return model.removesuffix(path) + str(root / path) if (root / path).is_dir() else model


def _answers(added: pd.DataFrame, teacher: Description) -> pd.DataFrame:
    """`y`, `status` and any probabilities, from the columns that `predict` added.

    They are taken by their places, as their names change if the sample has such columns too.
    """
    count = len(teacher.scale.labels) if teacher.gives_probabilities else 0
    labels = added.iloc[:, 0]
    y = teacher.scale.read(as_text(labels)) if teacher.scale.ordered else labels
    probabilities = added.iloc[:, 1 : 1 + count].set_axis(probability_columns(count), axis=1)
    return probabilities.assign(y=y, status=added.iloc[:, 1 + count])
