"""A version's model card, in the Markdown that the MLflow UI shows as its description."""

import json
import re
from collections.abc import Iterator

from sentiquant.metrics.leaderboard import BASELINE, Leaderboard
from sentiquant.pipeline.tracking.records import Records
from sentiquant.pipeline.tracking.training_data import TrainingData
from sentiquant.pipeline.tracking.versions import Version
from sentiquant.pipeline.workspace.folder import UNSCORED
from sentiquant.pipeline.workspace.labellers import Labellers
from sentiquant.pipeline.workspace.schema import Task
from sentiquant.predictor import Predictor


def model_card(board: Leaderboard, task: Task, records: Records, version: Version) -> str:
    best, reference = board.best, f"{version.name}/{version.number}"
    listed = ", ".join(f"{key}={value}" for key, value in records.settings(best).items())
    labellers, data = records.labellers, records.data(best)
    parts = [f"**{best}**, for {board.name}. It {board.why_best}."]
    if labellers:
        teacher = _code(records.teacher["name"])
        parts.append(f"**A student of** {teacher}. {labellers.meaning_of_scores}")
    parts += [
        _scores_table(board, labellers),
        f"**Data:** {_sources(task, data, labellers)}, hash `{data.hash}`, commit "
        f"`{version.facts['commit'][:12]}`.",
        f"**Scale:** {_code(str(task.scale))}",
        f"**Settings:** {_code(listed)}",
    ]
    if hub_models := records.hub_models(best):
        parts.append(f"**Pretrained models:** {', '.join(map(_code, hub_models))}")
    learnt_from = Predictor.load(records.saved(best)).model.teacher
    parts += [
        "**Limits**",
        "\n".join(f"- {limit}" for limit in _limits(board, task, learnt_from)),
        "**Use it**, in the workspace's folder or with `MLFLOW_TRACKING_URI` set:",
        _snippet(reference, task),
    ]
    return "\n\n".join(parts)


def _sources(task: Task, data: TrainingData, labellers: Labellers | None) -> str:
    """Each prepared file's rows, in words."""
    (own, count), *others = data.counts.items()
    sources = [f"{count:,} rows from {_code(', '.join(task.data.train))}"]
    if labellers:
        sources = [labellers.counts]
    for file, count in others:
        if file.parent != own.parent:
            lender = _code(file.parents[1].name)
            sources.append(f"{count:,} rows of the task {lender}, through a borrowed model")
        elif file.stem != UNSCORED:
            extra = task.data.extra[file.stem.removeprefix("extra-")]
            paths = [extra.table] if extra.table else extra.lines.values()
            sources.append(f"{count:,} extra rows from {_code(', '.join(paths))}")
    return ", and ".join(sources)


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


def _scores_table(board: Leaderboard, labellers: Labellers | None) -> str:
    is_agreement = labellers and labellers.teacher_validates
    scores = board.scores()
    columns = [(system, split) for split in board.splits for system in (board.best, BASELINE)]
    gap = "&emsp;"  # the UI's tables have no padding
    shown = {"cv": "cv: agreement with the teacher"} if is_agreement else {}
    titles = [f"{system} ({shown.get(split, split)}){gap}" for system, split in columns]
    header = ["metric", *titles, "measures"]
    # With test rows, the last column also describes scores by people's labels.
    in_words = labellers.reworded if labellers and "test" not in board.splits else str
    rows = [header, ["---"] * len(header)]
    for metric, meaning in board.metrics.items():
        figures = [f"{scores[system][split][metric]:z.4f}" for system, split in columns]
        rows.append([metric + gap, *figures, in_words(meaning)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _limits(board: Leaderboard, task: Task, teacher: str | None) -> Iterator[str]:
    if teacher:
        yield (
            f"It learnt from the labels of {_code(teacher)}, and so from its mistakes too. Its "
            "shares are uncorrected until people have labelled a sheet from `sentiquant audit`."
        )
    if not board.beats_baseline:
        yield "It does not beat the baseline in validation."
    if task.data.synthetic:
        yield "The data is synthetic: this model is of no use on real texts."
    yield "Cross-validation (cv) also chose the settings, so its scores are optimistic."
    yield (
        f"Scores {'' if teacher else 'and shares '}hold for texts like the training rows. Check a "
        "new source, language or period with `sentiquant evaluate`."
    )


def _code(text: str) -> str:
    """A code span, in which a user's labels and file names can't become links or images."""
    return "`" + re.sub(r"[`\s]", " ", text) + "`"
