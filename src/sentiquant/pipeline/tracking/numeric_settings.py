"""A trial's numeric settings as metrics, because MLflow sorts parameters as text."""

import math
from collections.abc import Mapping
from typing import Any

from sentiquant.pipeline.tracking.views import LOG10
from sentiquant.pipeline.workspace.schema import Range, Space


def as_metrics(settings: Mapping[str, Any], search: Mapping[str, Space]) -> dict[str, float]:
    metrics = {}
    for name, space in search.items():
        value = settings.get(name)
        if value is None or not _is_numeric(space):
            continue
        metrics[name] = float(value)
        if isinstance(space, Range) and space.log and value > 0:
            metrics[LOG10 + name] = math.log10(value)
    return metrics


def _is_numeric(space: Space) -> bool:
    if isinstance(space, Range):
        return True
    return all(type(choice) in (int, float) for choice in space if choice is not None)
