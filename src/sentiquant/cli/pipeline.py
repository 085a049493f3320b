"""Commands around the pipeline: its stages, its results, its UI and the official scorer."""

import gc
import importlib
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from sentiquant.cli.options import Json, Port
from sentiquant.console import say
from sentiquant.errors import InputError

app = typer.Typer()

Stage = Literal[
    "check",
    "teach",
    "prepare",
    "vectors",
    "train",
    "borrow",
    "select",
    "evaluate",
    "report",
    "publish",
]
OfficialTask = Literal["tweets-a", "tweets-b", "tweets-c", "tweets-d", "tweets-e", "headlines"]


@app.command()
def results(
    tasks: Annotated[list[str] | None, typer.Argument(help="Only these tasks.")] = None,
) -> None:
    """Show each system's validation and test score."""
    from sentiquant.cli.results import print_leaderboards
    from sentiquant.pipeline.workspace.folder import Workspace

    print_leaderboards(Workspace.find(), tasks or [])


@app.command()
def ui(port: Port = 5000) -> None:
    """Open the MLflow UI on this workspace's runs, on this machine only."""
    from sentiquant.pipeline.tracking.ui import serve_ui
    from sentiquant.pipeline.workspace.folder import Workspace

    serve_ui(Workspace.find(), port)


@app.command()
def score(
    gold: Annotated[Path, typer.Argument(help="The organisers' file with the true labels.")],
    predictions: Annotated[Path, typer.Argument(help="A submission in the official format.")],
    task: Annotated[OfficialTask, typer.Option()],
    as_json: Json = False,
) -> None:
    """Score a SemEval submission as the organisers did."""
    from sentiquant.pipeline.semeval.official import official_legend, score_submission

    scores = score_submission(gold, predictions, task)
    lines = (f"{metric:<16}{value:z.4f}" for metric, value in scores.items())
    if as_json:
        print(json.dumps(scores))
    else:
        print("\n".join(lines))
        say("\n".join(official_legend(task)))


@app.command(hidden=True)
def stage(name: Stage, key: Annotated[str | None, typer.Argument()] = None) -> None:
    """Run one stage of dvc.yaml."""
    from sentiquant.pipeline.workspace.folder import Workspace

    gc.set_threshold(1_000_000)  # a stage imports more than other commands, and serves no stream
    workspace = Workspace.find()
    params = workspace.params
    keys = {"train": [*params.experiments], "borrow": [*params.borrowed]}.get(name, [*params.tasks])
    runs_for_all = not key and name in ("check", "publish")
    if key not in keys and not runs_for_all:
        raise InputError(f"The stage {name} runs for one of: {', '.join(keys)}.")
    importlib.import_module(f"sentiquant.pipeline.stages.{name}").run(workspace, key)
