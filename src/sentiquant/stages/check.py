"""Validate `params.yaml`, and write each stage's recipe: its settings and a hash of its code.

A stage depends on its recipe, which does two things that `dvc.yaml` can't. It follows the code
wherever sentiquant is installed, and it covers keys that were left to their defaults.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentiquant.models.families import FAMILIES
from sentiquant.stages.fingerprint import fingerprint
from sentiquant.storage import checksum
from sentiquant.workspace.checks import check_params
from sentiquant.workspace.folder import Workspace
from sentiquant.workspace.schema import Experiment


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
            "select": ["labels", "metric", "decode_for_metric", "folds", "shares"],
            "evaluate": ["data"],
            "report": ["data"],
        }
        for stage, keys in reads.items():
            settings = {key: dumped[key] for key in keys}
            if stage == "select":
                systems = [
                    (s, k, params.experiments[k].members) for s, k in params.systems(name).items()
                ]
                settings |= {"systems": systems, "columns": task.columns}
            write(stage, name, settings)

    for key, experiment in params.experiments.items():
        task, family = params.tasks[experiment.task], FAMILIES[experiment.model]
        settings = experiment.model_dump(mode="json", exclude={"name"}) | {
            "scale": task.labels,
            "metric": task.metric,
            "trial_models": params.tracking.trial_models and bool(experiment.search),
            "parallel_trials": params.tuning.parallel_trials if experiment.search else 1,
            "encoder_files": _encoder_files(experiment, workspace.root),
        }
        write("train", key, settings, [family.features, family._estimator(task.scale)])

    for key, loan in params.borrowed.items():
        write("borrow", key, {"folds": params.tasks[loan.task].folds.by})


def _encoder_files(experiment: Experiment, root: Path) -> list[str]:
    """An encoder that is a folder can change under its name."""
    folders = [root / str(value) for _, name, value in experiment.tried if name == "encoder"]
    return [checksum(path) for f in folders for path in sorted(f.glob("*")) if path.is_file()]
