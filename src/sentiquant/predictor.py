"""The model that is shipped, which the command line, the Python API and MLflow all load."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.errors import InputError
from sentiquant.inference.brands import Brands
from sentiquant.inference.drift import DriftCheck
from sentiquant.inference.intervals import ValidationErrors
from sentiquant.models.base import TextModel
from sentiquant.models.families import STORED_CLASSES
from sentiquant.quantify.calibration import Calibration, outputs_of
from sentiquant.quantify.counting import CC, PCC, Outputs, TrainingShares
from sentiquant.quantify.names import QUANTIFIERS
from sentiquant.scales import Scale


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictor:
    """A trained model with its calibration, its quantifier and the record of its errors."""

    task: str
    system: str
    model: TextModel
    columns: dict[str, str]  # the training file's name for `text`, `label`, `aspect` and `group`
    calibration: Calibration | None = None
    quantifier: CC | None = None
    errors: ValidationErrors | None = None
    drift: DriftCheck | None = None
    answers_shares: bool = False  # whether its task asks for shares, and not for each row's label
    baseline: "Predictor | None" = None
    trained_on: np.ndarray | None = None  # the `known_keys` of its training rows
    non_answers: list[str] | None = None  # if its task lists its own
    synthetic: bool = False  # whether its training data was synthetic
    themes: list[str] | None = None  # their names, if it tells whether a text mentions each

    @property
    def scale(self) -> Scale:
        return self.model.scale

    @property
    def quantifier_in_use(self) -> CC:
        """Its quantifier. Without one, shares are the mean probabilities."""
        return self.quantifier or PCC()

    @property
    def uses_aspect(self) -> bool:
        return self.model.features.uses_aspect

    @property
    def gives_probabilities(self) -> bool:
        return self.calibration is not None

    def answer(self, rows: pd.DataFrame) -> Outputs:
        return self.outputs(self.scores(rows))

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        return self.model.seed_scores(rows).mean(axis=0)

    def outputs(self, scores: np.ndarray) -> Outputs:
        return outputs_of(scores, self.scale, self.calibration)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        return self.outputs(scores).labels

    def has_trained_on(self, text_keys: np.ndarray) -> np.ndarray:
        return np.isin(text_keys, [] if self.trained_on is None else self.trained_on)

    def save(self, folder: Path) -> None:
        storage.save(self, folder)

    @classmethod
    def load(cls, folder: Path, name: str = "") -> "Predictor":
        loaded = storage.load(folder, LOADABLE, name)
        if not isinstance(loaded, cls):
            raise InputError(f"{folder} holds only a part of a model. Use a folder in selection/.")
        return loaded


LOADABLE = {
    Predictor,
    Calibration,
    DriftCheck,
    ValidationErrors,
    Brands,
    TrainingShares,
    *QUANTIFIERS.values(),
    *STORED_CLASSES,
}
