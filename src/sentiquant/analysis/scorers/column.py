"""A column of a table as its scorer.

Its scale is known only once the first pass has counted its cells. So it opens in two steps:
`column_inputs` before that pass, and `open_column` after it.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sentiquant.analysis.notes import Kind
from sentiquant.analysis.request import Request
from sentiquant.analysis.scorers.answer_column import RANK, AnswerColumn, is_from_predict
from sentiquant.analysis.scorers.base import Description, Inputs
from sentiquant.analysis.scorers.column_scale import (
    asked_scale,
    own_scale,
    refuse_upside_down,
    which_end_is_best,
    why_unmappable,
)
from sentiquant.analysis.scorers.label_map import (
    LabelMap,
    as_own_labels,
    describe_map,
    map_by_names,
)
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling
from sentiquant.text.unread import Unread


@dataclass(frozen=True)
class ColumnScorer:
    """An extra class after its own labels marks unanswered rows, so an audit can learn of them."""

    description: Description
    own_scale: Scale

    def score(self, rows: pd.DataFrame) -> Scores:
        ranks, probabilities = as_own_labels(rows["answer"].to_numpy(), self.own_scale)
        has_answer = rows["answer"].notna().to_numpy()
        if "corrected" in rows:
            given = rows.filter(regex=r"^p_\d+$").to_numpy()
            totals = given.sum(axis=1)
            # A row counts by its label if it lacks a probability, or if its label was corrected.
            whole = has_answer & (totals > 0) & ~rows["corrected"].to_numpy()
            probabilities[whole, :-1] = given[whole] / totals[whole, None]
        return Scores(ranks, probabilities, np.full(len(rows), Unread.NOTHING))


def column_name(name: str | None) -> str:
    return f"the column {name!r}"


def column_inputs(request: Request, table: Table) -> Inputs:
    """What the column reads, as far as the table's header tells."""
    name, is_true = str(request.column), bool(request.label)
    header = [str(column).strip() for column in table.header([name])]
    spellings = set(map(one_spelling, header))
    column = AnswerColumn(
        name,
        is_true,
        request.missing,
        asked_scale(request),
        probability_columns=[] if is_true else _probability_columns(header, name),
        has_ranks=RANK in spellings and one_spelling(name) == "prediction",
    )
    columns = {"label": "label"}
    if "text" in spellings:
        columns["text"] = "text"
    return Inputs(columns, answer_column=column)


def open_column(inputs: Inputs, cells: pd.DataFrame, table_name: str) -> ColumnScorer:
    """`cells` has each distinct `cell` of the column, and its number of `rows`."""
    column = inputs.answer_column
    assert column
    where, asked = f"{table_name}, column {column.name!r}", column.scale
    if cells.empty:
        raise InputError(f"{where}: no row has a label. Name another column.")
    offered = {name: name[len("p_") :] for name in column.probability_columns}
    own = own_scale(cells, list(offered.values()), asked, where, is_true=column.is_true)
    scale = asked or own
    if own is asked:
        refuse_upside_down(own, cells["cell"], where)

    probability_columns, about_probabilities = _for_each_label(offered, own)
    settled = replace(
        column,
        scale=own,
        is_settled=True,
        probability_columns=probability_columns,
        assumption=None if own is asked else which_end_is_best(own, column.name),
    )
    label_map = _label_map(own, scale, where, is_true=column.is_true)
    about_the_map = None if label_map.problem else describe_map(own, scale)
    description = Description(
        name=column_name(column.name),
        scale=scale,
        inputs=replace(inputs, answer_column=settled),
        gives_probabilities=bool(probability_columns) and scale.ordered,
        label_map=label_map,
        notes=Kind.SCORER.notes(about_probabilities, about_the_map),
    )
    return ColumnScorer(description, own)


def _label_map(own: Scale, scale: Scale, where: str, *, is_true: bool) -> LabelMap:
    if problem := why_unmappable(own, scale, where):
        return LabelMap(scale, None, problem)
    matrix = map_by_names(own, scale)
    if is_true and own.ordered and scale.ordered and (matrix.max(axis=1) < 1).any():
        raise InputError(f"{where}: its middle label has no place on {scale}. Drop --scale.")
    return LabelMap.with_unanswered(scale, matrix)


def _probability_columns(header: list[str], name: str) -> list[str]:
    """The columns named `p_LABEL`. Those that `predict` wrote go only with its `prediction`."""
    if is_from_predict("prediction", header) and not is_from_predict(name, header):
        return []
    others = [column for column in header if one_spelling(column) != one_spelling(name)]
    return [column for column in others if column.lower().startswith("p_")]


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
