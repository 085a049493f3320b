"""Labelled rows from a user's own table."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from sentiquant.data.rows import is_blank, make_rows
from sentiquant.files.cells import as_text
from sentiquant.files.reading import find_column, read_table
from sentiquant.scales import Scale


def pick_columns(table: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """The named columns as text, under the names of their roles: `text`, `label` and so on."""
    found = {role: table[find_column(table.columns, name)] for role, name in columns.items()}
    return pd.DataFrame({role: as_text(cells) for role, cells in found.items()})


def unusable(picked: pd.DataFrame) -> dict[str, pd.Series]:
    """The rows that can't be learnt from or scored, by reason."""
    no_text = is_blank(picked["text"])
    return {"blank_text": no_text, "no_label": is_blank(picked["label"]) & ~no_text}


def labelled_rows(
    picked: pd.DataFrame, scale: Scale, where: str
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The usable rows, and how many were set aside for each reason."""
    reasons = unusable(picked)
    kept = picked[~pd.DataFrame(reasons).any(axis="columns")]
    content = {role: kept[role].str.strip() for role in kept if role != "label"}
    rows = make_rows(scale.parse(kept["label"], where), **content)
    return rows, {reason: int(which.sum()) for reason, which in reasons.items()}


def read_labelled(
    path: Path, columns: Mapping[str, str], scale: Scale, encoding: str
) -> tuple[pd.DataFrame, dict[str, int]]:
    table = read_table(path, list(columns.values()), encoding=encoding)
    return labelled_rows(pick_columns(table, columns), scale, str(path))
