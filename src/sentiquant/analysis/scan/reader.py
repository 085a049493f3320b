"""Which columns of a table are read, and which of its rows can be answered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.mentions import Mention, NameList
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scorers.answer_column import AnswerColumn
from sentiquant.console import first_few
from sentiquant.data.non_answers import is_non_answer
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import MAX_CELL_CHARS, as_text, first_long_cell
from sentiquant.files.reading import find_column
from sentiquant.files.source import Table
from sentiquant.spelling import one_spelling
from sentiquant.text.masking import masked

if TYPE_CHECKING:
    from sentiquant.analysis.scorers.base import Scorer

# A row's status. Those of the first line are answered.
OK, NO_ASPECT, CUT = "ok", "no aspect", "cut to fit"
BLANK, NO_NAME = "blank text", "no listed name"
# Only an audit can answer for these:
NO_LABEL = "no label"  # in a column of answers
UNREADABLE = "unreadable"  # by the model

_CELLS_KEPT, _CELLS_SHOWN, _CELL_LENGTH = 1000, 5, 60


@dataclass(frozen=True)
class Chunk:
    table: pd.DataFrame  # the input; with a list of names, a row for each mention
    rows: pd.DataFrame  # `text`, `aspect` and `status` for each row, and any listed `name`
    answered: np.ndarray  # the positions of the rows that can be answered
    written: np.ndarray  # of those and the non-answers, so an audit is the same under any list
    # These two are as they would be with no `--where`:
    first_row: str  # its number, which tells this chunk from the table's others
    places: np.ndarray  # of each of `written`, among those

    @property
    def answered_rows(self) -> pd.DataFrame:
        return self.rows.iloc[self.answered]

    @property
    def written_texts(self) -> pd.Series:
        return self.rows["text"].iloc[self.written]


@dataclass
class Tally:
    """What became of some rows."""

    statuses: Counter[str] = field(default_factory=Counter)
    names_found: set[str] = field(default_factory=set)
    no_labels: Counter[str] = field(default_factory=Counter)  # the commonest such cells
    corrected: int = 0  # rows whose label is not the one that their probabilities gave

    def add(self, other: "Tally") -> None:
        self.statuses += other.statuses
        self.names_found |= other.names_found
        self.corrected += other.corrected
        self.no_labels = Counter(dict((self.no_labels + other.no_labels).most_common(_CELLS_KEPT)))

    def add_no_labels(self, cells: pd.Series) -> None:
        for cell, count in cells.value_counts().head(_CELLS_KEPT).items():
            self.no_labels[masked(cell)[:_CELL_LENGTH]] += count

    def summary(self) -> str:
        wording = {
            BLANK: "with a blank text or a non-answer, left unanswered",
            NO_NAME: "with no listed name, left unanswered",
            NO_LABEL: "with no label",
            UNREADABLE: "that the model can't read",
            NO_ASPECT: "with no aspect, answered from the text alone",
            CUT: "too long for the model, answered from their beginning",
        }
        notes = [f"Rows: {self.statuses.total():,}"]
        for status, words in wording.items():
            if self.statuses[status]:
                notes.append(f"{self.statuses[status]:,} {words}")
        return "; ".join(notes)

    def commonest_no_labels(self) -> str:
        ranked = sorted(self.no_labels.items(), key=lambda counted: (-counted[1], counted[0]))
        shown = [f"{count:,} {repr(cell) if cell else 'empty'}" for cell, count in ranked]
        return first_few(shown, _CELLS_SHOWN)


@dataclass(frozen=True)
class Reader:
    columns: dict[str, str]  # the table's columns for `text` and `aspect`, where they are read
    non_answers: Sequence[str] | None = None  # by default, the usual ones
    names: NameList | None = None  # the aspects to find in the texts, in place of a column
    names_column: str = "aspect"  # where those go
    answers: AnswerColumn | None = None
    answers_all: bool = False  # also the rows with no label in that column, or unreadable ones
    where: Where = field(default_factory=Where)

    @classmethod
    def of(
        cls,
        scorer: "Scorer | None",
        text: str | None = None,
        aspect: str | None = None,
        names: Iterable[str] | None = None,
        non_answers: Sequence[str] | None = None,
        where: Iterable[str] | None = None,
    ) -> Self:
        """The scorer's own columns and non-answers, unless others are named."""
        if aspect and names is not None:
            raise InputError("Give an aspect column or a list of aspects, not both.")
        usual = scorer.columns if scorer else {"text": "text"}
        answers = scorer.answer_column if scorer else None
        text = text or usual.get("text")
        if not text and names is not None:
            raise InputError("Name the column with the texts, with --text, to look for names in.")
        columns = {"text": text} if text else {}
        if scorer and non_answers is None:
            non_answers = scorer.non_answers
        aspect_column = aspect or usual.get("aspect", "aspect")
        part = Where.of(where)
        if names is not None:
            return cls(columns, non_answers, NameList(names), aspect_column, answers, where=part)
        if aspect or (scorer and scorer.uses_aspect):
            columns["aspect"] = aspect_column
        return cls(columns, non_answers, answers=answers, where=part)

    def read(self, table: pd.DataFrame) -> Chunk:
        first_row = str(next(iter(table.index[:1]), ""))
        table, rows = self._texts(table)
        status = np.where(is_blank(rows["aspect"]), self._status_without_aspect, OK)
        blank = is_blank(rows["text"]).to_numpy()
        non_answer = is_non_answer(rows["text"], self.non_answers)
        if not self._needs_a_text:
            rows = rows.assign(text=rows["text"].mask(blank | non_answer, ""))
            blank = non_answer = np.zeros(len(rows), dtype=bool)
        written = ~blank & (status != NO_NAME)
        status = np.where(blank | non_answer, BLANK, status)

        kept = self.where.keeps(table)
        places = np.flatnonzero(kept[written])
        if self.where:
            table, rows, status, written = table[kept], rows[kept], status[kept], written[kept]

        answered = written & (status != BLANK)
        if self.answers:
            rows = rows.assign(**{k: v.array for k, v in self.answers.read(table).items()})
            no_label = answered & rows["answer"].isna().to_numpy()
            status = np.where(no_label, NO_LABEL, status)
            if not self.answers_all:
                answered &= ~no_label
        return Chunk(
            table,
            rows.assign(status=status),
            answered=np.flatnonzero(answered),
            written=np.flatnonzero(written),
            first_row=first_row,
            places=places,
        )

    def _texts(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A chunk's `table` and `rows`."""
        rows = (
            pick_columns(table, self.columns) if self.columns else pd.DataFrame(index=table.index)
        )
        rows = rows.reindex(columns=["text", "aspect"], fill_value="")
        _refuse_long_texts(rows["text"])
        if self.names:
            found = [self.names.mentioned(text) or [Mention("", "")] for text in rows["text"]]
            copies = np.repeat(np.arange(len(rows)), [len(mentions) for mentions in found])
            mentions = pd.DataFrame(chain(*found), columns=Mention._fields, dtype="str")
            names = mentions["name"].array
            # A model looks for the aspect in the text, so it is given the alias that is there.
            rows = rows.iloc[copies].assign(aspect=mentions["alias"].array, name=names)
            table = table.iloc[copies].assign(
                **{free_name(self.names_column, table.columns): names}
            )
        return table, rows

    def rows_to_answer(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.read(table).answered_rows

    def for_an_audit(self) -> Self:
        """A refusal is seldom by chance, so an audit speaks for those rows too."""
        if self.answers and self.answers.is_true:
            raise InputError("True labels need no audit. Drop one of --label and --audit.")
        return replace(self, answers_all=True)

    @property
    def of_all_rows(self) -> Self:
        return replace(self, where=Where())

    def check_where(self, table: Table) -> list[str]:
        """Before any row is scored. See `Where.check`."""
        if not self.where:
            return []
        with closing(table.chunks(self.needed_columns(), others=False)) as chunks:
            return self.where.check((self._texts(chunk)[0] for chunk in chunks), table.name)

    def notes(self, tally: Tally) -> list[str]:
        """About the part, the list of names and the column of answers, once a table is read."""
        notes: list[str | None] = []
        if self.where:
            notes.append(f"Only the rows with {self.where} are counted.")
        if self.names:
            notes.append(self.names.warning())
        if self.names and not self.where:
            notes.append(self.names.never_found(tally.names_found))
        fate = (
            "The audit speaks for them too" if self.answers_all else "They are not in the figures"
        )
        if unreadable := tally.statuses[UNREADABLE]:
            notes.append(
                f"The model can't read {unreadable:,} of the texts, as most of their characters "
                f"are unknown to it. {fate}. A model of their language would read them."
            )
        if self.answers and tally.statuses[NO_LABEL]:
            notes.append(
                f"{tally.statuses[NO_LABEL]:,} rows have no label in the column "
                f"{self.answers.name!r}: {tally.commonest_no_labels()}. {fate}."
            )
        if self.answers and tally.corrected:
            notes.append(
                f"In {tally.corrected:,} of the rows, {self.answers.name!r} is not the label that "
                "the `p_` columns gave. It is taken as corrected, and counts in their place."
            )
        if self.answers:
            notes.append(self.answers.assumption)
        return list(filter(None, notes))

    def needed_columns(self, by: Sequence[str] = ()) -> list[str]:
        """Those that a table must have."""
        answers = self.answers.needed_columns if self.answers else []
        return [*self.columns.values(), *answers, *self._group_columns([*by, *self.where.columns])]

    def group_keys(self, chunk: Chunk, by: Sequence[str]) -> dict[str, pd.Series]:
        """Each row's value in each group column. With a list of names, the name is always one."""
        keys = {self.names_column: chunk.rows["name"]} if self.names else {}
        for asked in self._group_columns(by):
            column = find_column(chunk.table.columns, asked)
            keys[str(column).strip()] = as_text(chunk.table[column]).str.strip()
        return keys

    def _group_columns(self, by: Sequence[str]) -> list[str]:
        """Each once, and without the column that a list of names makes."""
        made = {"aspect", one_spelling(self.names_column)} if self.names else set()
        asked = {one_spelling(name): name for name in by}
        return [name for spelling, name in asked.items() if spelling not in made]

    @property
    def _needs_a_text(self) -> bool:
        """Stars count with or without a review."""
        return "text" in self.columns and not (self.answers and self.answers.is_true)

    @property
    def _status_without_aspect(self) -> str:
        if self.names:
            return NO_NAME
        return NO_ASPECT if "aspect" in self.columns else OK


def free_name(name: str, taken: Iterable[object]) -> str:
    """A name for a new column that leaves the user's own columns as they are."""
    taken = list(taken)
    while name in taken:
        name = f"sentiquant_{name}"
    return name


def _refuse_long_texts(texts: pd.Series) -> None:
    if (position := first_long_cell(texts)) is not None:
        raise InputError(
            f"row {texts.index[position]}: the text is over the limit of {MAX_CELL_CHARS:,} "
            "characters. Shorten or split it."
        )
