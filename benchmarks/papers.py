"""`make benchmark [TASK=name]`: both papers' systems on the real data."""

import subprocess
import sys

from benchmarks import corpora, sentfin
from benchmarks.paper_tables import write_tables
from benchmarks.publishing import BENCHMARKS
from sentiquant.errors import InputError
from sentiquant.leaderboard import load_boards
from sentiquant.official import OFFICIAL_METRICS
from sentiquant.storage import read_json, write_json
from sentiquant.workspace import Workspace

WORKSPACE = Workspace(BENCHMARKS / "semeval")


def main(asked: list[str]) -> None:
    try:
        tasks = [WORKSPACE.params.owner(name) for name in asked]
    except InputError as error:
        sys.exit(f"error: {error}")
    for name in corpora.names():
        if name != "PRDECT-ID.csv":
            corpora.fetch(name, WORKSPACE.root / "data")
    sentfin.convert(WORKSPACE.root / "data")
    for task in tasks:
        _run("dvc", "repro", f"report@{task}")
        _run("sentiquant", "stage", "publish", task)
    if not tasks:
        _run("dvc", "repro")
    _collect(tasks or list(WORKSPACE.params.tasks))
    _run("sentiquant", "results", *tasks)


def _collect(tasks: list[str]) -> None:
    """Update these tasks' figures, and keep the others'."""
    paths = [WORKSPACE.root / name for name in ("results.json", "details.json")]
    results, details = (read_json(path) if path.exists() else {} for path in paths)
    for task in tasks:
        for board in load_boards(WORKSPACE.output(task, "evaluation")):
            metrics = OFFICIAL_METRICS[board.name]
            results[board.name] = _only(board.scores(), metrics)
            details[board.name] = {"best": board.best, "systems": _only(board.details(), metrics)}
    for path, found in zip(paths, (results, details), strict=True):
        write_json({task: found[task] for task in OFFICIAL_METRICS if task in found}, path)
    write_tables(results, details)


def _only(tree: dict, metrics: list[str]) -> dict:
    """The tree with the official metrics as its only leaves, and without empty branches."""
    if not any(isinstance(value, dict) for value in tree.values()):
        return {key: round(tree[key], 6) for key in [*metrics, "rows"] if key in tree}
    return {key: kept for key, value in tree.items() if (kept := _only(value, metrics))}


def _run(*command: str) -> None:
    if code := subprocess.run(command, cwd=WORKSPACE.root).returncode:
        sys.exit(code)


if __name__ == "__main__":
    main(sys.argv[1:])
