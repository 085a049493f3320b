"""Make a model that was fitted for one task a member of another task's ensembles."""

import shutil
from typing import Literal

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.console import say
from sentiquant.data.keys import TRAINED_ON, known_keys
from sentiquant.data.rows import split_keys
from sentiquant.data.teaching import by_teacher
from sentiquant.errors import InputError
from sentiquant.models.families import STORED_CLASSES
from sentiquant.pipeline.training.crossval import FOLDS, HeldOut
from sentiquant.pipeline.workspace.folder import Workspace


def run(workspace: Workspace, key: str) -> None:
    loan = workspace.params.borrowed[key]
    source = workspace.output(loan.lender, "models", loan.experiment)
    rows = pd.read_parquet(workspace.output(loan.task, "data", "train.parquet"))
    lenders_rows, *extra = map(pd.read_parquet, workspace.training_files(loan.experiment))
    lent = HeldOut.load(source / "held_out" / f"{FOLDS}.parquet")
    fitted_on = lenders_rows if lent.covered.all() else lenders_rows[~lent.covered]
    learnt = pd.concat([fitted_on, *extra])
    learnt = learnt[~by_teacher(learnt)]

    # A row that the model held out keeps that score. Another is scored now, if it is new to it.
    positions = _held_out_positions(rows, lenders_rows, lent)
    held = positions >= 0
    new = ~held & ~_known(rows, learnt, workspace.params.tasks[loan.task].folds.by)
    usable = np.flatnonzero(held | new)
    if rows["y"].iloc[usable].nunique() < 2:
        raise InputError(
            f"borrowed.{key}: {loan.experiment} trained on nearly all the rows of {loan.task}, so "
            "too few are left to learn what its scores mean there. Give it `folds: all`."
        )
    scores = lent.seed_scores[:, positions]
    if new.any():
        scores[:, new] = storage.load(source / "model", STORED_CLASSES).seed_scores(rows[new])

    folder = workspace.output(loan.task, "models", key)
    held_out = HeldOut.of_some(rows["fold"].to_numpy(), usable, scores[:, usable])
    held_out.save(rows["id"], folder / "held_out" / f"{FOLDS}.parquet")
    shutil.copytree(source / "model", folder / "model", dirs_exist_ok=True)
    storage.save(known_keys(pd.concat([lenders_rows, *extra])), folder / TRAINED_ON)
    say(f"{key}: {loan.experiment} scored {len(usable):,} rows of {loan.task} that it never saw")


def _held_out_positions(rows: pd.DataFrame, theirs: pd.DataFrame, lent: HeldOut) -> np.ndarray:
    """For each row, where the lender held out the same text and aspect, or -1."""
    positions = {pair: at for at, pair in enumerate(_pairs(theirs)) if lent.covered[at]}
    return np.array([positions.get(pair, -1) for pair in _pairs(rows)])


def _known(rows: pd.DataFrame, learnt: pd.DataFrame, by: Literal["group", "text"]) -> np.ndarray:
    same_side = split_keys(rows, by).isin(split_keys(learnt, by))
    same_text = split_keys(rows, "text").isin(split_keys(learnt, "text"))
    return (same_side | same_text).to_numpy()


def _pairs(rows: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(rows["aspect"], rows["text"], strict=True))
