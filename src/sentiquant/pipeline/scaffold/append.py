"""Adding labelled rows to a workspace, for `sentiquant add`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from filelock import FileLock

from sentiquant.analysis.audit.sheet import LABEL, sheet_in
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import labelled_rows, pick_columns
from sentiquant.data.themes import theme_tasks
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.files.places import Place
from sentiquant.files.reading import read_table
from sentiquant.files.writing import write_table
from sentiquant.pipeline.scaffold.create import dvc
from sentiquant.pipeline.scaffold.labelled import LabelledFile, describe, label_counts
from sentiquant.pipeline.scaffold.repeats import already_in
from sentiquant.pipeline.scaffold.themes import NO_MENTIONS, mention_counts
from sentiquant.pipeline.workspace.coded_themes import COLUMNS
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.schema import Params, Task


class Added(NamedTuple):
    anything: bool
    lines: list[str]  # what was understood


class _Addition(NamedTuple):
    """A task's last training file with new rows in it, yet to be written."""

    file: str
    table: pd.DataFrame
    new: pd.DataFrame
    lines: list[str]


def append(
    workspace: Workspace,
    name: str | None,
    path: Path,
    encoding: str,
    missing: Sequence[str],
    **named: str | None,
) -> Added:
    """Add the rows that the workspace lacks, to a task and to those that learn its themes."""
    name = _task_name(workspace.params, name)
    task = _appendable(workspace.params, name)
    if unknown := [role for role, column in named.items() if column and role not in task.columns]:
        raise InputError(f"This task has no {unknown[0]} column, so --{unknown[0]} has no use.")
    place = Place.of(path).rereadable()
    if sheet := sheet_in(place, encoding):
        named["label"] = named.get("label") or LABEL
        missing = [*missing, *sheet.codes_on(task.scale)]
    columns = {role: named.get(role) or column for role, column in task.columns.items()}
    placeholders = Placeholders(task.data.non_answers, [*task.data.missing, *missing])
    labelled = LabelledFile.read(place, columns, encoding, placeholders, task.scale)
    new = labelled.stored(task.scale, task.columns)

    with FileLock(workspace.root / ".dvc" / "tmp" / "sentiquant-add.lock"):
        whole = _addition(workspace, task, new, str(path), placeholders)
        of_themes, theme_lines = _theme_additions(workspace, name, labelled)
        changed = [each for each in (whole, *of_themes) if len(each.new)]
        for each in changed:
            write_table([each.table], workspace.root / each.file)
        if changed and (workspace.root / "data.dvc").exists():
            dvc(workspace.root, "add", "data")
    lines = [f"Rows added: {len(whole.new):,}", *labelled.set_aside, *whole.lines, *theme_lines]
    return Added(bool(changed), lines)


def _addition(
    workspace: Workspace, task: Task, new: pd.DataFrame, where: str, placeholders: Placeholders
) -> _Addition:
    files, lines = [*task.data.train, *task.data.test], []
    stored = {file: _read(workspace.root / file, task) for file in files}
    for file, table in stored.items():
        if len(table) and (known := already_in(table, _in_columns_of(table, new))).any():
            lines.append(describe(known, f"already in {file}"))
            new = new[~known]
    if len(new):
        tables = [
            *((file, stored[file]) for file in task.data.train if len(stored[file])),
            (where, new),
        ]
        y = pd.concat([_labels(table, task, name, placeholders) for name, table in tables])
        counted = "Rows that people labelled" if task.teacher else "Training rows in all"
        lines += [f"{counted}: {len(y):,}", *label_counts(y, task.scale)]
    target = task.data.train[-1]
    joined = new
    if len(stored[target]):
        joined = pd.concat([stored[target], _in_columns_of(stored[target], new)]).fillna("")
    return _Addition(target, joined, new, lines)


def _theme_additions(
    workspace: Workspace, name: str, labelled: LabelledFile
) -> tuple[list[_Addition], list[str]]:
    """Rows teach only the themes that their file has columns for."""
    params = workspace.params
    tasks = {part: each for part, each in theme_tasks(name).items() if each in params.tasks}
    if not tasks:
        unused = (
            "The themes are left out, as this workspace learns none. `init` makes one that does."
        )
        return [], [unused] if theme_columns(labelled.table.columns) else []
    if not (themes := labelled.themes(params.tasks[name].scale)):
        return [], ["The file has no column such as `theme: NAME`, so it teaches no themes."]
    if not themes.mentioned.any(axis=None):
        return [], [NO_MENTIONS]
    additions, lines = [], mention_counts(themes)
    for part, task_name in tasks.items():
        task = _appendable(params, task_name)
        own_names = {column: task.columns[role] for role, column in COLUMNS.items()}
        pairs = themes.tables[part].rename(columns=own_names)
        added = _addition(workspace, task, pairs, str(labelled.path), task.data.placeholders)
        additions.append(added)
        lines.append(f"Pairs of a text and a theme added to {task_name}: {len(added.new):,}")
    return additions, lines


def _task_name(params: Params, asked: str | None) -> str:
    names = [name for name in params.tasks if not params.theme_task(name)]
    if not asked and len(names) > 1:
        raise InputError(f"Say which task the rows are for with --task: {', '.join(names)}.")
    return params.owner(asked or names[0])


def _appendable(params: Params, name: str) -> Task:
    data = params.tasks[name].data
    if data.format != "table" or not data.train[-1].endswith(".jsonl"):
        raise InputError(
            f"`add` appends to a .jsonl file, as `init` makes, and {name} trains on "
            f"{data.train[-1]}. Put the new file in data/, and list it in tasks.{name}.data.train."
        )
    return params.tasks[name]


def _read(path: Path, task: Task) -> pd.DataFrame:
    if task.teacher and path.is_file() and not path.stat().st_size:  # no label was added yet
        return pd.DataFrame()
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
