"""Themes that were coded elsewhere, and stand in a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scorers.answer_column import answer_cells, can_be_labels
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.analysis.themes.frame import OTHER, Themes, unquoted
from sentiquant.console import first_few
from sentiquant.data.themes import theme_names
from sentiquant.errors import InputError
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling

_YES = {"1", "1.0", "x", "y", "yes", "true", "✓", "✔"}
_NO = {"0", "0.0", "n", "no", "false", "not mentioned"}
_MOST_CELLS, _NAMES_SHOWN = 20_000, 3


class SeenCells(NamedTuple):
    cells: pd.DataFrame  # each distinct `column` and `cell`, indexed by its first row
    beyond_the_audit: bool  # whether any is filled in a row that the audit's column leaves empty


@dataclass(frozen=True)
class ThemeCells(Collector[SeenCells]):
    columns: Sequence[str]
    audit_column: str | None

    reads_rows = False

    @property
    def own_columns(self) -> Sequence[str]:
        return [*self.columns, *filter(None, [self.audit_column])]

    def collect(self, chunk: RawChunk) -> SeenCells:
        table = chunk.table
        cells = pd.DataFrame({name: answer_cells(table, name) for name in self.columns})
        is_audited = answer_cells(table, self.audit_column) != "" if self.audit_column else False
        beyond = ((cells != "").any(axis="columns") & ~np.asarray(is_audited)).any()
        listed = cells.melt(var_name="column", value_name="cell", ignore_index=False)
        return SeenCells(listed.drop_duplicates(), bool(beyond))

    def add(self, earlier: SeenCells, later: SeenCells) -> SeenCells:
        cells = pd.concat([earlier.cells, later.cells]).drop_duplicates()
        if len(cells) > _MOST_CELLS * len(self.columns):
            raise InputError("--theme-column: its cells are too many to be themes. Name another.")
        return SeenCells(cells, earlier.beyond_the_audit or later.beyond_the_audit)


class Coded(NamedTuple):
    """Shaped (rows, themes)."""

    mentioned: np.ndarray
    y: np.ndarray  # the label toward the theme, or NaN if the cell has none

    @classmethod
    def empty(cls, rows: int, themes: int) -> Self:
        return cls(np.zeros((rows, themes), dtype=bool), np.full((rows, themes), np.nan))


@dataclass(frozen=True)
class CodedThemes:
    """A column is one theme's, with labels or with marks. Or its cells list their rows' themes."""

    themes: Themes
    meanings: pd.DataFrame  # for each `column` and `cell`, a line for each `theme`, with its `y`

    @classmethod
    def of(cls, seen: pd.DataFrame, scale: Scale, table_name: str) -> Self:
        columns = list(seen["column"].unique())
        cells = seen[can_be_labels(seen["cell"], (), scale)]
        if has_marks := _are_marks(cells["cell"], scale, has_blanks=len(cells) < len(seen)):
            cells = cells[cells["cell"].str.lower().isin(_YES)]
        named = {column: name for name, column in theme_columns(columns).items()}

        lines, names = [], []
        for column in columns:
            own, name = cells[cells["column"] == column], named.get(column, column.strip())
            if has_marks or column in named or 2 * scale.read(own["cell"]).count() >= len(own):
                where = f"{table_name}, column {column!r}"
                lines.append(
                    _of_one_theme(own, None if has_marks else scale, where).assign(name=name)
                )
                names.append(name)
            else:
                lines.append(_of_a_list(own))
                names += sorted(lines[-1]["name"])
        kept = [name for name in theme_names(names) if one_spelling(name) != OTHER]
        meanings = pd.concat(lines)
        theme = pd.Index(map(one_spelling, kept)).get_indexer(meanings["name"].map(one_spelling))
        meanings = meanings.assign(theme=theme)[theme >= 0]
        if meanings.empty:
            raise InputError(f"{table_name}: no row has a theme in {_listed(columns)}.")

        holds = "labels" if meanings["y"].notna().any() else "no labels"
        origin = f"The themes are taken from {_listed(columns)}, with {holds} toward them."
        return cls(Themes(dict.fromkeys(kept, ()), origin), meanings)

    @property
    def has_labels(self) -> bool:
        return bool(self.meanings["y"].notna().any())

    def read(self, cells: pd.DataFrame) -> Coded:
        coded = Coded.empty(len(cells), len(self.themes))
        for column, meanings in self.meanings.groupby("column"):
            rows = pd.DataFrame({"cell": cells[column].array, "row": range(len(cells))})
            found = rows.merge(meanings, on="cell")
            coded.mentioned[found["row"], found["theme"]] = True
            coded.y[found["row"], found["theme"]] = found["y"]
        return coded


def _are_marks(cells: pd.Series, scale: Scale, *, has_blanks: bool) -> bool:
    """Whether they only say yes or no. Beside empty cells, a 0 that is on the scale is a label."""
    lowered = cells.str.lower()
    may_be_labels = has_blanks and lowered.isin(_NO).any() and scale.read(cells).notna().all()
    return bool(lowered.isin(_YES | _NO).all() and not may_be_labels)


def _of_one_theme(cells: pd.DataFrame, scale: Scale | None, where: str) -> pd.DataFrame:
    if not scale:
        return cells.assign(y=np.nan)
    says_no = cells["cell"].str.lower().isin(_NO) & scale.read(cells["cell"]).isna()
    return cells[~says_no].assign(y=scale.parse(cells["cell"][~says_no], where).astype(float))


def _of_a_list(cells: pd.DataFrame) -> pd.DataFrame:
    """Commas part the names only if nothing else does, as a name may have one."""
    separator = r"[;|\n]" if cells["cell"].str.contains(r"[;|\n]").any() else ","
    names = cells["cell"].str.strip("[]").str.split(separator, regex=True)
    lines = cells.assign(name=names, y=np.nan).explode("name")
    lines["name"] = lines["name"].map(unquoted)
    return lines[lines["name"] != ""]


def _listed(columns: Sequence[str]) -> str:
    noun = "column" if len(columns) == 1 else "columns"
    return f"the {noun} {first_few(list(map(repr, columns)), _NAMES_SHOWN)}"
