"""A column that holds each row's answer already: another model's, or its true label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.scorers.stated_labels import stated_labels
from sentiquant.data.non_answers import EMPTY_CELLS, is_non_answer
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import is_coded, parse_labels, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.reading import find_column
from sentiquant.scales import Label, Scale

# A trained model's label need not be the likeliest, so `predict` adds this to show a correction.
RANK = "prediction_rank"


@dataclass(frozen=True)
class AnswerColumn:
    name: str
    scale: Scale  # that its cells are on
    is_true: bool  # then a cell that is off the scale is a mistake, and no refusal
    missing: Sequence[Label] = ()  # codes for no label
    probability_columns: Sequence[str] = ()  # none, or one for each label
    has_ranks: bool = False  # in the column `RANK`
    assumption: str | None = None  # about its scale, to be said beside the figures

    @property
    def needed_columns(self) -> list[str]:
        return [self.name, *self.probability_columns, *([RANK] if self.has_ranks else [])]

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each `cell`, its `answer` as the scale codes it or else NaN, and any probabilities."""
        cells = answer_cells(table, self.name)
        labelled = can_be_labels(cells, self.missing, self.scale)
        answers = np.full(len(cells), np.nan)
        if self.is_true:
            answers[labelled] = parse_labels(cells[labelled], self.scale, f"column {self.name!r}")
        else:
            answers[labelled] = self.scale.read(stated_labels(cells[labelled], self.scale))
        probabilities = {
            f"p_{rank}": _probabilities(table, column, ~np.isnan(answers))
            for rank, column in enumerate(self.probability_columns)
        }
        rows = pd.DataFrame({"cell": cells.array, "answer": answers, **probabilities}, table.index)
        if probabilities:
            given = np.column_stack(list(probabilities.values()))
            rows["corrected"] = self._were_corrected(table, answers, given) & ~np.isnan(answers)
        return rows

    def _were_corrected(
        self, table: pd.DataFrame, answers: np.ndarray, probabilities: np.ndarray
    ) -> np.ndarray:
        """Whether each answer is another than the one that its probabilities gave."""
        if self.has_ranks:
            ranks = pd.to_numeric(answer_cells(table, RANK), errors="coerce")
            return answers + 1 != ranks.to_numpy(float)
        is_the_answer = answers[:, None] == np.arange(probabilities.shape[1])
        of_the_answer = np.where(is_the_answer, probabilities, 0).sum(axis=1, keepdims=True)
        return (probabilities > of_the_answer).any(axis=1)


def answer_cells(table: pd.DataFrame, column: str) -> pd.Series:
    return pick_columns(table, {"label": column})["label"].str.strip()


def can_be_labels(cells: pd.Series, missing: Sequence[Label], scale: Scale | None) -> np.ndarray:
    """A cell such as `None` is empty, unless the scale has that label."""
    empty = is_blank(cells).to_numpy(bool) | is_non_answer(cells, EMPTY_CELLS)
    if scale:
        empty[empty] = scale.read(cells[empty]).isna()
    return ~(empty | is_coded(cells, missing).to_numpy(bool))


def _probabilities(table: pd.DataFrame, column: str, needed: np.ndarray) -> np.ndarray:
    """NaN where a cell is empty. Percentages do as well, since a row is scaled to sum to 1."""
    cells = as_text(table[find_column(table.columns, column)]).str.strip()
    numbers = cells.str.removesuffix("%").str.strip().str.replace(",", ".")
    values = pd.to_numeric(numbers, errors="coerce").to_numpy(float)
    bad = needed & ~((values >= 0) & (values <= 100))
    bad[bad] = can_be_labels(cells[bad], missing=(), scale=None)
    if bad.any():
        raise InputError(
            f"column {column!r}, row {cells.index[bad][0]}: {cells[bad].iloc[0][:60]!r} is no "
            "probability. Correct it, or rename the column to count the labels alone."
        )
    return np.where(cells.str.endswith("%").to_numpy(bool), values / 100, values)
