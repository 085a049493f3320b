"""`sentiquant results`."""

from sentiquant.cli.terminal import print_table
from sentiquant.errors import InputError
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.metrics.legend import legend
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.labellers import Labellers


def print_leaderboards(workspace: Workspace, only: list[str]) -> None:
    rows = []
    notes = ["* best in cross-validation (cv), which is optimistic for tuned systems."]
    names = [workspace.params.owner(name) for name in only] or workspace.params.tasks
    for name in names:
        folder, task = workspace.output(name, "evaluation"), workspace.params.tasks[name]
        if not folder.exists():
            raise InputError(f"{name} has no results yet. Run `dvc repro`.")
        if task.data.synthetic:
            notes.append("The data is synthetic.")
        if labellers := Labellers.of_task(workspace, name):
            notes.append(f"{name} is a student. {labellers.meaning_of_scores}")
        for board in load_boards(folder):
            notes += legend([board.metric], task.scale)
            best = board.best
            for position, system in enumerate(board.experiments):
                title = ["", ""] if position else [board.name, board.metric]
                scores = board.deciding_scores(system)
                marked = f"{system} *" if system == best else system
                rows.append([*title, marked, scores["cv"], scores.get("test")])
    print_table(["task", "metric", "system", "cv", "test"], rows, "\n".join(dict.fromkeys(notes)))
