"""Half of a corpus trains a model, with the defaults. The other half is new to it."""

import sys
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

import sentiquant
from sentiquant import cli

_TASK_STAGES_BEFORE, _TASK_STAGES_AFTER = ("prepare", "vectors"), ("select", "evaluate", "report")


class Halves(NamedTuple):
    training: pd.DataFrame
    new: pd.DataFrame


@dataclass(frozen=True)
class Training:
    source: Callable[[], pd.DataFrame]
    scale: str
    splits: int
    labels: int | None = None  # by default, all of the half
    halve_by: Literal["text", "group"] = "text"
    with_group: bool = True  # whether `init` is told of the groups
    change: Callable[[pd.DataFrame], pd.DataFrame] | None = None  # of the training rows

    def halves(self, seed: int) -> Halves:
        rows = self.source().sample(frac=1, random_state=seed)
        keys = np.random.default_rng(seed).permutation(rows[self.halve_by].unique())
        trains = rows[self.halve_by].isin(keys[: len(keys) // 2])
        training = self.change(rows[trains]) if self.change else rows[trains]
        training = training.iloc[: self.labels]
        unused = rows.drop(training.index)
        new = rows[~trains]
        if self.halve_by == "group":  # more rows of the training groups are new too
            new = unused.assign(seen=unused["group"].isin(training["group"]))
        return Halves(training, new[~new["text"].isin(training["text"])])

    def model(self, rows: pd.DataFrame, root: Path) -> sentiquant.Model:
        data = root.with_suffix(".csv")
        rows.to_csv(data, index=False)
        roles = ["text", "label"]
        if self.with_group:
            roles.append("group")
        if "aspect" in rows:
            roles.append("aspect")
        columns = [f"--{role}={role}" for role in roles]
        command("init", root, "--data", data, f"--scale={self.scale}", *columns)
        with chdir(root):
            _run_pipeline(root.name)
            return sentiquant.load(f"{root.name}@challenger")


def command(*arguments: object) -> None:
    """In this process, which saves starting Python for each stage."""
    with patch.object(sys, "argv", ["sentiquant", *map(str, arguments)]):
        try:
            cli.main()
        except SystemExit as stopped:
            if stopped.code:
                raise RuntimeError(f"{sys.argv} failed") from stopped


def _run_pipeline(task: str) -> None:
    """The commands of dvc.yaml, in its order."""
    command("stage", "check")
    for stage in _TASK_STAGES_BEFORE:
        command("stage", stage, task)
    for experiment in YAML(typ="safe").load(Path("params.yaml"))["experiments"]:
        command("stage", "train", experiment)
    for stage in _TASK_STAGES_AFTER:
        command("stage", stage, task)
    command("stage", "publish")
