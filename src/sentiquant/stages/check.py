"""Validate `params.yaml`, and write each stage's recipe: its settings and a hash of its code.

A stage depends on its recipe, which does two things that `dvc.yaml` can't. It follows the code
wherever sentiquant is installed, and it covers keys that were left to their defaults.
"""

import json
from collections.abc import Iterable
from typing import Any

from sentiquant.config.checks import check_params
from sentiquant.models.registry import FAMILIES
from sentiquant.stages.fingerprint import fingerprint
from sentiquant.workspace import Workspace


def run(workspace: Workspace, key: str | None = None) -> None:
    params = workspace.params
    check_params(params, workspace.root)

    def write(stage: str, key: str, settings: dict[str, Any], parts: Iterable[type] = ()) -> None:
        modules = frozenset([f"sentiquant.stages.{stage}", *(part.__module__ for part in parts)])
        recipe = json.dumps({"code": fingerprint(modules), **settings}, indent=2, sort_keys=True)
        path = workspace.recipe(stage, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(recipe)

    for name, task in params.tasks.items():
        dumped = task.model_dump(mode="json")
        reads = {
            "prepare": ["data", "labels", "folds"],
            "vectors": ["vectors"],
            "select": ["labels", "metric", "folds", "shares"],
            "evaluate": ["data"],
            "report": ["data"],
        }
        for stage, keys in reads.items():
            settings = {key: dumped[key] for key in keys}
            if stage == "select":
                settings |= {"systems": list(params.systems(name).items()), "columns": task.columns}
            write(stage, name, settings)

    for key, experiment in params.experiments.items():
        task, family = params.tasks[experiment.task], FAMILIES[experiment.model]
        settings = experiment.model_dump(mode="json", exclude={"name"}) | {
            "scale": task.labels,
            "metric": task.metric,
            "trial_models": params.tracking.trial_models and bool(experiment.search),
        }
        write("train", key, settings, [family.features, family.estimators[type(task.scale)]])
