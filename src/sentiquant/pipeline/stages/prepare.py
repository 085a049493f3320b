"""Read a task's files into rows with ids and folds. The test rows go to a folder of their own."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.console import say
from sentiquant.data.rows import (
    CONTENT,
    assign_folds,
    count_groups,
    make_rows,
    merge_duplicates,
    one_spelling_each,
    row_ids,
    split_keys,
)
from sentiquant.data.tables import read_labelled
from sentiquant.errors import InputError
from sentiquant.pipeline.semeval import formats
from sentiquant.pipeline.teaching.rows import student_rows
from sentiquant.pipeline.workspace.folder import UNSCORED, Workspace
from sentiquant.pipeline.workspace.labellers import Labellers
from sentiquant.pipeline.workspace.schema import Extra, Task
from sentiquant.storage import write_json


def run(workspace: Workspace, name: str) -> None:
    task, root = workspace.params.tasks[name], workspace.root
    rows, counts = _read_training(task, root)
    if task.data.duplicates == "merge":
        rows, merged = merge_duplicates(rows)
        counts.update(merged)
    folder, unscored = workspace.output(name, "data"), None
    if task.teacher:
        rows, unscored = student_rows(workspace, name, rows)
        _write(unscored, folder / f"{UNSCORED}.parquet")
        labellers = Labellers.of(rows, unscored)
        say(f"{name}: {labellers.counts}. {labellers.meaning_of_scores}")
    if rows["y"].nunique() < 2:
        raise InputError(f"{name}: the training rows have fewer than two different labels.")
    if task.folds.by == "group" and count_groups(rows) < 2:
        raise InputError(f"tasks.{name}.folds.by: the rows have under two groups. Use `text`.")
    rows = rows.assign(fold=assign_folds(split_keys(rows, task.folds.by), task.folds.count))

    _write(rows, folder / "train.parquet")
    write_json({"rows": len(rows), **counts}, workspace.output(name, "preparation.json"))
    changes = "".join(f", {count:,} {what.replace('_', ' ')}" for what, count in counts.items())
    kind = "validation" if task.teacher else "training"
    say(f"{name}: {len(rows):,} {kind} rows in {rows['fold'].nunique()} folds{changes}")

    test = rows.drop(columns="fold").iloc[:0]
    if task.data.test:
        test, set_aside = _read(task, task.data.test, root)
        say(f"{name}: {len(test):,} test rows, {set_aside.total():,} set aside")
    _write(test, workspace.output(name, "test", "test.parquet"))

    # Extra rows train in every fold, so they must hold no text that is ever scored.
    scored_texts = one_spelling_each(pd.concat([rows, unscored, test])["text"])
    for key, extra in task.data.extra.items():
        extra_rows = _read_extra(extra, task, root)
        repeated = one_spelling_each(extra_rows["text"]).isin(scored_texts).to_numpy()
        if repeated.any():
            say(f"{name}: left out {repeated.sum():,} rows of {key}, as the task has their texts")
        _write(extra_rows[~repeated], folder / f"extra-{key}.parquet")


def _read_training(task: Task, root: Path) -> tuple[pd.DataFrame, Counter[str]]:
    """A student's file of people's labels is empty until some are added."""
    paths = [path for path in task.data.train if not task.teacher or (root / path).stat().st_size]
    if paths:
        return _read(task, paths, root)
    return make_rows(np.zeros(0, dtype=int)), Counter()


def _read(task: Task, paths: list[str], root: Path) -> tuple[pd.DataFrame, Counter[str]]:
    data = task.data
    parts, set_aside = [], Counter[str]()
    for name in paths:
        path = root / name
        if data.format == "table":
            rows, counts = read_labelled(
                path, task.columns, task.scale, data.encoding, data.placeholders
            )
            set_aside.update(counts)
        elif data.format == "semeval-tweets":
            rows = formats.read_tweets(path, task.scale)
        else:
            rows = formats.read_headlines(path, task.scale)
        parts.append(rows)
    rows = pd.concat(parts, ignore_index=True)
    if rows.empty:
        raise InputError(f"{', '.join(paths)}: no row has both a text and a label.")
    if data.groups_from:
        topics: dict[str, str] = {}
        for name in data.groups_from:
            topics |= formats.read_topics(root / name)
        rows["group"] = rows["source_id"].map(topics).fillna("").astype("str")
    return rows, set_aside


def _read_extra(extra: Extra, task: Task, root: Path) -> pd.DataFrame:
    if extra.table:
        columns = extra.columns.model_dump(exclude_none=True)
        rows, set_aside = read_labelled(
            root / extra.table, columns, task.scale, extra.encoding, task.data.placeholders
        )
        say(f"{extra.table}: {len(rows):,} extra rows, {sum(set_aside.values()):,} set aside")
        return rows
    parts = []
    for label, path in extra.lines.items():
        # Not `splitlines`, which also breaks at characters that occur inside sentences.
        lines = formats.read_text(root / path, extra.encoding).split("\n")
        texts = [line.strip() for line in lines if line.strip()]
        y = task.scale.parse(pd.Series([str(label)]), "params.yaml")
        parts.append(make_rows(np.repeat(y, len(texts)), text=texts))
    return pd.concat(parts)


def _write(rows: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    rows.assign(id=row_ids(rows[CONTENT])).to_parquet(path, index=False)
