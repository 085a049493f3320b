"""An audit's labels on a table's rows, whether sheets or a column gave them.

A `position` counts the table's written rows, whatever `--where` keeps.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scorers.base import Description
from sentiquant.data.copies import question_keys
from sentiquant.scales import Scale

T = TypeVar("T")


@dataclass(frozen=True)
class Candidates:
    """The rows that may have labels, among some chunks."""

    rows: pd.DataFrame  # as a reader has them, with their `position` and `row_number`
    chunk_starts: dict[str, int]  # each chunk's first position, by the number of its first row
    written: int  # how many written rows the chunks have

    @classmethod
    def of(cls, chunk: Chunk, found: np.ndarray, **further: Any) -> Self:
        rows = chunk.rows.iloc[found].assign(
            position=np.searchsorted(chunk.written, found),
            row_number=list(chunk.rows.index[found]),
            **further,
        )
        return cls(rows.reset_index(drop=True), {chunk.first_row: 0}, len(chunk.written))

    def __add__(self, later: Self) -> Self:
        rows = self.rows
        if len(later.rows):  # an empty frame would change the columns' types
            shifted = later.rows.assign(position=later.rows["position"] + self.written)
            rows = pd.concat([rows, shifted], ignore_index=True) if len(rows) else shifted
        starts = {row: start + self.written for row, start in later.chunk_starts.items()}
        return type(self)(rows, self.chunk_starts | starts, self.written + later.written)


class Population(NamedTuple):
    """The rows that a sample was drawn from, and so speaks for."""

    spans: Sequence[range]
    where: Where = Where()

    def holds(self, positions: np.ndarray, cells: pd.DataFrame) -> np.ndarray:
        return within(self.spans, positions) & self.where.keeps(cells)


class Located(NamedTuple):
    """How each of a chunk's answered rows stands to an audit."""

    numbers: np.ndarray  # of its label, or -1
    is_copy: np.ndarray  # whether that label is of another row with its text
    unaudited: np.ndarray  # whether no sample was drawn from it
    survey_weights: np.ndarray


class Labels(NamedTuple):
    name: str  # what an error calls them
    # Candidates, in order. Each has its `y` (NaN for "can't tell"), its `weight` in rows, the
    # `stratum` that it was drawn in, whether it is `in_part` that `--where` keeps, and whether its
    # text `has_copies` that its label speaks for.
    rows: pd.DataFrame
    chunk_starts: dict[str, int]
    populations: Sequence[Population]
    mixed_in: int = 0  # unaudited rows that lie among those, and can't be told from them
    complete: bool = True  # whether the weights add up to the rows that they were drawn from
    has_a_known_scale: bool = False  # which was checked against the scorer's
    notes: Sequence[str] = ()
    warning: str | None = None

    def numbers(self, positions: np.ndarray) -> np.ndarray:
        """For each position, the number of its label, or -1."""
        return pd.Index(self.rows["position"]).get_indexer(positions)

    def with_a_weight(self) -> "Labels":
        return self._replace(rows=self.rows[self.rows["survey_weight"] > 0])

    def positions(self, chunk: Chunk) -> np.ndarray:
        """Where the chunk's answered rows are among all the table's written rows."""
        return self.chunk_starts[chunk.first_row] + chunk.answered_places

    def locate(self, chunk: Chunk) -> Located:
        positions = self.positions(chunk)
        numbers, is_copy = self.numbers(positions), np.zeros(len(positions), dtype=bool)
        if len(copied := _copied_texts(self.rows)):
            originals = copied.index.get_indexer(question_keys(chunk.answered_rows))
            is_copy = (originals >= 0) & (numbers < 0)
            numbers[is_copy] = copied.to_numpy()[originals[is_copy]]
        cells = chunk.table.iloc[chunk.answered]
        spoken_for = np.any([each.holds(positions, cells) for each in self.populations], axis=0)
        return Located(numbers, is_copy, ~spoken_for, chunk.survey_weights)

    def has(self, rows: pd.DataFrame) -> np.ndarray:
        """Whether each of some rows, given by its `chunk` and its `place` there, has a label."""
        positions = rows["chunk"].map(self.chunk_starts) + rows["place"]
        return self.numbers(positions.to_numpy(int)) >= 0


class LabelSource(Collector[T]):
    """A collector of an audit's rows. While it collects, a column's scale is still unknown."""

    @abstractmethod
    def candidates(self, found: T) -> Candidates: ...

    @abstractmethod
    def labels(self, found: T, scorer: Description, reader: Reader) -> Labels: ...

    def check(self, scale: Scale) -> None:
        """Refuse whatever can be refused before the table is read."""

    def places(self, chunk: RawChunk) -> np.ndarray:
        """Where a chunk's candidates are among its written rows."""
        return self.candidates(chunk.collected_by(self)).rows["position"].to_numpy()


def _copied_texts(rows: pd.DataFrame) -> pd.Series:
    """The numbers of the labels that were asked for once for several copies, by their keys."""
    numbers = np.flatnonzero(rows["has_copies"])
    copied = pd.Series(numbers, question_keys(rows.iloc[numbers]))
    return copied[~copied.index.duplicated() & (copied.index != 0)]


def within(spans: Sequence[range], positions: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(positions), dtype=bool)
    for span in spans:
        inside |= (span.start <= positions) & (positions < span.stop)
    return inside
