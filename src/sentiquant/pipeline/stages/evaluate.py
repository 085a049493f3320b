"""Score the finished systems on the test rows. No other stage opens them."""

from sentiquant.metrics.leaderboard import load_boards, save_boards
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.runtime.cache import caching
from sentiquant.storage import write_json


def run(workspace: Workspace, name: str) -> None:
    boards = load_boards(workspace.output(name, "selection"))
    models, *quantifiers = boards
    if workspace.params.tasks[name].data.test:
        from sentiquant.pipeline.stages.test_rows import TestRows  # models are slow to import

        test = TestRows(workspace, name)
        with caching(workspace.cache, f"evaluate-{name}"):
            models.splits["test"] = test.rows_of(models)
        for board in quantifiers:
            board.splits["test"] = test.shares_of(board)
    save_boards(boards, workspace.output(name, "evaluation"))
    for board in boards:
        for system in board.experiments:
            path = workspace.output(name, "metrics", board.name, f"{system}.json")
            write_json({"metric": board.metric, **board.deciding_scores(system)}, path)
