"""A column of a table as its scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.answer_column import (
    RANK,
    AnswerColumn,
    answer_cells,
    can_be_labels,
)
from sentiquant.analysis.scorers.column_cells import count_cells
from sentiquant.analysis.scorers.column_scale import (
    doubt_of_fold,
    own_scale,
    refuse_upside_down,
    which_end_is_best,
)
from sentiquant.analysis.scorers.folded import FoldedScorer, OwnAnswers
from sentiquant.analysis.scorers.label_map import RANGE_POINTS, describe_fold, fold_by_names
from sentiquant.analysis.scorers.stated_labels import stated_labels
from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.scales import Scale
from sentiquant.scales.labels import Label
from sentiquant.spelling import one_spelling
from sentiquant.text.unread import Unread


@dataclass(frozen=True)
class Column:
    """See `folded.Rater`. Its last label is to have none, which an audit may find telling."""

    answer_column: AnswerColumn

    cache: ClassVar[None] = None

    @property
    def names(self) -> list[str]:
        return [str(label) for label in self.answer_column.scale.labels]

    @property
    def description(self) -> str:
        return f"the column {self.answer_column.name!r}"

    @property
    def gives_probabilities(self) -> bool:
        return bool(self.answer_column.probability_columns)

    def answer(self, rows: pd.DataFrame) -> OwnAnswers:
        answers = rows["answer"].to_numpy()
        labelled = ~np.isnan(answers)
        stated = np.column_stack([self._as_labels(answers), ~labelled])
        probabilities = stated.copy()
        if self.gives_probabilities:
            given = rows.filter(regex=r"^p_\d+$").to_numpy()
            totals = given.sum(axis=1)
            # A row counts by its label if it lacks a probability, or if its label was corrected.
            whole = labelled & (totals > 0) & ~rows["corrected"].to_numpy()
            probabilities[whole, :-1] = given[whole] / totals[whole, None]
        return OwnAnswers(probabilities, stated)

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        return np.full(len(rows), Unread.NOTHING)

    def _as_labels(self, answers: np.ndarray) -> np.ndarray:
        """A value on a range is shared between the two points around it, which keeps its mean."""
        scale = self.answer_column.scale
        if scale.ordered:
            return (answers[:, None] == np.arange(len(scale))).astype(float)
        places = (scale.targets(answers) + 1) / 2 * (RANGE_POINTS - 1)
        return np.nan_to_num(1 - np.abs(places[:, None] - np.arange(RANGE_POINTS))).clip(0)


def open_column(
    table: Table,
    name: str,
    asked: Scale | None,
    *,
    is_true: bool,
    missing: Sequence[Label],
    workers: Workers,
) -> tuple[FoldedScorer, list[str]]:
    """The scorer, and notes on how it counts. It reads the column once, to see what it holds."""
    header = [str(column).strip() for column in table.header([name])]
    cells = count_cells(table, name, partial(_cells, name, asked, missing, is_true), workers)
    where = f"{table.name}, column {name!r}"
    if cells.empty:
        raise InputError(f"{where}: no row has a label. Name another column.")
    offered = {} if is_true else _probability_columns(header, name)
    own = own_scale(cells, list(offered.values()), asked, where, is_true=is_true)
    scale = asked or own
    if own is asked:
        refuse_upside_down(own, cells["cell"], where)

    probability_columns, about_probabilities = _for_each_label(offered, own)
    assumption = which_end_is_best(own, name) if own is not asked else None
    spellings = set(map(one_spelling, header))
    has_ranks = RANK in spellings and one_spelling(name) == "prediction"
    rater = Column(
        AnswerColumn(name, own, is_true, missing, probability_columns, has_ranks, assumption)
    )
    columns = {"label": "label"}
    if "text" in spellings:
        columns["text"] = "text"
    notes = [*filter(None, [about_probabilities])]

    if doubt := doubt_of_fold(own, scale, where):
        if is_true:
            raise InputError(doubt)
        return FoldedScorer(rater, scale, None, columns, doubt=doubt), notes
    fold = fold_by_names(own, scale)
    if is_true and own.ordered and scale.ordered and (fold.max(axis=1) < 1).any():
        raise InputError(f"{where}: its middle label has no place on {scale}. Drop --scale.")
    no_label = np.full(scale.share_count, 1 / scale.share_count)
    scorer = FoldedScorer(rater, scale, np.vstack([fold, no_label]), columns)
    return scorer, [*notes, *filter(None, [describe_fold(own, scale)])]


def _cells(
    name: str, asked: Scale | None, missing: Sequence[Label], is_true: bool, table: pd.DataFrame
) -> pd.Series:
    """Those of a chunk that may be labels."""
    cells = answer_cells(table, name)
    cells = cells[can_be_labels(cells, missing, asked)]
    return cells if is_true else stated_labels(cells, asked)


def _probability_columns(header: list[str], name: str) -> dict[str, str]:
    """Each with the label that it is named after. Those that `predict` wrote go with its own."""
    spellings = set(map(one_spelling, header))
    if {"prediction", "status"} <= spellings and one_spelling(name) != "prediction":
        return {}
    others = [column for column in header if one_spelling(column) != one_spelling(name)]
    return {column: column[2:] for column in others if column.lower().startswith("p_")}


def _for_each_label(offered: dict[str, str], scale: Scale) -> tuple[list[str], str | None]:
    """The probability columns in the scale's order, and a note on them."""
    if not scale.ordered:
        return [], None
    ranks = scale.read(pd.Series(offered, dtype="str")).dropna().sort_values()
    columns = list(ranks.index)
    if ranks.tolist() == list(range(len(scale))):
        return columns, f"Its probabilities are in {listed(columns)}."
    if columns:
        return [], f"Not using {listed(columns)}: probabilities need one column for each label."
    return [], None
