"""A column that holds each row's answer already: another model's, or its true label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.scorers.stated_labels import stated_labels
from sentiquant.data.non_answers import EMPTY_CELLS, is_non_answer
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import is_coded, parse_labels, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.scales import Label, Scale
from sentiquant.spelling import one_spelling

# A trained model's label need not be the likeliest, so `predict` adds this to show a correction.
RANK = "prediction_rank"


@dataclass(frozen=True)
class AnswerColumn:
    name: str
    is_true: bool  # then a cell that is off the scale is a mistake, and not a refusal
    missing: Sequence[Label]  # codes for no label
    scale: Scale | None  # the one that its cells are on; before the first pass, the one asked for
    is_settled: bool = False  # whether the first pass has shown its scale
    probability_columns: Sequence[str] = ()  # once it is settled, none or one for each label
    has_ranks: bool = False  # whether the table has the column `RANK`
    assumption: str | None = None  # about its scale, to be said beside the figures

    @property
    def needed_columns(self) -> list[str]:
        return [self.name, *self.probability_columns, *([RANK] if self.has_ranks else [])]

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        """The cells of its columns, with what `parse` makes of them."""
        cells = {"cell": answer_cells(table, self.name).array}
        for name in self.needed_columns[1:]:
            cells[f"cell {name}"] = as_text(table[find_column(table.columns, name)]).array
        return self.parse(pd.DataFrame(cells, table.index))

    def parse(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Add each row's `answer`, and its probabilities `p_0`, `p_1` and so on, if it has any."""
        answers = self.answers(rows["cell"])
        if not (self.is_settled and self.probability_columns):
            return rows.assign(answer=answers)
        has_answer = ~np.isnan(answers)
        probabilities = {
            f"p_{rank}": _probabilities(rows[f"cell {name}"], name, has_answer)
            for rank, name in enumerate(self.probability_columns)
        }
        corrected = self._were_corrected(rows, answers, np.column_stack([*probabilities.values()]))
        return rows.assign(answer=answers, **probabilities, corrected=corrected & has_answer)

    def answers(self, cells: pd.Series) -> np.ndarray:
        """Each cell's rank or value, or NaN for no label. Until it is settled, any label is 0."""
        labelled = can_be_labels(cells, self.missing, self.scale)
        answers = np.where(labelled, 0, np.nan)
        if not (self.is_settled and self.scale):
            return answers
        if self.is_true:
            answers[labelled] = parse_labels(cells[labelled], self.scale, f"column {self.name!r}")
        else:
            answers[labelled] = self.scale.read(stated_labels(cells[labelled], self.scale))
        return answers

    def possible_labels(self, table: pd.DataFrame) -> pd.Series:
        """The cells that may be labels, from which its scale is told."""
        cells = answer_cells(table, self.name)
        cells = cells[can_be_labels(cells, self.missing, self.scale)]
        return cells if self.is_true else stated_labels(cells, self.scale)

    def _were_corrected(
        self, rows: pd.DataFrame, answers: np.ndarray, probabilities: np.ndarray
    ) -> np.ndarray:
        """Whether each answer differs from the one that its probabilities gave."""
        if self.has_ranks:
            ranks = pd.to_numeric(rows[f"cell {RANK}"].str.strip(), errors="coerce")
            return answers + 1 != ranks.to_numpy(float)
        is_the_answer = answers[:, None] == np.arange(probabilities.shape[1])
        of_the_answer = np.where(is_the_answer, probabilities, 0).sum(axis=1, keepdims=True)
        return (probabilities > of_the_answer).any(axis=1)


def is_from_predict(name: str, header: Iterable[object]) -> bool:
    """Whether it is the column of answers in a file that `predict` wrote."""
    spellings = {one_spelling(str(column)) for column in header}
    return one_spelling(name) == "prediction" and {"prediction", "status"} <= spellings


def answer_cells(table: pd.DataFrame, column: str) -> pd.Series:
    return pick_columns(table, {"label": column})["label"].str.strip()


def can_be_labels(cells: pd.Series, missing: Sequence[Label], scale: Scale | None) -> np.ndarray:
    """A cell such as `None` is empty, unless the scale has that label."""
    empty = is_blank(cells).to_numpy(bool) | is_non_answer(cells, EMPTY_CELLS)
    if scale:
        empty[empty] = scale.read(cells[empty]).isna()
    return ~(empty | is_coded(cells, missing).to_numpy(bool))


def _probabilities(cells: pd.Series, column: str, needed: np.ndarray) -> np.ndarray:
    """NaN where a cell is empty. Percentages do as well, since a row is scaled to sum to 1."""
    cells = cells.str.strip()
    numbers = cells.str.removesuffix("%").str.strip().str.replace(",", ".")
    values = pd.to_numeric(numbers, errors="coerce").to_numpy(float)
    bad = needed & ~((values >= 0) & (values <= 100))
    bad[bad] = can_be_labels(cells[bad], missing=(), scale=None)
    if bad.any():
        raise InputError(
            f"column {column!r}, row {cells.index[bad][0]}: {cells[bad].iloc[0][:60]!r} is not a "
            "probability. Correct it, or rename the column to count the labels alone."
        )
    return np.where(cells.str.endswith("%").to_numpy(bool), values / 100, values)
