"""A version's model card, in the Markdown that the MLflow UI shows as its description."""

import re
from collections.abc import Mapping
from typing import Any

from sentiquant.metrics.leaderboard import BASELINE, Leaderboard
from sentiquant.workspace.schema import Task


def model_card(
    board: Leaderboard, task: Task, settings: Mapping[str, Any], facts: Mapping[str, Any]
) -> str:
    scores, splits = board.scores(), list(board.splits)
    metrics = dict.fromkeys([board.metric, *scores[BASELINE]["cv"]])
    columns = [(system, split) for split in splits for system in (board.best, BASELINE)]
    gap = "&emsp;"  # the UI's tables have no padding
    table = [
        ["metric", *(f"{system} ({split}){gap}" for system, split in columns)],
        ["---"] * (len(columns) + 1),
        *(
            [m + gap, *(f"{scores[system][split][m]:.4f}" for system, split in columns)]
            for m in metrics
        ),
    ]
    listed = ", ".join(f"{key}={value}" for key, value in settings.items())
    limits = [
        "Cross-validation (cv) also chose the settings, so its scores are optimistic.",
        "Scores and shares hold for texts like the training rows. Check a new source, language "
        "or period with `sentiquant evaluate`.",
    ]
    if task.data.synthetic:
        limits.insert(0, "The data is synthetic: this model is of no use on real texts.")
    if not board.beats_baseline:
        limits.insert(0, "It does not beat the baseline in validation.")
    return "\n\n".join(
        [
            f"**{board.best}**, which validated best for {board.name} by {board.metric}.",
            "\n".join("| " + " | ".join(row) + " |" for row in table),
            f"**Data:** {facts['rows']:,} rows from {_code(', '.join(task.data.train))}, hash "
            f"`{facts['data']}`, commit `{facts['commit'][:12]}`.",
            f"**Scale:** {_code(str(task.scale))}",
            f"**Settings:** {_code(listed)}",
            "**Limits**",
            "\n".join(f"- {limit}" for limit in limits),
            "**Load it**, where sentiquant is installed, with this version's number for N:",
            f'```python\nsentiquant.load("{board.name}/N")\n'
            f'mlflow.pyfunc.load_model("models:/{board.name}/N")\n```',
        ]
    )


def _code(text: str) -> str:
    """In a code span, a user's labels and file names can't turn into links or images."""
    return "`" + re.sub(r"[`\s]", " ", text) + "`"
