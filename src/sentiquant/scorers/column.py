"""A column of a table as its scorer."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from sentiquant.analysis.answer_column import AnswerColumn, can_be_labels, unwrapped
from sentiquant.analysis.spread import Workers
from sentiquant.console import first_few, listed
from sentiquant.data.codes import looks_like_a_code
from sentiquant.data.guess import guess_scale
from sentiquant.data.ladders import nearest_ladder
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.scales import Label, Scale, canonical, make_scale, rating
from sentiquant.scorers.column_cells import count_cells
from sentiquant.scorers.folded import FoldedScorer, OwnAnswers
from sentiquant.scorers.folding import RANGE_POINTS, describe_fold, fold_by_names
from sentiquant.spelling import one_spelling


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
            whole = labelled & (totals > 0)  # a row that lacks one counts by its label
            probabilities[whole, :-1] = given[whole] / totals[whole, None]
        return OwnAnswers(probabilities, stated)

    def cut(self, rows: pd.DataFrame) -> np.ndarray:
        return np.zeros(len(rows), dtype=bool)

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
    scale: Scale | None,
    *,
    is_true: bool,
    missing: Sequence[Label],
    workers: Workers,
) -> tuple[FoldedScorer, list[str]]:
    """The scorer, and notes on how it counts. It reads the column once, to see what it holds."""
    header = [str(column).strip() for column in table.header([name])]
    cells = count_cells(table, name, workers)
    cells = cells[can_be_labels(cells["cell"], missing)]
    where = f"{table.name}, column {name!r}"
    if cells.empty:
        raise InputError(f"{where}: no row has a label. Name another column.")
    offered = {} if is_true else _probability_columns(header, name)
    if not is_true:
        cells = cells.assign(cell=unwrapped(cells["cell"]))
    own = _own_scale(cells, list(offered.values()), scale, where, is_true=is_true)
    scale = scale or own

    fold = fold_by_names(own, scale)
    if is_true and own.ordered and scale.ordered and (fold.max(axis=1) < 1).any():
        raise InputError(f"{where}: its middle label has no place on {scale}. Drop --scale.")
    probability_columns, note = _for_each_label(offered, own)
    rater = Column(AnswerColumn(name, own, is_true, missing, probability_columns))
    no_label = np.full(scale.share_count, 1 / scale.share_count)
    columns = {"label": "label"}
    if "text" in map(one_spelling, header):
        columns["text"] = "text"
    scorer = FoldedScorer(rater, scale, np.vstack([fold, no_label]), columns)
    return scorer, [*filter(None, [note, describe_fold(own, scale)])]


def _own_scale(
    cells: pd.DataFrame, further: list[str], asked: Scale | None, where: str, *, is_true: bool
) -> Scale:
    """The one asked for, unless the cells are plainly on another. `further` may be labels too."""

    def rows_on(scale: Scale) -> int:
        return cells["rows"][scale.read(cells["cell"]).notna()].sum()

    if is_true and not asked:
        return make_scale(guess_scale(cells["cell"], where))
    own = asked
    with suppress(InputError):
        guess = make_scale(guess_scale(_plain_labels(cells, further), where))
        # Among numbers, a 7 is a mistake on a scale of 1 to 5, and no sign of a longer one.
        both_numbers = asked and _of_numbers(asked) and _of_numbers(guess)
        if not asked or (rows_on(guess) > rows_on(asked) and not both_numbers):
            own = guess
    is_mostly_on_it = own and (own is asked or 2 * rows_on(own) > cells["rows"].sum())
    if not own or not is_mostly_on_it or not rows_on(own):
        commonest = cells.sort_values("rows", ascending=False, kind="stable")["cell"]
        problem = f"are not on the scale {asked}" if asked else "don't tell a scale"
        raise InputError(
            f"{where}: its cells {problem}: {first_few([repr(c[:30]) for c in commonest], 12)}. "
            'List its labels from the most negative to the most positive, as in --scale "bad,ok,'
            'good". Any other cell then counts as no label.'
        )
    return own


def _plain_labels(cells: pd.DataFrame, further: list[str]) -> pd.Series:
    """The numbers or the known words, whichever more rows hold."""
    labels = pd.Series([*cells["cell"], *further], dtype="str")
    rows = np.append(cells["rows"], np.zeros(len(further)))
    numbers, words = labels.map(rating).astype(float), labels.map(canonical)
    on_ladder = words.isin(nearest_ladder(words)).to_numpy()
    if rows[on_ladder].sum() >= rows[numbers.notna()].sum():
        return labels[on_ladder]
    numbers = numbers.dropna()
    return labels[numbers.index[~looks_like_a_code(numbers)]]


def _of_numbers(scale: Scale) -> bool:
    return all(rating(label) is not None for label in scale.labels)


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
