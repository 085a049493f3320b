"""Collects the rows of a table that have the texts of some sheets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import TextCount, as_numbers, row_marks, text_marks
from sentiquant.analysis.audit.labels import Candidates
from sentiquant.analysis.audit.sheet import Sheet, read_draws
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.where import Where
from sentiquant.errors import InputError
from sentiquant.files.surveys import QUESTION_ROWS


class SameTexts(NamedTuple):
    candidates: Candidates  # with their marks, and whether they are `answered`
    all_texts: TextCount
    kept_by: dict[Where, np.ndarray]  # the positions of the candidates that each keeps
    questions: list[str]  # the texts in a survey's extra header rows


class SheetSearch(Collector[SameTexts]):
    needs_every_column = True  # as an id holds a hash of all its row's cells

    def __init__(self, sheets: Sequence[Sheet], reader: Reader) -> None:
        if "text" not in reader.columns:
            raise InputError("An audit finds its rows by their texts. Name their column: --text.")
        draws = read_draws(sheets)
        self._wanted = as_numbers(pd.concat([draw.rows["text_mark"] for draw in draws]))
        self._wheres = {reader.where, *(draw.design.where for draw in draws)}

    @property
    def own_columns(self) -> Sequence[str]:
        return [name for where in self._wheres for name in where.columns]

    def collect(self, chunk: RawChunk) -> SameTexts:
        whole, all_texts = chunk.all_rows, TextCount()
        counted = all_texts.add(whole.written_texts)
        same_text = np.isin(text_marks(counted), self._wanted)
        found = whole.written[same_text]
        cells = whole.table.iloc[found]
        marks = row_marks(cells, counted[same_text])
        candidates = Candidates.of(
            whole,
            found,
            text_mark=marks["text_mark"].array,
            cells_mark=marks["cells_mark"].array,
            answered=np.isin(found, whole.answered),
        )
        positions = marks["position"].to_numpy()
        kept_by = {where: positions[where.keeps(cells)] for where in self._wheres}
        return SameTexts(candidates, all_texts, kept_by, _questions(chunk))

    def add(self, earlier: SameTexts, later: SameTexts) -> SameTexts:
        shift = earlier.all_texts.rows
        return SameTexts(
            earlier.candidates + later.candidates,
            earlier.all_texts + later.all_texts,
            {w: np.append(earlier.kept_by[w], later.kept_by[w] + shift) for w in self._wheres},
            earlier.questions + later.questions,
        )

    def size(self, total: SameTexts) -> int:
        return len(total.candidates.rows)


def _questions(chunk: RawChunk) -> list[str]:
    if not (extra_rows := chunk.table.attrs.get(QUESTION_ROWS)):
        return []
    reader = replace(chunk.reader.of_all_rows, answers=None)
    return reader.read(pd.DataFrame(extra_rows)).written_texts.tolist()
