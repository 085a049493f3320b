"""VADER (Hutto and Gilbert, 2014) as a peer. On labels it is calibrated and decoded like ours."""

from functools import cache

import numpy as np
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentiquant.metrics.rows import score_rows
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.crossfit import cross_fitted_outputs
from sentiquant.scales import OrderedScale

NAME = "vader"
_analyser = cache(SentimentIntensityAnalyzer)


def compound(rows: pd.DataFrame) -> np.ndarray:
    return np.array([_analyser().polarity_scores(text)["compound"] for text in rows["text"]])


def scores(workspace: Workspace, name: str) -> dict[str, dict[str, float]]:
    task = workspace.params.tasks[name]
    rows = {
        "cv": pd.read_parquet(workspace.output(name, "data", "train.parquet")),
        "test": pd.read_parquet(workspace.output(name, "test", "test.parquet")),
    }
    answers = {split: compound(table) for split, table in rows.items()}
    if isinstance(task.scale, OrderedScale):
        # Calibration takes a column for each label.
        train, test = (np.tile(each[:, None], len(task.scale)) for each in answers.values())
        y, folds = rows["cv"]["y"].to_numpy(), rows["cv"]["fold"].to_numpy()
        answers = {
            "cv": cross_fitted_outputs(train, y, folds, task.metric).labels,
            "test": Calibration(task.metric).fit(train, y).outputs(test).labels,
        }
    return {
        split: score_rows(task.scale, table["y"].to_numpy(), answers[split], table["text"])
        for split, table in rows.items()
    }
