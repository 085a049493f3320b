"""Each student's accuracy, and its shares after an audit, by the labels that people gave."""

import warnings
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.students.data import SCALES, TEACHER, TITLES, corpus
from benchmarks.trust.figures import judged
from sentiquant.api.model import Model
from tests.workspaces import shell

AUDITED, DRAWS, ADDED = 120, 40, 120


def measure(scratch: Path) -> dict:
    return {name: _measure(name, scratch) for name in TITLES}


def _measure(name: str, scratch: Path) -> dict:
    (teaching, rows), scale = corpus(name), SCALES[name]
    teacher, texts = sentiquant.load(TEACHER, scale=scale), teaching[["text"]]
    models = {"teacher": teacher}

    sentiquant.init(root := scratch / name, texts, teacher=TEACHER, scale=scale)
    models["student"] = _trained(root)

    labels = teacher.predict(texts)[["text", "prediction"]]
    sentiquant.init(hard := scratch / f"{name}-hard", labels, predicted="prediction", scale=scale)
    models["hard labels"] = _trained(hard)

    teaching[:ADDED].to_csv(added := scratch / f"{name}.csv", index=False)
    shell(root, "sentiquant", "add", added)
    models["added labels"] = _trained(root)

    taught = teacher.predict(rows)["prediction"]
    with warnings.catch_warnings(action="ignore"):
        found = {kind: _figures(model, rows, taught, scale) for kind, model in models.items()}
    print(name, found, flush=True)
    return found


def _trained(root: Path) -> Model:
    shell(root, "dvc", "repro")
    with chdir(root):
        return sentiquant.load(f"{root.name}@challenger")


def _figures(model: Model, rows: pd.DataFrame, taught: pd.Series, scale: list) -> dict:
    """A row with no answer counts as wrong. Every model is audited on the same rows."""
    answers = model.predict(rows)["prediction"]
    truth = pd.DataFrame(np.eye(len(scale))[rows["label"].map(scale.index)])
    true = truth.groupby(rows["group"]).mean().to_numpy()
    file = rows.drop(columns="label").assign(row=rows.index)
    audits = []
    for seed in range(DRAWS):
        sheet = sentiquant.audit_sheet(file, "group", total=AUDITED, seed=seed, scale=scale)
        sheet["label"] = sheet["row"].map(rows["label"])
        shares = model.quantify(file, "group", audit=sheet, census=True)
        ends = (
            shares[column].to_numpy().reshape(true.shape) for column in ("share", "low", "high")
        )
        audits.append(judged(true, *ends))
    draws = pd.DataFrame(audits)
    return {
        "accuracy": (answers == rows["label"]).fillna(False).mean(),
        "agreement": (answers == taught).fillna(False).mean(),
        **draws.mean(),
        "worst_emd": draws["emd"].max(),
    }
