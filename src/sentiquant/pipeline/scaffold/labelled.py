"""A user's labelled file, as a workspace stores it."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from sentiquant.analysis.audit.sheet import cant_tell_codes
from sentiquant.analysis.scorers.answer_column import is_from_predict
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.console import first_few
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import parse_labels, pick_columns, unusable
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.files.places import Place
from sentiquant.files.reading import read_table
from sentiquant.pipeline.workspace.coded_themes import LabelledThemes
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling

FEWEST_TEXTS = 10
_ROWS_TO_LEARN_A_LABEL = 10
_REASONS = {"blank_text": "blank text or non-answer", "no_label": "no label"}


@dataclass(frozen=True)
class LabelledFile:
    path: Place
    table: pd.DataFrame  # the usable rows, with all their columns, as text
    columns: dict[str, str]  # the table's column for each role
    set_aside: list[str]
    as_read: pd.DataFrame  # every row, as one with no label may still count for the themes
    placeholders: Placeholders

    @classmethod
    def read(
        cls,
        path: Place,
        columns: Mapping[str, str],
        encoding: str,
        placeholders: Placeholders,
        scale: Scale | None,
    ) -> "LabelledFile":
        as_read = table = read_table(path, list(columns.values()), encoding=encoding)
        if theme_columns(table.columns):  # it is filled in as a sheet is
            placeholders = placeholders.with_missing(cant_tell_codes(scale))
        found = {role: find_column(table.columns, name) for role, name in columns.items()}
        if found["label"] in (column for role, column in found.items() if role != "label"):
            raise InputError(
                f"{path}: {found['label']!r} is the label, so it can have no other use."
            )
        if is_from_predict(found["label"], table.columns):
            raise InputError(
                f"{path}: {found['label']!r} has a model's answers, whose mistakes would pass for "
                f"the truth. To train a student on them, run `init` with --predicted "
                f"{found['label']}. If people have checked every row, rename the column."
            )
        picked = pick_columns(table, columns)
        reasons = unusable(picked, placeholders)
        notes = [describe(which, _REASONS[why]) for why, which in reasons.items() if which.any()]
        table = table.assign(**{found["label"]: picked["label"]})
        table = table[~pd.DataFrame(reasons).any(axis="columns")]
        if table.empty:
            raise InputError(f"{path}: no row has both a text and a label.")
        return cls(path, table.apply(as_text), found, notes, as_read, placeholders)

    @property
    def picked(self) -> pd.DataFrame:
        return pick_columns(self.table, self.columns)

    def themes(self, scale: Scale) -> LabelledThemes | None:
        return LabelledThemes.of(
            self.as_read, self.columns, scale, self.placeholders, str(self.path)
        )

    def stored(self, scale: Scale, names: Mapping[str, str]) -> pd.DataFrame:
        """The table to store, with labels checked and spelt one way, and columns as in `names`."""
        y = parse_labels(self.picked["label"], scale, str(self.path))
        labels = as_text(pd.Series(scale.display(y), self.table.index))
        used = {names[role]: self.table[column] for role, column in self.columns.items()}
        # Themes are stored apart, so coding a row for more of them doesn't make it a new row.
        left_out = [*used, *self.columns.values(), *theme_columns(self.table.columns).values()]
        spellings = set(map(one_spelling, left_out))
        others = [name for name in self.table if one_spelling(name) not in spellings]
        return pd.concat(
            [pd.DataFrame(used | {names["label"]: labels}), self.table[others]], axis=1
        )


def label_counts(y: pd.Series, scale: Scale) -> list[str]:
    if not scale.ordered:
        return [f"Scale: continuous, {scale}; the labels run from {y.min():g} to {y.max():g}"]
    counts = y.value_counts().reindex(range(len(scale)), fill_value=0)
    counts.index = list(map(str, scale.labels))
    return ["Labels, from the worst to the best:", *count_lines(counts)]


def count_lines(counts: pd.Series) -> list[str]:
    width, lines = max(map(len, counts.index)), []
    for label, count in counts.items():
        warning = "  (too few to learn well)" if count < _ROWS_TO_LEARN_A_LABEL else ""
        lines.append(f"  {label:<{width}} {count:>7,}{warning}")
    return lines


def describe(rows: pd.Series, why: str) -> str:
    numbers = rows.index[rows].tolist()
    noun = "rows" if len(numbers) > 1 else "row"
    return f"Set aside {len(numbers):,}: {why} ({noun} {first_few(numbers, 5)})"
