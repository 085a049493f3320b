"""What is shipped. Evaluation, the command line, the Python API and MLflow all load this."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.errors import InputError
from sentiquant.models.base import TextModel
from sentiquant.models.registry import STORED_CLASSES
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC, QUANTIFIERS, Outputs, TrainingShares
from sentiquant.scales import Scale


@dataclass(eq=False, repr=False, kw_only=True)
class Predictor:
    task: str
    system: str
    model: TextModel
    columns: dict[str, str]  # the training file's name for `text`, `label`, `aspect` and `group`
    calibration: Calibration | None = None
    quantifier: CC | None = None
    answers_shares: bool = False  # whether its task asks for shares, and not for each row's label
    baseline: "Predictor | None" = None
    trained_on: np.ndarray | None = None  # the `known_keys` of its training rows

    @property
    def scale(self) -> Scale:
        return self.model.scale

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        return self.model.seed_scores(rows).mean(axis=0)

    def outputs(self, scores: np.ndarray) -> Outputs:
        """On a range there are no probabilities; uncalibrated, all goes to the chosen label."""
        if self.calibration:
            return self.calibration.outputs(scores)
        return Outputs(self.scale.decode(scores), np.eye(scores.shape[1])[scores.argmax(axis=1)])

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return self.outputs(scores).labels

    def has_trained_on(self, text_keys: np.ndarray) -> np.ndarray:
        return np.isin(text_keys, [] if self.trained_on is None else self.trained_on)

    def save(self, folder: Path) -> None:
        storage.save(self, folder)

    @classmethod
    def load(cls, folder: Path) -> "Predictor":
        classes = {cls, Calibration, TrainingShares, *QUANTIFIERS.values(), *STORED_CLASSES}
        loaded = storage.load(folder, classes)
        if not isinstance(loaded, cls):
            raise InputError(f"{folder} holds only a part of a model. Use a folder in selection/.")
        return loaded
