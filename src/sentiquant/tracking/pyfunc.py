"""A predictor as an MLflow model."""

import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.pyfunc import PythonModel, PythonModelContext
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from sentiquant.analysis.answer_column import RANK
from sentiquant.analysis.grouping import Grouping
from sentiquant.analysis.predictions import predict
from sentiquant.analysis.reader import Reader
from sentiquant.analysis.shares import estimate_shares
from sentiquant.errors import InputError
from sentiquant.files.source import InMemory
from sentiquant.models.base import TextModel
from sentiquant.models.ensemble import MemberScores
from sentiquant.models.families import FAMILIES
from sentiquant.predictor import Predictor
from sentiquant.quantify.estimates import LEVEL
from sentiquant.text.vectors import VectorSequences

warnings.filterwarnings("ignore", ".*An input example was not provided")  # the signature is given

MAX_ROWS = 100_000
_RUNTIME = ("mlflow", "numpy", "pandas", "pyarrow", "safetensors", "scikit-learn", "scipy")


class SentimentModel(PythonModel):
    """Takes `text`, and optionally `aspect` and `group`. The param `output` is rows or shares.

    Logged models import this class by name, so the name and its module are part of their format.
    """

    def load_context(self, context: PythonModelContext) -> None:
        self._predictor = Predictor.load(Path(context.artifacts["predictor"]))

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        try:
            return self._answer(_checked(model_input), **(params or {}))
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def _answer(
        self, frame: pd.DataFrame, output: str | None = None, level: float = LEVEL
    ) -> pd.DataFrame:
        scorer = self._predictor
        frame = frame.assign(aspect=frame.get("aspect", ""))
        reader = Reader.of(scorer, "text", "aspect" if scorer.uses_aspect else None)
        match output or _default_output(scorer):
            case "rows":
                added = predict(frame, scorer, reader).table.iloc[:, frame.shape[1] :]
                return _with_nulls(added.drop(columns=RANK, errors="ignore"))
            case "shares":
                grouping = Grouping(["group"] if "group" in frame else [])
                result = estimate_shares(InMemory(frame), scorer, reader, grouping, level=level)
                return _with_nulls(result.table())
        raise InputError(f"The param `output` is rows or shares, not {output!r}.")


def log_model(folder: Path, predictor: Predictor, name: str) -> None:
    """Log the predictor that is saved in `folder` to the active run."""
    mlflow.pyfunc.log_model(name=name.replace(".", "-"), **model_arguments(folder, predictor))


def model_arguments(folder: Path, predictor: Predictor) -> dict[str, Any]:
    return {
        "python_model": str(Path(__file__).with_name("entry.py")),
        "artifacts": {"predictor": str(folder)},
        "signature": _signature(predictor),
        # Without sentiquant itself: it is not on PyPI, where the name could be a stranger's.
        "pip_requirements": [
            # A build's label, as in 2.13.0+cpu, is not on PyPI.
            f"{package}=={version(package).partition('+')[0]}"
            for package in [*_RUNTIME, *sorted(_further_packages(predictor.model))]
        ],
    }


def _further_packages(model: TextModel) -> set[str]:
    match features := model.features:
        case MemberScores():
            return set().union(*map(_further_packages, features.members))
        case VectorSequences():
            return {"torch", "tokenizers"} if features.vectors.tokenizer else {"torch"}
    of_encoders = tuple(family.features for family in FAMILIES.values() if family.needs_encoders)
    return {"torch", "transformers"} if isinstance(features, of_encoders) else set()


def _with_nulls(table: pd.DataFrame) -> pd.DataFrame:
    """Blank texts have no answers, and JSON has no NaN."""
    with_gaps = table.loc[:, table.isna().any()]
    figures = dict.fromkeys(with_gaps.select_dtypes("float"), "Float64")
    words = dict.fromkeys(with_gaps.select_dtypes(exclude="number"), "string")
    return table.astype(figures | words)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    """A signature lets nulls and numbers through, and packs a dict of lists into one row."""
    if len(frame) == 1 and pd.api.types.is_list_like(frame["text"].iloc[0]):
        frame = pd.DataFrame(frame.iloc[0].to_dict())
    if len(frame) > MAX_ROWS:
        raise InputError(f"{len(frame):,} rows are over the limit of {MAX_ROWS:,}. Send fewer.")
    for row, text in enumerate(frame["text"]):
        if not isinstance(text, str):
            found = "null" if text is None or pd.isna([text]).all() else f"a {type(text).__name__}"
            raise InputError(f"row {row}: `text` is {found}. Send a string, which may be empty.")
    return frame


def _default_output(predictor: Predictor) -> str:
    return "shares" if predictor.answers_shares else "rows"


def _signature(predictor: Predictor) -> ModelSignature:
    optional = [ColSpec("string", name, required=False) for name in ("aspect", "group")]
    output_types = _output_types(predictor).items()
    output = ParamSpec("output", "string", _default_output(predictor))
    return ModelSignature(
        inputs=Schema([ColSpec("string", "text"), *optional]),
        outputs=Schema([ColSpec(kind, name) for name, kind in output_types]),
        params=ParamSchema([output, ParamSpec("level", "double", LEVEL)]),
    )


def _output_types(predictor: Predictor) -> dict[str, str]:
    """MLflow's name for the type of each column of the default output."""
    scale = predictor.scale
    kind = pd.Series(scale.labels).dtype.kind if scale.ordered else "f"
    label_type = {"i": "long", "f": "double"}.get(kind, "string")
    if predictor.answers_shares:
        figures = dict.fromkeys(["share", "low", "high"], "double")
        counts = dict.fromkeys(["rows", "blank"], "long")
        return {"group": "string", "label": label_type, **figures, **counts, "basis": "string"}
    labels = scale.labels if predictor.gives_probabilities else []
    probabilities = {f"p_{label}": "double" for label in labels}
    return {"prediction": label_type, **probabilities, "status": "string"}
