"""A version's model card, in the Markdown that the MLflow UI shows as its description."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sentiquant.metrics.leaderboard import BASELINE, Leaderboard
from sentiquant.pipeline.tracking.versions import Version
from sentiquant.pipeline.workspace.schema import Task


def model_card(
    board: Leaderboard,
    task: Task,
    settings: Mapping[str, Any],
    version: Version,
    hub_models: Sequence[str],
) -> str:
    facts, reference = version.facts, f"{version.name}/{version.number}"
    listed = ", ".join(f"{key}={value}" for key, value in settings.items())
    parts = [
        f"**{board.best}**, for {board.name}. It {board.why_best}.",
        _scores_table(board),
        f"**Data:** {facts['rows']:,} rows from {_code(', '.join(task.data.train))}, hash "
        f"`{facts['data']}`, commit `{facts['commit'][:12]}`.",
        f"**Scale:** {_code(str(task.scale))}",
        f"**Settings:** {_code(listed)}",
    ]
    if hub_models:
        parts.append(f"**Pretrained models:** {', '.join(map(_code, hub_models))}")
    parts += [
        "**Limits**",
        "\n".join(f"- {limit}" for limit in _limits(board, task)),
        "**Use it**, in the workspace's folder or with `MLFLOW_TRACKING_URI` set:",
        _snippet(reference, task),
    ]
    return "\n\n".join(parts)


def _snippet(reference: str, task: Task) -> str:
    example = {"text": ["What a superb day"]}
    if "aspect" in task.columns:
        example["aspect"] = ["day"]
    columns = ", ".join(f'{role}="{role}"' for role in example)
    lines = [
        "import pandas",
        "import sentiquant",
        "",
        f'model = sentiquant.load("{reference}")',
        f"texts = pandas.DataFrame({json.dumps(example)})",
        f"print(model.predict(texts, {columns}))",
    ]
    return "\n".join(["```python", *lines, "```"])


def _scores_table(board: Leaderboard) -> str:
    scores = board.scores()
    columns = [(system, split) for split in board.splits for system in (board.best, BASELINE)]
    gap = "&emsp;"  # the UI's tables have no padding
    header = ["metric", *(f"{system} ({split}){gap}" for system, split in columns), "measures"]
    rows = [header, ["---"] * len(header)]
    for metric, meaning in board.metrics.items():
        figures = [f"{scores[system][split][metric]:z.4f}" for system, split in columns]
        rows.append([metric + gap, *figures, str(meaning)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _limits(board: Leaderboard, task: Task) -> Iterator[str]:
    if not board.beats_baseline:
        yield "It does not beat the baseline in validation."
    if task.data.synthetic:
        yield "The data is synthetic: this model is of no use on real texts."
    yield "Cross-validation (cv) also chose the settings, so its scores are optimistic."
    yield (
        "Scores and shares hold for texts like the training rows. Check a new source, language "
        "or period with `sentiquant evaluate`."
    )


def _code(text: str) -> str:
    """A code span, in which a user's labels and file names can't become links or images."""
    return "`" + re.sub(r"[`\s]", " ", text) + "`"
