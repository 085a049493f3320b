"""The audit sheet: a file's rows between an id and a label.

The id alone says which row of which file a label is for, so nothing that a spreadsheet does to the
other cells matters. Users keep these sheets, so its spelling is a stored format.
"""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.data.keys import hashed
from sentiquant.data.rows import fold_case, is_blank
from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.places import Place
from sentiquant.files.reading import read_chunks
from sentiquant.scales import Scale

ID, LABEL = "audit_id", "label"
_ID = (
    r"^a-(?P<file_mark>[0-9a-f]{8})-(?P<text_mark>[0-9a-f]{12})-(?P<cells_mark>[0-9a-f]{8})"
    r"-(?P<position>\d{1,15})-(?P<drawn>[1-9]\d{0,14})of(?P<among>[1-9]\d{0,14})"
    r"(?:-g(?P<group>\d{1,15}))?$"  # format 1 doesn't number the groups
)
# A spreadsheet may save texts in its own encoding. Ids are ASCII, and a garbled label is refused.
_read = partial(read_chunks, columns=[ID, LABEL], errors="replace")


@dataclass
class Census:
    """Counts a file's texts, and hashes them in a way that ignores their order."""

    rows: int = 0
    total: int = 0

    def add(self, texts: pd.Series) -> pd.DataFrame:
        """Each text's `position` in the file, and its `hash`."""
        hashes = hashed(fold_case(texts))
        positions = range(self.rows, self.rows + len(texts))
        self.rows += len(texts)
        self.total += int(hashes.sum())
        return pd.DataFrame({"position": positions, "hash": hashes})

    @property
    def file_mark(self) -> str:
        return f"{self.total % 2**32:08x}"


def text_marks(counted: pd.DataFrame) -> np.ndarray:
    """The part of each text's hash that an id holds."""
    return counted["hash"].to_numpy() >> np.uint64(16)


def row_marks(table: pd.DataFrame, counted: pd.DataFrame) -> pd.DataFrame:
    """What finds these rows again: their `position`, and hashes of the text and of all cells."""
    columns = [fold_case(as_text(cells)) for _, cells in table.items()]
    # Sorted, so that the order of the columns doesn't matter.
    joined = ["\x1f".join(sorted(row)) for row in zip(*columns, strict=True)]
    marks = {
        "text_mark": [f"{mark:012x}" for mark in text_marks(counted)],
        "cells_mark": [f"{digest >> 32:08x}" for digest in hashed(pd.Series(joined))],
    }
    return pd.DataFrame(marks, dtype="str").assign(position=counted["position"].to_numpy())


def write_ids(census: Census, marks: pd.DataFrame) -> list[str]:
    """`marks` also numbers each row's `group`, of which some were `drawn`, `among` so many."""
    return [
        f"a-{census.file_mark}-{row.text_mark}-{row.cells_mark}"
        f"-{row.position}-{row.drawn}of{row.among}-g{row.group}"
        for row in marks.itertuples()
    ]


def read_labels(sheet: pd.DataFrame, scale: Scale, where: str) -> pd.DataFrame:
    """The labelled rows' marks, `y`, and `weight`: how many of the file's rows each stands for.

    The index holds the row numbers.
    """
    picked = pick_columns(sheet, {"id": ID, "label": LABEL})
    labelled = ~is_blank(picked[LABEL])
    if not labelled.any():
        raise InputError(f"{where}: no row has a label yet. Fill in the column `{LABEL}`.")
    marks = picked["id"].str.strip().str.lower().str.extract(_ID)
    valid = marks["file_mark"].notna()
    if (bad := (labelled & ~valid).to_numpy()).any():
        raise InputError(
            f"{where}, row {picked.index[bad][0]}: its `{ID}` is not one that `audit` wrote. "
            "Restore it, or delete the row: only rows drawn at random can audit."
        )
    drawn = marks[valid].astype({"position": int, "drawn": int, "among": int})
    marks = _with_strata(drawn)[labelled[valid].to_numpy()]
    marks = marks.assign(y=scale.parse(picked[LABEL][labelled], where))
    marks = marks.drop_duplicates(["file_mark", "position", "y"])
    if (twice := marks.duplicated(["file_mark", "position"]).to_numpy()).any():
        raise InputError(
            f"{where}, row {marks.index[twice][0]}: an earlier row has the same `{ID}` and another "
            "label. Keep one of them."
        )
    labels_in_stratum = marks.groupby("stratum")["y"].transform("size")
    return marks.assign(weight=marks["stratum_rows"] / labels_in_stratum)


def _with_strata(drawn: pd.DataFrame) -> pd.DataFrame:
    """With the `stratum` whose labels share a weight, and the file's `stratum_rows`.

    A stratum is a group. Where ids don't number the groups, it is all those of one size, and the
    sheet's rows show how many they are.
    """
    numbered = drawn["group"].notna()
    stratum = drawn["group"].fillna("") + " of " + drawn["among"].astype(str)
    first_copy = ~drawn.duplicated(["file_mark", "position"])
    groups = (first_copy / drawn["drawn"]).groupby(stratum.to_numpy()).transform("sum")
    return drawn.assign(stratum=stratum, stratum_rows=drawn["among"] * groups.mask(numbered, 1))


def label_column(path: Path | Place, encoding: str) -> str | None:
    """The column with the labels, if this file is an audit sheet."""
    try:
        with closing(_read(path, encoding=encoding, chunk_rows=1)) as chunks:
            next(chunks)
    except InputError:  # whatever else is wrong with it, reading it in full will say
        return None
    return LABEL


def read_sheet(path: Path | Place) -> pd.DataFrame:
    return pd.concat(_read(path))


def has_labels(path: Place) -> bool:
    if not label_column(path, "utf-8"):
        return False
    return not is_blank(pick_columns(read_sheet(path), {LABEL: LABEL})[LABEL]).all()
