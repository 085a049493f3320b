"""Sentiment toward a topic, and shares of opinion by group.

The public names are `load`, `audit_sheet`, `evaluate`, `init`, `Model` and `InputError`, and those
in `sentiquant.estimators`.
"""

import os
from typing import TYPE_CHECKING, Any

from sentiquant.errors import InputError

if TYPE_CHECKING:
    from sentiquant.api import Model, audit_sheet, evaluate, init, load

__all__ = ["InputError", "Model", "audit_sheet", "evaluate", "init", "load"]

# Each of these libraries reports home, or fetches from the web, unless told not to before it loads.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DVC_NO_ANALYTICS", "1")


def __getattr__(name: str) -> Any:
    """Imports pandas and scikit-learn on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sentiquant import api

    return getattr(api, name)
