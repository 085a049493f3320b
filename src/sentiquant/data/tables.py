"""Labelled rows from a user's own table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.data.non_answers import is_non_answer
from sentiquant.data.placeholders import USUAL, Placeholders
from sentiquant.data.rows import is_blank, make_rows
from sentiquant.data.value_labels import as_codes, as_ratings
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text, is_text
from sentiquant.files.header import find_column
from sentiquant.files.reading import read_table
from sentiquant.scales import Label, Scale
from sentiquant.scales.labels import canonical, rating, without_code


def pick_columns(table: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """The named columns as text, under the names of their roles: `text`, `label` and so on."""
    found = {role: table[find_column(table.columns, name)] for role, name in columns.items()}
    if "text" in found and not is_text(found["text"]):
        _refuse_lists(found["text"])
    if "label" in found and found["label"].dtype.kind == "O":
        labels = as_ratings([_only_label(cell) for cell in found["label"].tolist()])
        found["label"] = pd.Series(labels, table.index, dtype=object)
    if "weight" in found:
        found["weight"] = as_codes(found["weight"])
    return pd.DataFrame({role: as_text(cells) for role, cells in found.items()})


def _refuse_lists(texts: pd.Series) -> None:
    for row, cell in zip(texts.index, texts.tolist(), strict=True):
        if isinstance(cell, list | dict | np.ndarray) and len(cell):
            raise InputError(
                f"column {texts.name!r}, row {row}: this cell holds a list or an object instead of "
                "a text. Put one text in each row, or name the field that has it, as in --text "
                "review.body."
            )


def _only_label(cell: object) -> object:
    """Unwrap a list of one label, as labelling tools export. An empty list is a skipped row."""
    if isinstance(cell, list | np.ndarray) and len(cell) < 2:
        return next(iter(cell), None)
    return cell


def unusable(picked: pd.DataFrame, placeholders: Placeholders) -> dict[str, pd.Series]:
    """The rows that can't be learnt from or scored, by reason."""
    texts, labels = picked["text"], picked["label"]
    no_text = is_blank(texts) | is_non_answer(texts, placeholders.non_answers)
    no_label = is_blank(labels) | is_coded(labels, placeholders.missing)
    return {"blank_text": no_text, "no_label": no_label & ~no_text}


def usable(picked: pd.DataFrame, placeholders: Placeholders) -> tuple[np.ndarray, dict[str, int]]:
    """Whether each row can be used, and how many can't for each reason."""
    reasons = unusable(picked, placeholders)
    is_usable = ~pd.DataFrame(reasons).any(axis="columns").to_numpy()
    return is_usable, {reason: int(which.sum()) for reason, which in reasons.items()}


def is_coded(labels: pd.Series, missing: Sequence[Label]) -> pd.Series:
    """Whether each label is one of the `missing` codes."""
    codes = set(map(canonical, missing))
    distinct = labels.unique() if codes else []
    spellings = (canonical, rating, without_code)
    return labels.isin([each for each in distinct if any(s(each) in codes for s in spellings)])


def parse_labels(labels: pd.Series, scale: Scale, where: str) -> np.ndarray:
    try:
        return scale.parse(labels, where)
    except InputError as error:
        raise type(error)(
            f"{error} If it stands for no label, give it to --missing, or to `data.missing` in "
            "params.yaml."
        ) from None


def parse_rows(picked: pd.DataFrame, scale: Scale, where: str) -> pd.DataFrame:
    content = {role: picked[role].str.strip() for role in picked if role != "label"}
    return make_rows(parse_labels(picked["label"], scale, where), **content)


def labelled_rows(
    picked: pd.DataFrame, scale: Scale, where: str, placeholders: Placeholders = USUAL
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The usable rows, and how many were set aside for each reason."""
    is_usable, set_aside = usable(picked, placeholders)
    return parse_rows(picked[is_usable], scale, where), set_aside


def read_labelled(
    path: Path,
    columns: Mapping[str, str],
    scale: Scale,
    encoding: str,
    placeholders: Placeholders = USUAL,
) -> tuple[pd.DataFrame, dict[str, int]]:
    table = read_table(path, list(columns.values()), encoding=encoding)
    return labelled_rows(pick_columns(table, columns), scale, str(path), placeholders)
