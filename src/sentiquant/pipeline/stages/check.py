"""Validate `params.yaml`, and write each stage's recipe."""

import json

from sentiquant.console import say
from sentiquant.pipeline.scaffold.upgrade import is_outdated
from sentiquant.pipeline.workspace.checks import check_params
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.recipes import recipes


def run(workspace: Workspace, key: str | None = None) -> None:
    check_params(workspace.params, workspace.root)
    for recipe in recipes(workspace.params, workspace.root):
        path = workspace.recipe(recipe.stage, recipe.key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(recipe.content, indent=2, sort_keys=True))
    if is_outdated(workspace.root / "dvc.yaml"):
        say("This dvc.yaml is from an earlier release. It works; `sentiquant upgrade` renews it.")
