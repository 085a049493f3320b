"""The model that was in use before a workspace, as one of its experiments."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sentiquant import storage
from sentiquant.analysis.request import Request
from sentiquant.analysis.scorers.hub import MOST_TOKENS, open_hub_scorer
from sentiquant.data.keys import TRAINED_ON, text_keys
from sentiquant.loading import find_model, hub_name
from sentiquant.models.saved import STARTING_MODEL
from sentiquant.scales import Scale
from sentiquant.text.encoders.origin import Origin


class StartingExperiment(NamedTuple):
    family: str
    settings: dict[str, object]
    lines: list[str]


def starting_experiment(
    in_use: Request, scale: Scale, rows: pd.DataFrame, workspace: Path
) -> StartingExperiment:
    """A trained model is copied into the workspace. `rows` are the training rows."""
    purpose = "is the experiment `start`, which the trained ones have to beat."
    if name := hub_name(in_use.model):
        scorer = open_hub_scorer(name, scale, precision="float32", allow_pickle=False, cache=False)
        origin = Origin.of(name)
        settings: dict[str, object] = {
            "encoder": origin.pinned or origin.location,
            "max_tokens": MOST_TOKENS,
        }
        if in_use.allow_pickle:
            settings["allow_pickle"] = True
        return StartingExperiment("pretrained", settings, [f"{scorer.description.name} {purpose}"])

    predictor, description, _ = find_model(in_use.model)
    folder = workspace / STARTING_MODEL
    storage.save(predictor.model, folder)
    if predictor.trained_on is not None:
        storage.save(predictor.trained_on, folder / TRAINED_ON)
    lines = [f"{description} {purpose}"]
    if known := predictor.has_trained_on(text_keys(rows)).sum():
        lines.append(f"It trained on {known:,} of these texts, which flatters it.")
    return StartingExperiment("saved", {"folder": STARTING_MODEL}, lines)
