"""Make a model that was fitted for one task a member of another task's ensembles."""

import shutil

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.console import say
from sentiquant.data.keys import TRAINED_ON, known_keys
from sentiquant.data.rows import units
from sentiquant.errors import InputError
from sentiquant.models.families import STORED_CLASSES
from sentiquant.training.crossval import FOLDS, HeldOut
from sentiquant.workspace.folder import Workspace


def run(workspace: Workspace, key: str) -> None:
    loan = workspace.params.borrowed[key]
    source = workspace.output(loan.lender, "models", loan.experiment)
    rows, theirs = (
        pd.read_parquet(workspace.output(name, "data", "train.parquet"))
        for name in (loan.task, loan.lender)
    )
    lent = HeldOut.load(source / "held_out" / f"{FOLDS}.parquet")
    learnt = theirs if lent.covered.all() else theirs[~lent.covered]

    # A row that the model held out keeps that score. Another is scored now, if it is new to it.
    held = {pair: at for at, pair in enumerate(_pairs(theirs)) if lent.covered[at]}
    match = np.array([held.get(pair, -1) for pair in _pairs(rows)])
    by = workspace.params.tasks[loan.task].folds.by
    known = units(rows, by).isin(units(learnt, by)).to_numpy()
    known = known | units(rows, "text").isin(units(learnt, "text")).to_numpy()
    new = (match < 0) & ~known
    usable = np.flatnonzero((match >= 0) | new)
    if rows["y"].iloc[usable].nunique() < 2:
        raise InputError(
            f"borrowed.{key}: {loan.experiment} trained on nearly all the rows of {loan.task}, so "
            "too few are left to learn what its scores mean there. Give it `folds: all`."
        )
    scores = lent.seed_scores[:, match]
    if new.any():
        scores[:, new] = storage.load(source / "model", STORED_CLASSES).seed_scores(rows[new])

    folder = workspace.output(loan.task, "models", key)
    held_out = HeldOut.of_some(rows["fold"].to_numpy(), usable, scores[:, usable])
    held_out.save(rows["id"], folder / "held_out" / f"{FOLDS}.parquet")
    shutil.copytree(source / "model", folder / "model", dirs_exist_ok=True)
    storage.save(known_keys(theirs), folder / TRAINED_ON)
    say(f"{key}: {loan.experiment} scored {len(usable):,} rows of {loan.task} without knowing them")


def _pairs(rows: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(rows["aspect"], rows["text"], strict=True))
