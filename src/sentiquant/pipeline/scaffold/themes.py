"""The tasks that `init` adds for a file's themes, and what it and `add` say about those."""

from pathlib import Path
from typing import NamedTuple

from sentiquant.data.rows import one_spelling_each
from sentiquant.data.themes import MENTIONS, SENTIMENT
from sentiquant.files.writing import write_table
from sentiquant.pipeline.scaffold.labelled import FEWEST_TEXTS, count_lines
from sentiquant.pipeline.workspace.coded_themes import LabelledThemes

NO_MENTIONS = "The themes are left out, because no labelled row mentions any of them."


class ThemeTasks(NamedTuple):
    files: dict[str, dict[str, str]]  # by part, then by split; empty if no themes can be learnt
    lines: list[str]


def write_theme_data(
    train: LabelledThemes | None, test: LabelledThemes | None, workspace: Path
) -> ThemeTasks:
    if not train:
        return ThemeTasks({}, [])
    if why := _why_unlearnable(train):
        return ThemeTasks({}, [why])
    files: dict[str, dict[str, str]] = {MENTIONS: {}, SENTIMENT: {}}
    for split, themes in {"train": train, "test": test}.items():
        if themes and themes.mentioned.any(axis=None):
            for part, table in themes.tables.items():
                if len(table):
                    files[part][split] = f"data/{part}-{split}.jsonl"
                    write_table([table], workspace / files[part][split])
    return ThemeTasks(files, mention_counts(train))


def mention_counts(themes: LabelledThemes) -> list[str]:
    counts = themes.mentioned.sum()
    lines = [f"Themes, and how many of {len(themes.texts):,} rows mention each:"]
    lines += count_lines(counts)
    if never := counts.index[counts == 0].tolist():
        lines.append(f"No row mentions {', '.join(never)}. A model finds only what it has seen.")
    return lines


def _why_unlearnable(themes: LabelledThemes) -> str | None:
    if not themes.mentioned.any(axis=None):
        return NO_MENTIONS
    if themes.mentioned.all(axis=None):
        return (
            "The themes are left out, because every row mentions all of them. Leave a cell empty "
            "if its theme isn't mentioned."
        )
    sentiment = themes.tables[SENTIMENT]
    texts = one_spelling_each(sentiment["text"])
    if texts.nunique() >= FEWEST_TEXTS and sentiment["label"].nunique() > 1:
        return None
    return (
        f"The themes are left out. To learn them takes {FEWEST_TEXTS} different texts with a "
        f"theme, and two different labels toward themes, at the very least. This file has "
        f"{texts.nunique():,} and {sentiment['label'].nunique()}. Label more rows."
    )
