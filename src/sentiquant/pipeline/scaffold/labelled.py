"""A user's labelled file, as a workspace stores it."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from sentiquant.console import first_few
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import parse_labels, pick_columns, unusable
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.places import Place
from sentiquant.files.reading import find_column, read_table
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling

_ROWS_TO_LEARN_A_LABEL = 10
_REASONS = {"blank_text": "blank text or non-answer", "no_label": "no label"}


@dataclass(frozen=True)
class LabelledFile:
    path: Place
    table: pd.DataFrame  # the usable rows, with all their columns, as text
    columns: dict[str, str]  # the table's column for each role
    set_aside: list[str]

    @classmethod
    def read(
        cls, path: Place, columns: Mapping[str, str], encoding: str, placeholders: Placeholders
    ) -> "LabelledFile":
        table = read_table(path, list(columns.values()), encoding=encoding)
        found = {role: find_column(table.columns, name) for role, name in columns.items()}
        if found["label"] in (column for role, column in found.items() if role != "label"):
            raise InputError(
                f"{path}: {found['label']!r} is the label, so it can have no other use."
            )
        picked = pick_columns(table, columns)
        reasons = unusable(picked, placeholders)
        notes = [describe(which, _REASONS[why]) for why, which in reasons.items() if which.any()]
        table = table.assign(**{found["label"]: picked["label"]})
        table = table[~pd.DataFrame(reasons).any(axis="columns")]
        if table.empty:
            raise InputError(f"{path}: no row has both a text and a label.")
        return cls(path, table.apply(as_text), found, notes)

    @property
    def picked(self) -> pd.DataFrame:
        return pick_columns(self.table, self.columns)

    def stored(self, scale: Scale, names: Mapping[str, str]) -> pd.DataFrame:
        """The table to store, with labels checked and spelt one way, and columns as in `names`."""
        y = parse_labels(self.picked["label"], scale, str(self.path))
        labels = as_text(pd.Series(scale.display(y), self.table.index))
        used = {names[role]: self.table[column] for role, column in self.columns.items()}
        clashing = {one_spelling(name) for name in [*used, *self.columns.values()]}
        others = [name for name in self.table if one_spelling(name) not in clashing]
        return pd.concat(
            [pd.DataFrame(used | {names["label"]: labels}), self.table[others]], axis=1
        )


def label_counts(y: pd.Series, scale: Scale) -> list[str]:
    if not scale.ordered:
        return [f"Scale: continuous, {scale}; the labels run from {y.min():g} to {y.max():g}"]
    counts = y.value_counts().reindex(range(len(scale)), fill_value=0)
    width = max(len(str(label)) for label in scale.labels)
    lines = ["Labels, from the worst to the best:"]
    for label, count in zip(scale.labels, counts, strict=True):
        warning = "  (too few to learn well)" if count < _ROWS_TO_LEARN_A_LABEL else ""
        lines.append(f"  {label!s:<{width}} {count:>7,}{warning}")
    return lines


def describe(rows: pd.Series, why: str) -> str:
    numbers = rows.index[rows].tolist()
    noun = "rows" if len(numbers) > 1 else "row"
    return f"Set aside {len(numbers):,}: {why} ({noun} {first_few(numbers, 5)})"
