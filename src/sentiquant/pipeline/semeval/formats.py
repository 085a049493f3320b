"""The official files of SemEval-2016 Task 4 and SemEval-2017 Task 5: gold data and submissions."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.data.rows import make_rows
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.files.reading import read_table
from sentiquant.scales import OrderedScale, Scale

SCORE = "sentiment score"


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return path.read_text(encoding)
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"{path}, line {line}: this is not {error.encoding} text. Save the file as UTF-8."
        ) from error


def read_fields(path: Path, names: Sequence[str], *, spare: int = 0) -> pd.DataFrame:
    """Tab-separated lines with no header and no quoting, indexed by line number."""
    fields = {}
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        found = [field.strip() for field in line.rstrip().split("\t")]
        if not len(names) <= len(found) <= len(names) + spare:
            raise InputError(
                f"{path}, row {number}: expected {len(names)} tab-separated fields "
                f"({', '.join(names)}) and found {len(found)}. Check that the file suits the task."
            )
        fields[number] = found[: len(names)]
    if not fields:
        raise InputError(f"{path} has no rows.")
    return pd.DataFrame.from_dict(fields, orient="index", columns=names, dtype="str")


def has_topics(path: Path) -> bool:
    tabs = [line.strip().count("\t") for line in read_text(path).split("\n") if line.strip()]
    return 2 * sum(count >= 3 for count in tabs) > len(tabs)


def read_tweets(path: Path, scale: Scale) -> pd.DataFrame:
    """Subtask A has `id, label, text`; the others have `id, topic, label, text`."""
    names = ["id", "topic", "label", "text"] if has_topics(path) else ["id", "label", "text"]
    table = read_fields(path, names, spare=1)  # a few rows end in the tweet's date
    topics = table.get("topic", [""] * len(table))
    y = scale.parse(table["label"], str(path))
    return make_rows(y, source_id=table["id"], text=table["text"], aspect=topics, group=topics)


def read_topics(path: Path) -> dict[str, str]:
    table = read_fields(path, ["id", "topic", "label", "text"], spare=1)
    return dict(zip(table["id"], table["topic"], strict=True))


def read_records(path: Path, names: Sequence[str]) -> pd.DataFrame:
    """The named fields and the score of a JSON list of objects, or of a table, as text."""
    table = read_table(path, names)
    # The training file and the test file name the score differently.
    score = "sentiment" if "sentiment" in table else SCORE
    try:
        found = {name: table[find_column(table.columns, name)] for name in [*names, score]}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return pd.DataFrame(found).apply(as_text).rename(columns={score: SCORE})


def read_headlines(path: Path, scale: Scale) -> pd.DataFrame:
    table = read_records(path, ["id", "company", "title"])
    y = scale.parse(table[SCORE], str(path))
    return make_rows(
        y, source_id=table["id"].str.strip(), text=table["title"], aspect=table["company"]
    )


def write_tweet_labels(rows: pd.DataFrame, labels: np.ndarray, path: Path) -> None:
    topics = [rows["aspect"]] if (rows["aspect"] != "").any() else []
    _write_fields(zip(rows["source_id"], *topics, map(str, labels), strict=True), path)


def share_order(scale: OrderedScale) -> list[int]:
    """The ranks in a submission's order: subtask D alone puts positive first."""
    return [1, 0] if len(scale) == 2 else list(range(len(scale)))


def write_tweet_shares(
    topics: Sequence[str], shares: np.ndarray, scale: OrderedScale, path: Path
) -> None:
    lines = zip(topics, shares[:, share_order(scale)], strict=True)
    _write_fields(([topic, *(f"{share:.10f}" for share in row)] for topic, row in lines), path)


def write_headline_scores(rows: pd.DataFrame, scores: np.ndarray, path: Path) -> None:
    ids = [int(id_) if id_.isdecimal() else id_ for id_ in rows["source_id"]]
    records = [{"id": id_, SCORE: float(score)} for id_, score in zip(ids, scores, strict=True)]
    path.write_text(json.dumps(records) + "\n")


def _write_fields(lines: Iterable[Sequence[str]], path: Path) -> None:
    path.write_text("".join("\t".join(fields) + "\n" for fields in lines), encoding="utf-8")
