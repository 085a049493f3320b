"""What MLflow is given to log a predictor: its code, signature and requirements."""

import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from sentiquant.analysis.request import LEVEL
from sentiquant.models.ensemble import MemberScores
from sentiquant.models.families import FAMILIES
from sentiquant.models.per_aspect import PairFeatures
from sentiquant.predictor import Predictor
from sentiquant.text.base import Featuriser
from sentiquant.text.vectors import VectorSequences
from sentiquant.tracking.pyfunc import default_output

warnings.filterwarnings("ignore", ".*An input example was not provided")  # the signature is given

_RUNTIME = ("mlflow", "numpy", "pandas", "pyarrow", "safetensors", "scikit-learn", "scipy")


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
            for package in [*_RUNTIME, *sorted(_further_packages(predictor.model.features))]
        ],
    }


def _further_packages(features: Featuriser) -> set[str]:
    match features:
        case MemberScores():
            return set().union(*(_further_packages(each.features) for each in features.members))
        case PairFeatures():
            return _further_packages(features.features)
        case VectorSequences():
            return {"torch", "tokenizers"} if features.vectors.tokenizer else {"torch"}
    of_encoders = tuple(family.features for family in FAMILIES.values() if family.needs_encoders)
    return {"torch", "transformers"} if isinstance(features, of_encoders) else set()


def _signature(predictor: Predictor) -> ModelSignature:
    optional = [ColSpec("string", name, required=False) for name in ("aspect", "group")]
    output_types = _output_types(predictor).items()
    output = ParamSpec("output", "string", default_output(predictor))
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
