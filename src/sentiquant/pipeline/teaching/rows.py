"""A student's rows: the teacher's answers, and the labels of people, which replace them."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.console import listed, say
from sentiquant.data.keys import text_keys
from sentiquant.data.non_answers import is_non_answer
from sentiquant.data.rows import make_rows
from sentiquant.data.tables import pick_columns
from sentiquant.data.teaching import TEACHER, WEIGHT
from sentiquant.errors import InputError
from sentiquant.files.reading import read_table
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.schema import Task
from sentiquant.scales import Scale

_ENOUGH_TEXTS = 50  # labelled by people, to tune and calibrate on
_COMMON = 0.1  # of the teacher's rows; calibration would lose such a label if no person gave it


def read_sample(task: Task, root: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The file of texts for the teacher, and the same as rows with no label."""
    assert task.teacher
    columns = {role: column for role, column in task.columns.items() if role != "label"}
    path = root / task.teacher.texts
    table = read_table(path, list(columns.values()), encoding=task.data.encoding)
    picked = pick_columns(table, columns)
    content = {role: cells.str.strip() for role, cells in picked.items()}
    return table, make_rows(np.zeros(len(table)), **content).drop(columns="y").set_axis(table.index)


def student_rows(
    workspace: Workspace, name: str, human: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that validate a student, and those that only train it.

    Validation never mixes the two kinds of label. It takes people's once they are enough, so that
    tuning and calibration don't pull the student back toward its teacher.
    """
    task = workspace.params.tasks[name]
    assert task.teacher
    taught = _taught_rows(workspace, name)
    taught = taught[~np.isin(text_keys(taught), text_keys(human))].assign(**{WEIGHT: 1})
    human = human.assign(**{TEACHER: "", WEIGHT: task.teacher.human_weight})
    if taught.empty or not (lack := _lack(human, taught, task.scale)):
        return human, taught
    if len(human):
        say(f"{name}: people's labels only train the student, and don't calibrate it yet. {lack}")
    return taught, human


def _lack(human: pd.DataFrame, taught: pd.DataFrame, scale: Scale) -> str | None:
    """What people's labels still need before they can validate the student."""
    if (texts := human["text"].nunique()) < _ENOUGH_TEXTS:
        return f"That takes {_ENOUGH_TEXTS} different texts, and there are {texts}."
    if human["y"].nunique() < 2:
        return "Add texts with another label."
    shares = taught["y"].value_counts(normalize=True)
    missing = np.setdiff1d(shares.index[shares >= _COMMON], human["y"])
    if scale.ordered and len(missing):
        labels = listed([f"“{label}”" for label in scale.display(missing)])
        return f"Add texts that are {labels}, which the teacher often says and no person has."
    return None


def _taught_rows(workspace: Workspace, name: str) -> pd.DataFrame:
    task, path = workspace.params.tasks[name], workspace.teacher_answers(name)
    if not path.exists():
        raise InputError(
            f"{name} has a teacher, but dvc.yaml has no stage that asks it. Run `sentiquant "
            "upgrade`, and then `dvc repro`."
        )
    answers = pd.read_parquet(path).drop(columns=["text", "aspect", "status"])
    _, sample = read_sample(task, workspace.root)
    rows = sample.reset_index(drop=True).join(answers).dropna(subset="y")
    rows = rows[~is_non_answer(rows["text"], task.data.non_answers)]
    teacher = storage.read_json(workspace.teacher_record(name))["name"]
    if rows.empty:
        raise InputError(
            f"{name}: {teacher} labelled no text. The column `status` of "
            f"{path.relative_to(workspace.root)} says why. Choose another teacher in params.yaml."
        )
    return rows.assign(**{TEACHER: teacher}).astype({"y": int if task.scale.ordered else float})
