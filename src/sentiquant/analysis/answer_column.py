"""A column that holds each row's answer already: another model's, or its true label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.data.non_answers import is_non_answer
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import is_coded, parse_labels, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.reading import find_column
from sentiquant.scales import Label, Scale

_WRAPPING = r"""^[\s"'“”‘’`*_\[]+|[\s"'“”‘’`*_\].!]+$"""  # as in **Positive**.


@dataclass(frozen=True)
class AnswerColumn:
    name: str
    scale: Scale  # that its cells are on
    is_true: bool  # then a cell that is off the scale is a mistake, and no refusal
    missing: Sequence[Label] = ()  # codes for no label
    probability_columns: Sequence[str] = ()  # none, or one for each label

    @property
    def needed_columns(self) -> list[str]:
        return [self.name, *self.probability_columns]

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each `cell`, its `answer` as the scale codes it or else NaN, and any probabilities."""
        cells = answer_cells(table, self.name)
        labelled = can_be_labels(cells, self.missing)
        answers = np.full(len(cells), np.nan)
        if self.is_true:
            answers[labelled] = parse_labels(cells[labelled], self.scale, f"column {self.name!r}")
        else:
            answers[labelled] = self.scale.read(unwrapped(cells[labelled]))
        probabilities = {
            f"p_{rank}": _probabilities(table, column, ~np.isnan(answers))
            for rank, column in enumerate(self.probability_columns)
        }
        return pd.DataFrame({"cell": cells.array, "answer": answers, **probabilities}, table.index)


def answer_cells(table: pd.DataFrame, column: str) -> pd.Series:
    return pick_columns(table, {"label": column})["label"].str.strip()


def can_be_labels(cells: pd.Series, missing: Sequence[Label]) -> np.ndarray:
    empty = is_blank(cells) | is_coded(cells, missing)
    return ~(empty.to_numpy(bool) | is_non_answer(cells, None))


def unwrapped(cells: pd.Series) -> pd.Series:
    """Without the quotes, stars and full stop that an LLM puts around its answer."""
    return cells.str.replace(_WRAPPING, "", regex=True)


def _probabilities(table: pd.DataFrame, column: str, needed: np.ndarray) -> np.ndarray:
    """NaN where a cell is empty. Percentages do as well, since a row is scaled to sum to 1."""
    cells = as_text(table[find_column(table.columns, column)]).str.strip()
    numbers = cells.str.removesuffix("%").str.strip().str.replace(",", ".")
    values = pd.to_numeric(numbers, errors="coerce").to_numpy(float)
    bad = needed & ~((values >= 0) & (values <= 100))
    bad[bad] = can_be_labels(cells[bad], missing=())
    if bad.any():
        raise InputError(
            f"column {column!r}, row {cells.index[bad][0]}: {cells[bad].iloc[0][:60]!r} is no "
            "probability. Correct it, or rename the column to count the labels alone."
        )
    return np.where(cells.str.endswith("%").to_numpy(bool), values / 100, values)
