"""Rows on which two versions can be compared fairly: neither trained on them, and none is test."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from sentiquant.data.keys import hashed, known_keys, text_keys
from sentiquant.data.rows import split_keys
from sentiquant.data.teaching import by_teacher, doubt_of_taught_rows
from sentiquant.errors import InputError
from sentiquant.pipeline.training.crossval import HeldOut
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
from sentiquant.quantify.crossfit import cross_fitted_outputs

HELD_OUT = "held_out.parquet"
_INNER_FOLDS = 5
_FRESH = "Compare them on a freshly labelled file with --on FILE."


@dataclass(frozen=True)
class Evidence:
    basis: str
    rows: pd.DataFrame
    outputs: dict[str, Outputs]  # each contender's, on the rows
    notes: list[str]


def write_held_out(rows: Path, scores: Path, by: Literal["group", "text"], path: Path) -> None:
    """Write what a version keeps of its training rows: hashes, folds and scores, but no text.

    A teacher's rows are left out, as a person's label for such a text is new to the version.
    """
    table, held_out = pd.read_parquet(rows), HeldOut.load(scores)
    folds = table["fold"].where(held_out.covered, -1)
    kept = {"id": table["id"], "by": by, "unit": hashed(split_keys(table, by)), "fold": folds}
    scored = pd.DataFrame(held_out.scores).add_prefix("score_").assign(**kept)
    scored[~by_teacher(table)].to_parquet(path, index=False)


def on_fresh_rows(
    rows: pd.DataFrame, test: pd.DataFrame, predictors: Mapping[str, Predictor], name: str
) -> Evidence:
    keys = text_keys(rows)
    trained = np.any([predictor.has_trained_on(keys) for predictor in predictors.values()], axis=0)
    in_test = np.isin(keys, known_keys(test)) & ~trained
    left_out = {"that a model trained on": trained.sum(), "of the test split": in_test.sum()}
    notes = [f"Left out {count:,} rows {which}." for which, count in left_out.items() if count]
    fresh = rows[~trained & ~in_test]
    if fresh.empty:
        raise InputError(
            " ".join([f"{name} has no fresh labelled rows.", *notes, "Label new ones."])
        )
    for role, predictor in predictors.items():
        if taught := predictor.model.was_taught_on(fresh).sum():
            who = "The champion" if role == "holder" else "The challenger"
            notes.append(doubt_of_taught_rows(who, taught))
    outputs = {role: predictor.answer(fresh) for role, predictor in predictors.items()}
    return Evidence(f"fresh labels in {name}", fresh, outputs, notes)


def on_held_out_rows(
    rows: pd.DataFrame, predictors: Mapping[str, Predictor], tables: Mapping[str, pd.DataFrame]
) -> Evidence:
    """The current training rows, as each version scored them without having seen them.

    A row that a version's cross-validation covered has its out-of-fold score. One added since is
    scored now, unless the version trained on its group or its text: that would be an advantage
    which the other version's folds denied it.
    """
    if by_teacher(rows).any():
        raise InputError(
            "Only the teacher's labels are held out, and a model that agrees with them more need "
            "not be right more often. Compare them on people's labels with --on FILE, such as a "
            "filled-in audit sheet, or choose with --force --reason TEXT."
        )
    rows = rows.set_index("id")
    tables = {role: table.set_index("id") for role, table in tables.items() if len(table)}
    folds = {role: table["fold"][table["fold"] >= 0] for role, table in tables.items()}
    if len(folds) > 1 and (pd.concat(folds, axis=1, join="inner").nunique(axis=1) > 1).any():
        raise InputError(f"The two versions were validated on different folds. {_FRESH}")

    usable = np.ones(len(rows), dtype=bool)
    for role, predictor in predictors.items():
        fair = ~predictor.has_trained_on(text_keys(rows))
        if (table := tables.get(role)) is not None:
            fair &= ~np.isin(hashed(split_keys(rows, table["by"].iloc[0])), table["unit"])
            fair |= rows.index.isin(folds[role].index)
        usable &= fair
    if not usable.any():
        raise InputError(f"No training row is held out by both versions. {_FRESH}")

    rows = rows[usable]
    outputs = {
        role: _unseen_outputs(rows, predictor, tables.get(role, pd.DataFrame()))
        for role, predictor in predictors.items()
    }
    notes = [f"Held-out predictions flatter a model that was chosen on them. {_FRESH}"]
    if not usable.all():
        notes.append(f"Left out {(~usable).sum():,} rows whose group or text one model knew.")
    return Evidence("held-out predictions", rows.reset_index(), outputs, notes)


def _unseen_outputs(rows: pd.DataFrame, predictor: Predictor, held_out: pd.DataFrame) -> Outputs:
    known = rows.index.isin(held_out.index)
    if not known.any():
        return predictor.answer(rows)
    fresh = predictor.answer(rows[~known])
    held = _held_out_outputs(rows[known], predictor, held_out.loc[rows.index[known]])
    in_order = np.argsort(np.concatenate([np.flatnonzero(~known), np.flatnonzero(known)]))
    return Outputs(
        labels=np.concatenate([fresh.labels, held.labels]),
        probabilities=np.vstack([fresh.probabilities, held.probabilities]),
    )[in_order]


def _held_out_outputs(rows: pd.DataFrame, predictor: Predictor, held_out: pd.DataFrame) -> Outputs:
    """Held-out outputs, calibrated on the other folds: the version's own calibration saw all."""
    scores, folds = held_out.filter(like="score_").to_numpy(), held_out["fold"].to_numpy()
    if len(np.unique(folds)) < 2:
        folds = pd.factorize(split_keys(rows, "text"))[0] % _INNER_FOLDS
    if predictor.calibration and len(np.unique(folds)) > 1:
        y, metric = rows["y"].to_numpy(), predictor.calibration.metric
        return cross_fitted_outputs(scores, y, folds, metric)
    return predictor.outputs(scores)
