"""Draw each system's figures, and write the task's report."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentiquant.analysis.report.style import render
from sentiquant.console import say
from sentiquant.metrics.bootstrap import DRAWS, LEVEL
from sentiquant.metrics.leaderboard import (
    BASELINE,
    Leaderboard,
    RowAnswers,
    ShareAnswers,
    load_boards,
)
from sentiquant.pipeline.report import figures
from sentiquant.pipeline.report.importance import importances
from sentiquant.pipeline.report.rankings import Rankings
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.labellers import Labellers
from sentiquant.storage import read_json

_WORST_ERRORS = 12


def run(workspace: Workspace, name: str) -> None:
    folder, task = workspace.output(name), workspace.params.tasks[name]
    boards = load_boards(folder / "evaluation")
    sections = []
    labellers = Labellers.of_task(workspace, name)
    is_agreement = bool(labellers and labellers.teacher_validates)
    note = ", synthetic data" if task.data.synthetic else ""
    for board in boards:
        drawn = folder / "figures" / board.name
        title = f"{board.name}{note}" + "\ncv is agreement with the teacher" * is_agreement
        figures.save(figures.leaderboard(board, title), drawn / "leaderboard.png")
        # Only a registered task's systems have runs, in which to show their figures.
        has_runs = board.name in workspace.params.registered
        for system in board.experiments if has_runs else [board.best]:
            for kind, figure in _figures(board, system, folder / "logs", note, is_agreement):
                figures.save(figure, drawn / system / f"{kind}.png")
        shown = [drawn / "leaderboard.png", *sorted((drawn / board.best).iterdir())]
        rankings = {
            split: Rankings.of(answers, board.metric, workspace.params.seed)
            for split, answers in board.splits.items()
        }
        shown += sorted(set(drawn.glob("*/settings.png")) - set(shown))
        images = {
            f"{path.parent.name}: {path.stem}": base64.b64encode(path.read_bytes()).decode()
            for path in shown
        }
        sections.append({"board": board, "rankings": rankings, "images": images})

    page = render(
        "pipeline.html",
        "sentiquant.pipeline.report",
        name=name,
        task=task,
        labellers=labellers,
        preparation=read_json(folder / "preparation.json"),
        sections=sections,
        errors=_worst_errors(boards[0], pd.read_parquet(folder / "data" / "train.parquet")),
        draws=DRAWS,
        level=LEVEL,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    say(f"{name}: wrote {(folder / 'report.html').relative_to(workspace.root)}")


def _figures(
    board: Leaderboard, system: str, logs: Path, note: str, is_agreement: bool
) -> Iterator[tuple[str, figures.Figure]]:
    """A system's figures, on the test rows if there are any, or else the held-out rows."""
    split = "test" if "test" in board.splits else "cv"
    answers = board.splits[split]
    cv = "agreement with the teacher" if is_agreement else "cv"
    title = f"{system} ({cv if split == 'cv' else split}{note})"
    truth = "the teacher's" if is_agreement and split == "cv" else "true"
    if isinstance(answers, ShareAnswers):
        yield "shares", figures.shares(answers, system, title)
        return
    if answers.scale.ordered:
        yield "confusion", figures.confusion(answers, answers.scale, system, title, truth)
        if system != BASELINE:
            yield "calibration", figures.calibration(answers, answers.scale, system, title)
    else:
        yield "scatter", figures.scatter(answers, answers.scale, system, title, truth)
    if key := board.experiments[system]:
        yield from _training_figures(board, read_json(logs / key / "log.json"), system, cv, note)


def _training_figures(
    board: Leaderboard, log: dict[str, Any], system: str, cv: str, note: str
) -> Iterator[tuple[str, figures.Figure]]:
    if any(histories := log.get("epochs", [])):
        yield "loss", figures.losses(histories, f"{system}{note}")
    if trials := log["trials"]:
        yield "tuning", figures.tuning_history(trials, board, f"{system} ({cv}{note})")
    if parts := importances(trials, board.metric):
        yield "settings", figures.importance(parts, f"{system}: what mattered{note}")


def _worst_errors(board: Leaderboard, rows: pd.DataFrame) -> list[dict[str, Any]]:
    """The best system's furthest misses on held-out training rows, the most confident first."""
    answers = board.splits["cv"]
    assert isinstance(answers, RowAnswers)
    rows = rows.iloc[answers.positions]
    predicted = answers.predicted[board.best]
    chance_of_truth = np.zeros(len(rows))
    if board.best in answers.probabilities:
        chance_of_truth = answers.probabilities[board.best][np.arange(len(rows)), answers.gold]
    miss = np.abs(predicted - answers.gold)
    shown = min(_WORST_ERRORS, np.count_nonzero(miss))
    worst = np.lexsort((chance_of_truth, -miss))[:shown]
    errors = rows.iloc[worst].assign(
        true=answers.scale.display(answers.gold[worst]),
        predicted=answers.scale.display(predicted[worst]),
    )
    return errors.to_dict("records")
