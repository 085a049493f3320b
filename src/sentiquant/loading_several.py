"""From the models that `evaluate` is given, to their scorers, all on one scale."""

from dataclasses import replace
from pathlib import Path

from sentiquant.analysis.request import Request, is_an_llm
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.loading import hub_name, open_model, refuse_unused_options
from sentiquant.scales import scale_spec


def open_models(request: Request) -> dict[str, Scorer]:
    """Each model by the name that it was given. With no model and no column, the champion."""
    names = list(request.models)
    refuse_unused_options(request, names)
    if not names and not request.predicted_columns:
        return {"champion": _open(request, None)}

    # A trained model answers on its own scale alone, so the others are opened on that.
    trained = {n: _open(request, n) for n in names if not (hub_name(n) or is_an_llm(n))}
    if trained and not request.scale:
        request = replace(request, scale=scale_spec(next(iter(trained.values())).description.scale))
    return {str(name): trained.get(name) or _open(request, name) for name in names}


def _open(request: Request, name: str | Path | None) -> Scorer:
    """Open a model with those of the options that are for its kind."""
    precision = request.precision if hub_name(name) else None
    instructions = request.instructions if is_an_llm(name) else None
    scorer = open_model(
        replace(request, model=name, precision=precision, instructions=instructions)
    )
    assert scorer
    return scorer
