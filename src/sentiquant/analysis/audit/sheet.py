"""The audit sheet: an id, a file's row, a label, and perhaps a column for each theme.

The id alone says which row a label is for, so nothing that a spreadsheet does to the other cells
matters.
"""

import shlex
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import (
    Design,
    TextCount,
    as_numbers,
    parse_scale,
    read_ids,
    text_marks,
)
from sentiquant.analysis.audit.lottery import rows_spoken_for
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import is_coded, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.files.places import Place
from sentiquant.files.reading import read_chunks
from sentiquant.scales import Scale, is_same_scale, make_scale
from sentiquant.scales.labels import rating

ID, LABEL = "audit_id", "label"
CANT_TELL = "can't tell"
_CANT_TELL_SPELLINGS = (CANT_TELL, "can’t tell", "can�t tell", "cant tell", "cannot tell")
# A spreadsheet may save texts in its own encoding. Ids are ASCII, and a garbled label is refused.
_read = partial(read_chunks, columns=[ID, LABEL], errors="replace")


class Sheet(NamedTuple):
    table: pd.DataFrame
    name: str  # what an error calls it
    path: Path | None = None  # if its options may lie beside it

    @classmethod
    def read(cls, path: Path | Place, encoding: str = "utf-8") -> "Sheet":
        return cls(pd.concat(_read(path, encoding=encoding)), str(path), Place.of(path).local)

    @property
    def ids(self) -> pd.Series:
        return pick_columns(self.table, {"id": ID})["id"]

    @property
    def labels(self) -> pd.Series:
        return pick_columns(self.table, {LABEL: LABEL})[LABEL]

    @property
    def theme_columns(self) -> dict[str, str]:
        """Its columns `theme: NAME`, by the theme's name."""
        return theme_columns(self.table.columns)

    def marks(self, scale: Scale | None = None) -> pd.DataFrame:
        """Each drawn row's id in parts, its `sheet` and `row`, and whether it is `filled` in.

        Given a scale, `y` is its label, or NaN for "can't tell".
        """
        labels = self.labels
        filled = ~is_blank(labels).to_numpy()
        marks = read_ids(self.ids.reset_index(drop=True))
        filled_without_id = np.delete(filled, marks.index)
        if filled_without_id.any():
            row = np.delete(labels.index, marks.index)[filled_without_id][0]
            raise InputError(
                f"{self.name}, row {row}: its `{ID}` is not one that `audit` wrote. "
                "Restore it, or delete the row: only rows drawn at random can audit."
            )
        if marks.empty:
            raise InputError(f"{self.name}: no row has an `{ID}` that `audit` wrote.")
        y = np.full(len(labels), np.nan)
        if scale:
            self.check_scale(scale)
            y = parse_audit_labels(labels, scale, self.name)
        about = pd.DataFrame({"sheet": self.name, "row": labels.index, "filled": filled, "y": y})
        return marks.join(about)

    @property
    def scale(self) -> Scale | None:
        """The scale that it was drawn or labelled for, unless its labels are plainly on another."""
        from sentiquant.analysis.audit.options import recall  # slow to import

        cells = self.labels
        filled = cells[~is_blank(cells)]
        labels = filled[~is_coded(filled, _CANT_TELL_SPELLINGS)]
        on_record = list(map(parse_scale, read_ids(self.ids)["scale"].dropna().unique()))
        if self.path and len(labels) and (noted := recall(self.ids, self.path).get("labels")):
            on_record.append(make_scale(noted))
        return next((s for s in on_record if 2 * s.read(labels).count() >= len(labels)), None)

    def codes_on(self, scale: Scale) -> list[str]:
        """The sheet's codes for no label, for use as labelled data on this scale."""
        self.check_scale(scale)
        return cant_tell_codes(scale)

    def check_scale(self, scale: Scale) -> None:
        """Refuse another scale than its own, on which a 3 out of 3 might pass for 3 out of 5."""
        if (own := self.scale) and not _means_the_same(own, scale):
            raise InputError(
                f"{self.name}: its labels are on the scale {own}, and can't be read on {scale}. "
                f"Pass {shlex.quote(f'--scale={own.option}')}, unless the model was trained on "
                "the other. Or draw a sheet for the other scale, and label that."
            )

    def column(self, name: str | None) -> str | None:
        """The sheet's own spelling of this name, if it has such a column."""
        with suppress(InputError):
            return find_column(self.table.columns, name) if name else None
        return None

    def text_column(self) -> str | None:
        """The column that holds most of the texts that the ids name."""
        marks = read_ids(self.ids.reset_index(drop=True))
        named = as_numbers(marks["text_mark"])
        found = {
            str(name): int((text_marks(TextCount().add(as_text(cells))) == named).sum())
            for name, cells in self.table.iloc[marks.index].items()
        }
        return max(found, key=found.__getitem__) if any(found.values()) else None


class Draw(NamedTuple):
    """The rows of one draw, whichever sheets hold them."""

    name: str
    file_mark: str
    design: Design
    rows: pd.DataFrame  # their marks, their `stratum`, and how many rows a label's `weight` is
    corrected: int = 0  # how many labels of a smaller sheet a larger one has changed


def read_draws(sheets: Sequence[Sheet], scale: Scale | None = None) -> list[Draw]:
    marks = pd.concat([sheet.marks(scale) for sheet in sheets], ignore_index=True)
    # Only their sheets can tell apart the draws of an older format.
    draw = marks["design"].where(marks["design"] != "", marks["sheet"])
    return [_draw(rows) for _, rows in marks.groupby([marks["file_mark"], draw], sort=False)]


def read_sheets(given: Sequence[Sheet | pd.DataFrame | str | Path] | None) -> list[Sheet]:
    """The sheets of a request, which may be files or DataFrames."""
    sheets = []
    for number, each in enumerate(given or [], 1):
        if isinstance(each, pd.DataFrame):
            each = each if each.index.is_unique else each.reset_index(drop=True)
            each = Sheet(each, "the audit" if len(given or []) == 1 else f"sheet {number}")
        sheets.append(each if isinstance(each, Sheet) else Sheet.read(Path(each)))
    return sheets


def one_for_each_position(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each position, in order. A label beats "can't tell", which beats nothing."""
    labelled = rows.dropna(subset="y").drop_duplicates(["position", "y"])
    if (twice := labelled.duplicated("position")).any():
        later = labelled[twice].iloc[0]
        earlier = labelled[labelled["position"] == later["position"]].iloc[0]
        raise InputError(
            f"{later['sheet']}, row {later['row']}: an earlier row ({earlier['row']} of "
            f"{earlier['sheet']}) is for the same text and has another label. Keep one of them."
        )
    ranked = rows.sort_values(["position", "y", "filled"], ascending=[True, True, False])
    return ranked.drop_duplicates("position")


def parse_audit_labels(labels: pd.Series, scale: Scale, where: str) -> np.ndarray:
    """NaN for an empty cell, and for "can't tell"."""
    decided = ~(is_blank(labels) | is_coded(labels, cant_tell_codes(scale))).to_numpy()
    y = np.full(len(labels), np.nan)
    y[decided] = scale.parse(labels[decided], where)
    return y


def as_on_the_scale(cells: pd.Series, scale: Scale, where: str) -> pd.Series:
    """The filled cells, each as the scale's own label or number, or as "can't tell"."""
    filled = cells[~is_blank(cells)]

    def label(y: float) -> object:
        if np.isnan(y):
            return CANT_TELL
        return scale.labels[int(y)] if scale.ordered else float(y)

    labels = list(map(label, parse_audit_labels(filled, scale, where)))
    return pd.Series(labels, filled.index, dtype=object)


def cant_tell_codes(scale: Scale | None) -> list[str]:
    """The spellings of "can't tell", unless the scale has such a label of its own."""
    spellings = pd.Series(_CANT_TELL_SPELLINGS)
    return [] if scale and scale.read(spellings).notna().any() else spellings.tolist()


def choices(scale: Scale) -> list[object]:
    """What a label's cell may hold."""
    return [*scale.labels, *cant_tell_codes(scale)[:1]]


def sheet_in(source: pd.DataFrame | Path | Place, encoding: str = "utf-8") -> Sheet | None:
    """This frame or file as an audit sheet, or None if it isn't one."""
    if isinstance(source, pd.DataFrame):
        sheet = Sheet(source, "the sheet")
        return sheet if sheet.column(ID) and sheet.column(LABEL) else None
    try:
        with closing(_read(source, encoding=encoding, chunk_rows=1)) as chunks:
            next(chunks)
    except InputError:  # whatever else is wrong with it, reading it in full will say
        return None
    return Sheet.read(source, encoding)


def _means_the_same(first: Scale, second: Scale) -> bool:
    """Whether labels mean the same on both, as on 1,2,3,4,5 and on the range 1..5."""

    def ends(scale: Scale) -> list[float | None]:
        if scale.ordered:
            return [rating(scale.labels[0]), rating(scale.labels[-1])]
        return [scale.low, scale.high]

    if first.ordered == second.ordered:
        return is_same_scale(first, second)
    return ends(first) == ends(second)


def _draw(marks: pd.DataFrame) -> Draw:
    """Weigh a draw's rows. A stratum is a group.

    Ids of format 1 don't number the groups, so there a stratum is all the groups of one size.
    """
    first = marks.iloc[0]
    latest, corrected = _as_the_largest_sheet_has_them(marks)
    rows = one_for_each_position(latest)
    # A longer sheet may know more of a group's rows as copies, and so be drawn among fewer.
    fewest = rows["among"].groupby(rows["group"]).transform("min")
    rows = rows.assign(among=fewest.fillna(rows["among"]).astype(int))
    stratum = rows["group"].fillna("") + " of " + rows["among"].astype(str)
    groups = (1 / rows["drawn"]).groupby(stratum).transform("sum").mask(rows["group"].notna(), 1)
    stratum_rows = rows["among"] * groups
    weight = stratum_rows / rows["filled"].groupby(stratum).transform("sum").clip(lower=1)
    filled = rows[rows["filled"]]
    for _, own in filled[stratum[filled.index].isin(stratum[rows["size"].notna()])].groupby(
        stratum
    ):
        size = own["size"].fillna(1)
        with_copies = own["with_copies"].fillna(size)
        weight[own.index] = rows_spoken_for(size, with_copies, own["among"].iloc[0])
    if first["design"]:
        design = Design.parse(first["design"])
    else:  # the file had at least so many rows
        drawn_from = round(stratum_rows.groupby(stratum).first().sum())
        design = Design(file_rows=max(drawn_from, rows["position"].max() + 1))
    rows = rows.assign(
        stratum=stratum,
        weight=weight,
        has_copies=rows["with_copies"].notna(),
        other_copies=(rows["with_copies"] / rows["size"].fillna(1) - 1).fillna(0),
    )
    return Draw(first["sheet"], first["file_mark"], design, rows, corrected)


def _as_the_largest_sheet_has_them(marks: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """A draw's rows without those that a larger sheet labels too, and how many of them differ.

    A larger sheet takes over a smaller one's labels, so where they differ it holds a correction.
    """
    # By the ids and not by the sheets' lengths, as a sheet may be given in parts.
    fewer_drawn = marks.groupby("group")["drawn"].transform("max") - marks["drawn"]
    shortfall = fewer_drawn.fillna(0).groupby(marks["sheet"]).transform("max")
    labelled = marks.assign(shortfall=shortfall).dropna(subset="y").sort_values("shortfall")
    largest = labelled.groupby("position")[["shortfall", "y"]].transform("first")
    is_outdated = labelled["shortfall"] > largest["shortfall"]
    differing = labelled["position"][is_outdated & (labelled["y"] != largest["y"])]
    return marks.drop(index=labelled.index[is_outdated]), differing.nunique()
