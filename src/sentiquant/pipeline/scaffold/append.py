"""Adding labelled rows to a workspace, for `sentiquant add`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from filelock import FileLock

from sentiquant.analysis.audit.sheet import LABEL, sheet_in
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import labelled_rows, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.places import Place
from sentiquant.files.reading import find_column, read_table
from sentiquant.files.writing import write_table
from sentiquant.pipeline.scaffold.create import dvc
from sentiquant.pipeline.scaffold.labelled import LabelledFile, describe, label_counts
from sentiquant.pipeline.scaffold.repeats import already_in
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.schema import Task


def append(
    workspace: Workspace,
    name: str | None,
    path: Path,
    encoding: str,
    missing: Sequence[str],
    **named: str | None,
) -> tuple[int, list[str]]:
    """Add the rows that the workspace lacks. Returns how many, and what was understood."""
    task = _task(workspace, name)
    if unknown := [role for role, column in named.items() if column and role not in task.columns]:
        raise InputError(f"This task has no {unknown[0]} column, so --{unknown[0]} has no use.")
    place = Place.of(path).rereadable()
    if sheet := sheet_in(place, encoding):
        named["label"] = named.get("label") or LABEL
        missing = [*missing, *sheet.codes_on(task.scale)]
    columns = {role: named.get(role) or column for role, column in task.columns.items()}
    placeholders = Placeholders(task.data.non_answers, [*task.data.missing, *missing])
    labelled = LabelledFile.read(place, columns, encoding, placeholders)
    new, lines = labelled.stored(task.scale, task.columns), [*labelled.set_aside]

    with FileLock(workspace.root / ".dvc" / "tmp" / "sentiquant-add.lock"):
        files = [*task.data.train, *task.data.test]
        stored = {file: _read(workspace.root / file, task) for file in files}
        for file, table in stored.items():
            if (known := already_in(table, _in_columns_of(table, new))).any():
                lines.append(describe(known, f"already in {file}"))
                new = new[~known]
        if len(new):
            tables = [*((file, stored[file]) for file in task.data.train), (str(path), new)]
            y = pd.concat([_labels(table, task, where, placeholders) for where, table in tables])
            lines += [f"Training rows in all: {len(y):,}", *label_counts(y, task.scale)]
            target = task.data.train[-1]
            joined = pd.concat([stored[target], _in_columns_of(stored[target], new)]).fillna("")
            write_table([joined], workspace.root / target)
            if (workspace.root / "data.dvc").exists():
                dvc(workspace.root, "add", "data")
    return len(new), lines


def _task(workspace: Workspace, name: str | None) -> Task:
    tasks = workspace.params.tasks
    if not name and len(tasks) > 1:
        raise InputError(f"Say which task the rows are for with --task: {', '.join(tasks)}.")
    name = workspace.params.owner(name or next(iter(tasks)))
    data = tasks[name].data
    if data.format != "table" or not data.train[-1].endswith(".jsonl"):
        raise InputError(
            f"`add` appends to a .jsonl file, as `init` makes, and {name} trains on "
            f"{data.train[-1]}. Put the new file in data/, and list it in tasks.{name}.data.train."
        )
    return tasks[name]


def _read(path: Path, task: Task) -> pd.DataFrame:
    table = read_table(path, list(task.columns.values()), encoding=task.data.encoding)
    return table.apply(as_text)


def _labels(table: pd.DataFrame, task: Task, where: str, placeholders: Placeholders) -> pd.Series:
    rows, _ = labelled_rows(pick_columns(table, task.columns), task.scale, where, placeholders)
    return rows["y"]


def _in_columns_of(stored: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The new rows, with only the columns that the stored table has too."""
    shared = {}
    for column in stored:
        with suppress(InputError):
            shared[column] = new[find_column(new.columns, column)]
    return pd.DataFrame(shared)
