"""The benchmark workspace's figures, gathered into results.json and details.json."""

from benchmarks import costs, restaurants, vader
from sentiquant.metrics.leaderboard import Leaderboard, RowAnswers, load_boards
from sentiquant.metrics.rows import score_rows
from sentiquant.pipeline.semeval.official import OFFICIAL_METRICS
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.storage import read_json, write_json

FILES = ("results.json", "details.json")
METRICS = OFFICIAL_METRICS | restaurants.METRICS


def read(workspace: Workspace) -> list[dict]:
    return [read_json(path) if (path := workspace.root / name).exists() else {} for name in FILES]


def update(workspace: Workspace, tasks: list[str]) -> None:
    """Replace these tasks' figures, and keep the others'."""
    results, details = read(workspace)
    for task in tasks:
        for board in load_boards(workspace.output(task, "evaluation")):
            metrics, (scores, views) = METRICS[board.name], _gather(board)
            details[board.name] = {"best": board.best, "systems": _only(views, metrics)}
            if board.name == task and task not in restaurants.METRICS:  # VADER knows no aspects
                scores[vader.NAME] = vader.scores(workspace, task)
                details[task]["costs"] = costs.measure(workspace, task)
            results[board.name] = _only(scores | {"best": scores[board.best]}, metrics)
    for name, found in zip(FILES, (results, details), strict=True):
        write_json({t: found[t] for t in METRICS if t in found}, workspace.root / name)


def _gather(board: Leaderboard) -> tuple[dict, dict]:
    """`cv` is on all that a system held out; `compared` is on what all systems held out."""
    scores, views, test = board.scores(), board.details(), board.splits["test"]
    for system, splits in scores.items():
        views[system]["cv"]["compared"] = splits["cv"]
        splits["cv"] = views[system]["cv"].pop("folds", splits["cv"])
        if isinstance(test, RowAnswers) and system in test.probabilities:
            likeliest = test.probabilities[system].argmax(axis=1)
            views[system]["test"]["likeliest"] = score_rows(
                test.scale, test.gold, likeliest, test.texts
            )
    return scores, views


def _only(tree: dict, metrics: list[str]) -> dict:
    """The tree with the official metrics as its only leaves, and without empty branches."""
    if not any(isinstance(value, dict) for value in tree.values()):
        return {key: round(tree[key], 6) for key in [*metrics, "rows"] if key in tree}
    return {key: kept for key, value in tree.items() if (kept := _only(value, metrics))}
