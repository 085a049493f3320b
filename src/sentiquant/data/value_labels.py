"""SPSS and Stata value labels in a column of ratings or weights, where the codes matter too."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sentiquant.data.codes import says_no_opinion
from sentiquant.files.cells import ValueLabel
from sentiquant.scales.labels import canonical, is_monotonic, rating, ratings
from sentiquant.scales.words import nearest_ladder


def as_codes(cells: pd.Series) -> pd.Series:
    """The cells, with each value label replaced by its code."""
    if cells.dtype != object:
        return cells
    codes = [cell.code if isinstance(cell, ValueLabel) else cell for cell in cells.tolist()]
    return pd.Series(codes, cells.index, dtype=object)


def as_ratings(cells: list[object]) -> list[object]:
    """The cells, with each value label spelt as a rating, such as `1 - Very satisfied`."""
    distinct = {id(cell): cell for cell in cells if isinstance(cell, ValueLabel)}
    spelt = {key: _as_rating(cell.code, cell.value_labels) for key, cell in distinct.items()}
    return [spelt.get(id(cell), cell) for cell in cells] if spelt else cells


def _as_rating(code: str, value_labels: Mapping[str, str]) -> str:
    label = value_labels[code]
    if rating(label) == canonical(code) or isinstance(canonical(code), str):
        return label
    return label if _codes_are_ids(value_labels) else f"{code} - {label}"


def _codes_are_ids(value_labels: Mapping[str, str]) -> bool:
    """Whether the labels have an order of their own, which the codes would hide.

    That is so for 1 = `0 - Not at all` up to 11 = `10 - Extremely`, and for 1 = `Positive`,
    2 = `Negative` and 3 = `Neutral`.
    """
    labels = pd.Series(value_labels, dtype="str")
    labels = labels[~says_no_opinion(labels)]
    labels = labels.set_axis(ratings(list(labels.index))).sort_index()
    if len(labels) < 2 or (np.diff(labels.index) != 1).any():  # some points may have no label
        return False
    words = list(map(canonical, labels))
    if set(words) <= set(ladder := nearest_ladder(words)):
        return not is_monotonic(np.array([ladder.index(str(w)) for w in dict.fromkeys(words)]))
    return not np.isnan(ratings(list(labels))).any()
