"""A labelled file's columns `theme: NAME`, as rows for the two tasks that learn themes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.sheet import cant_tell_codes, parse_audit_labels
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.rows import is_blank, one_spelling_each
from sentiquant.data.tables import is_coded, pick_columns, unusable
from sentiquant.data.themes import MENTION_SCALE, MENTIONS, SENTIMENT
from sentiquant.errors import InputError, OffTheScaleError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.scales import Scale

COLUMNS = {"text": "text", "aspect": "theme", "label": "label"}  # of either task's table


@dataclass(frozen=True)
class LabelledThemes:
    """Both tables have a row for each text that counts, and a column for each theme."""

    texts: pd.Series
    mentioned: pd.DataFrame
    labels: pd.DataFrame  # empty where a theme is not mentioned, and for "can't tell"

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        columns: Mapping[str, str],
        scale: Scale,
        placeholders: Placeholders,
        where: str,
    ) -> Self | None:
        """None if the table has no such columns. `columns` name its `text` and its `label`."""
        if not (themes := _theme_columns(table, columns, where)):
            return None

        def is_filled(cells: pd.Series) -> pd.Series:
            is_empty = is_blank(cells) | is_coded(cells, placeholders.missing)
            return ~is_empty | is_coded(cells, cant_tell_codes(scale))

        picked = pick_columns(table, {role: columns[role] for role in ("text", "label")})
        counts = is_filled(picked["label"]) & ~unusable(picked, placeholders)["blank_text"]
        mentioned, labels = {}, {}
        for name, column in themes.items():
            cells = pick_columns(table[[column]], {"label": column})["label"][counts]
            mentioned[name] = is_filled(cells)
            labels[name] = _labels(cells[mentioned[name]], scale, f"{where}, column {column!r}")
        texts = picked["text"][counts]
        return cls(texts, pd.DataFrame(mentioned), pd.DataFrame(labels, texts.index).fillna(""))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each task's rows, by its part."""
        mentions = self._pairs(MENTION_SCALE.display(self.mentioned.to_numpy(int).ravel()))
        sentiment = self._pairs(self.labels.to_numpy().ravel())
        return {MENTIONS: mentions, SENTIMENT: sentiment[sentiment["label"] != ""]}

    def _pairs(self, labels: np.ndarray) -> pd.DataFrame:
        names = self.mentioned.columns
        texts = self.texts.repeat(len(names)).to_numpy()
        pairs = {"text": texts, "theme": np.tile(names, len(self.texts)), "label": labels}
        return pd.DataFrame(pairs, dtype="str")


def _theme_columns(table: pd.DataFrame, columns: Mapping[str, str], where: str) -> dict[str, str]:
    themes = pd.Series(theme_columns(table.columns), dtype="str")
    if find_column(table.columns, columns["label"]) in themes.tolist():
        return {}  # that is a wish to learn one theme's labels alone
    if len(twice := themes[one_spelling_each(themes.index.to_series()).duplicated(keep=False)]):
        first, second = twice.iloc[:2]
        raise InputError(f"{where}: {first!r} and {second!r} are the same theme. Join the two.")
    return themes.to_dict()


def _labels(cells: pd.Series, scale: Scale, where: str) -> pd.Series:
    """The labels as the scale spells them, without the cells that say "can't tell"."""
    try:
        y = pd.Series(parse_audit_labels(cells, scale, where), cells.index).dropna()
    except OffTheScaleError as error:
        raise InputError(f"{error} Leave it empty if the theme isn't mentioned.") from None
    return as_text(pd.Series(scale.display(y.to_numpy(int if scale.ordered else float)), y.index))
