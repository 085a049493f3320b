"""Which columns of a table are read, and which of its rows can be answered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.option import as_list
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.mentions import Mention, NameList
from sentiquant.analysis.scan.survey import Survey
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scorers.answer_column import AnswerColumn, answer_cells
from sentiquant.analysis.scorers.base import Inputs
from sentiquant.data.non_answers import is_non_answer
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text, refuse_long_cells
from sentiquant.files.header import find_column
from sentiquant.files.reading import read_lines
from sentiquant.spelling import one_spelling

_THEME_CELL = "theme cell "


class Status:
    """What became of a row, as the column `status` says it."""

    # Answered:
    OK = "ok"
    NO_ASPECT = "no aspect"
    CUT = "cut to fit"
    # Not an opinion:
    BLANK = "blank text"
    NO_NAME = "no listed name"
    # An opinion that only an audit can answer for:
    NO_LABEL = "no label"  # in a column of answers
    UNREADABLE = "unreadable"  # by the model
    REFUSED = "refused"  # by an LLM or its server
    INVALID = "invalid answer"  # from an LLM
    LEFT_BY_AN_LLM = (REFUSED, INVALID)


@dataclass(frozen=True)
class Chunk:
    """Some rows of a table, as a reader has read them.

    A row is `written` if it has a text, even a non-answer. An audit numbers those rows, so that it
    holds under any list of non-answers.
    """

    table: pd.DataFrame  # the input; with a list of names, a row for each mention
    # Each row's `text`, `aspect`, `status` and `survey_weight`. With a list of names, also its
    # `name`, and the position of the `source` row that mentions it.
    rows: pd.DataFrame
    answered: np.ndarray  # the positions of the rows that can be answered
    written: np.ndarray  # the positions of the written rows
    weightless: int  # how many rows were left out for a weight of 0
    # Before filtering by `--where`:
    first_row: str  # the number of the first row, which identifies the chunk
    places: np.ndarray  # the position of each written row among the chunk's written rows

    @property
    def answered_rows(self) -> pd.DataFrame:
        return self.rows.iloc[self.answered]

    @property
    def survey_weights(self) -> np.ndarray:
        """Those of the answered rows."""
        return self.rows["survey_weight"].to_numpy()[self.answered]

    @property
    def answered_places(self) -> np.ndarray:
        return self.places[np.searchsorted(self.written, self.answered)]

    @property
    def written_texts(self) -> pd.Series:
        return self.rows["text"].iloc[self.written]

    @property
    def has_an_opinion(self) -> np.ndarray:
        return ~self.rows["status"].isin([Status.BLANK, Status.NO_NAME]).to_numpy()


@dataclass(frozen=True)
class Reader:
    columns: dict[str, str]  # the table's columns for `text` and `aspect`, where they are read
    where: Where = field(default_factory=Where)
    non_answers: Sequence[str] | None = None  # by default, the usual ones
    names: NameList | None = None  # the aspects to find in the texts, in place of a column
    names_column: str = "aspect"  # the new column that holds them
    answers: AnswerColumn | None = None
    is_audited: bool = False  # then a row with no label is answered too, for the audit to correct
    survey: Survey = field(default_factory=Survey)
    theme_columns: Sequence[str] = ()  # their cells go into a chunk's rows, as `theme_cells` finds
    keeps_all_rows: bool = False  # whatever `where` and the weights say

    @classmethod
    def of(cls, request: Request, inputs: Inputs) -> Self:
        """Read the scorer's own columns and non-answers, unless the request names others."""
        text = request.text or inputs.columns.get("text")
        aspect = request.aspect or inputs.columns.get("aspect", "aspect")
        columns, names = {"text": text} if text else {}, None
        if isinstance(request.aspects, Path):
            names = NameList(read_lines(request.aspects))
        elif request.aspects is not None:
            names = NameList(as_list(request.aspects))
        elif request.aspect or inputs.uses_aspect:
            columns["aspect"] = aspect
        if names and not text:
            raise InputError("Name the column with the texts, with --text, to look for names in.")
        return cls(
            columns,
            where=Where.of(request.where),
            non_answers=inputs.non_answers if request.non_answers is None else request.non_answers,
            names=names,
            names_column=aspect,
            answers=inputs.answer_column,
            is_audited=request.is_audited,
            survey=Survey(request.weight, request.respondent),
        )

    def read(self, table: pd.DataFrame) -> Chunk:
        first_row = str(next(iter(table.index[:1]), ""))
        table, rows = self._texts(table)
        status = np.where(is_blank(rows["aspect"]), self._status_without_aspect, Status.OK)
        blank = is_blank(rows["text"]).to_numpy()
        non_answer = is_non_answer(rows["text"], self.non_answers)
        if not self._needs_a_text:
            rows = rows.assign(text=rows["text"].mask(blank | non_answer, ""))
            blank = non_answer = np.zeros(len(rows), dtype=bool)
        written = ~blank & (status != Status.NO_NAME)
        status = np.where(blank | non_answer, Status.BLANK, status)

        weights = self.survey.weights(table)
        cells = {
            f"{_THEME_CELL}{number}": answer_cells(table, name).array
            for number, name in enumerate(self.theme_columns)
        }
        rows = rows.assign(survey_weight=weights, **cells)
        places, weightless = np.arange(written.sum()), 0
        if self.leaves_rows_out:
            asked_for = self.where.keeps(table)
            kept = asked_for & (weights != 0)
            places, weightless = places[kept[written]], int(asked_for.sum() - kept.sum())
            if not kept.all():
                table, rows, status, written = table[kept], rows[kept], status[kept], written[kept]

        answered = written & (status != Status.BLANK)
        if self.answers:
            rows = rows.assign(**{k: v.array for k, v in self.answers.read(table).items()})
            no_label = answered & rows["answer"].isna().to_numpy()
            status = np.where(no_label, Status.NO_LABEL, status)
            if not self.is_audited:
                answered &= ~no_label
        if self.leaves_rows_out:
            self.survey.require_weights(table, rows["survey_weight"].to_numpy(), answered)
        return Chunk(
            table,
            rows.assign(status=status),
            answered=np.flatnonzero(answered),
            written=np.flatnonzero(written),
            weightless=weightless,
            first_row=first_row,
            places=places,
        )

    def _texts(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A chunk's `table` and `rows`."""
        rows = (
            pick_columns(table, self.columns) if self.columns else pd.DataFrame(index=table.index)
        )
        rows = rows.reindex(columns=["text", "aspect"], fill_value="")
        refuse_long_cells(rows[["text"]])
        if self.names:
            found = [self.names.mentioned(text) or [Mention("", "")] for text in rows["text"]]
            copies = np.repeat(np.arange(len(rows)), [len(mentions) for mentions in found])
            mentions = pd.DataFrame(chain(*found), columns=Mention._fields, dtype="str")
            names = mentions["name"].array
            # A model looks for the aspect in the text, so it is given the alias that is there.
            rows = rows.iloc[copies].assign(
                aspect=mentions["alias"].array, name=names, source=copies
            )
            table = table.iloc[copies].assign(
                **{free_name(self.names_column, table.columns): names}
            )
        return table, rows

    @property
    def leaves_rows_out(self) -> bool:
        return bool(self.where or self.survey.weight) and not self.keeps_all_rows

    @property
    def of_all_rows(self) -> Self:
        return replace(self, keeps_all_rows=True)

    def needed_columns(self, by: Sequence[str] = ()) -> list[str]:
        """The columns that a table must have."""
        answers = self.answers.needed_columns if self.answers else []
        groups = self._group_columns([*by, *self.where.columns])
        further = [*self.survey.columns, *self.theme_columns]
        return [*self.columns.values(), *answers, *groups, *further]

    def theme_cells(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The cells that some of a chunk's rows have in the columns of themes."""
        cells = rows[[f"{_THEME_CELL}{number}" for number in range(len(self.theme_columns))]]
        return cells.set_axis(list(self.theme_columns), axis="columns")

    def group_keys(self, chunk: Chunk, by: Sequence[str]) -> dict[str, pd.Series]:
        """Each row's value in each group column. With a list of names, the name is always one."""
        keys = {self.names_column: chunk.rows["name"]} if self.names else {}
        for asked in self._group_columns(by):
            column = find_column(chunk.table.columns, asked)
            keys[str(column).strip()] = as_text(chunk.table[column]).str.strip()
        return keys

    def _group_columns(self, by: Sequence[str]) -> list[str]:
        """The columns of `by`, each once, without the one that a list of names makes."""
        made = {"aspect", one_spelling(self.names_column)} if self.names else set()
        asked = {one_spelling(name): name for name in by}
        return [name for spelling, name in asked.items() if spelling not in made]

    @property
    def _needs_a_text(self) -> bool:
        """A true label, such as a number of stars, counts with or without a text."""
        return "text" in self.columns and not (self.answers and self.answers.is_true)

    @property
    def _status_without_aspect(self) -> str:
        if self.names:
            return Status.NO_NAME
        return Status.NO_ASPECT if "aspect" in self.columns else Status.OK


def free_name(name: str, taken: Iterable[object]) -> str:
    """A name for a new column that leaves the user's own columns as they are."""
    taken = list(taken)
    while name in taken:
        name = f"sentiquant_{name}"
    return name
