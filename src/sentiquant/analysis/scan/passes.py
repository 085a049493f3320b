"""A pass over a table: each collector takes what it needs of every chunk, and adds that up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from types import MethodType
from typing import Any, Generic, TypeVar, cast

import pandas as pd

from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scan.workers import Workers
from sentiquant.files.source import Table

T = TypeVar("T")


@dataclass(frozen=True)
class RawChunk:
    """Some rows of a table. Each way of reading them is done once, when it is first asked for."""

    table: pd.DataFrame
    reader: Reader
    grouping: Grouping
    _done: dict[tuple[int, str], Any] = field(default_factory=dict)

    @cached_property
    def all_rows(self) -> Chunk:
        return self.reader.of_all_rows.read(self.table)

    @cached_property
    def kept(self) -> Chunk:
        """The rows that `--where` keeps, unless their weight is 0."""
        return self.reader.read(self.table) if self.reader.leaves_rows_out else self.all_rows

    @cached_property
    def keys(self) -> tuple[pd.DataFrame, DatesSeen]:
        """The group and period of each kept row."""
        return self.grouping.keys(self.reader, self.kept)

    def collected_by(self, collector: "Collector[T]") -> T:
        return self.once(collector.collect)

    def once(self, method: Callable[["RawChunk"], T]) -> T:
        """What an object's method makes of this chunk, which is kept for later calls."""
        key = id(cast(MethodType, method).__self__), method.__name__
        if key not in self._done:
            self._done[key] = method(self)
        return self._done[key]


class Collector(ABC, Generic[T]):
    """Something to gather in a pass. It is sent to workers, so it keeps no state."""

    reads_rows = True  # with the reader; if not, it needs only its own columns
    needs_every_column = False

    @property
    def own_columns(self) -> Sequence[str]:
        return ()

    @abstractmethod
    def collect(self, chunk: RawChunk) -> T: ...

    @abstractmethod
    def add(self, earlier: T, later: T) -> T: ...

    def size(self, total: T) -> int:
        """How costly a total is to add to. Only one that grows with the table needs to say."""
        return 0


@dataclass(frozen=True)
class Collected:
    collectors: Sequence[Collector]
    totals: Sequence[Any]

    def __getitem__(self, collector: Collector[T]) -> T:
        return self.totals[list(map(id, self.collectors)).index(id(collector))]


@dataclass(frozen=True)
class Pass:
    collectors: Sequence[Collector]
    reader: Reader
    grouping: Grouping

    @property
    def columns(self) -> list[str]:
        own = [name for each in self.collectors for name in each.own_columns]
        if any(each.reads_rows for each in self.collectors):
            return [*self.grouping.needed_columns(self.reader), *own]
        return own

    def run(self, table: Table, workers: Workers) -> Collected:
        """Read the table once or, with no collector, not at all."""
        if not self.collectors:
            return Collected([], [])
        others = any(each.needs_every_column for each in self.collectors)
        with closing(workers.run(self._collect, table, self.columns, others=others)) as tasks:
            # A worker adds up its own piece. So must this, or the last digits would differ.
            pieces = groupby(tasks, key=lambda done: done.piece_number)
            totals = self._total(self._total(done.result for done in own) for _, own in pieces)
        return Collected(self.collectors, totals)

    def _collect(self, number: int, tables: Iterable[pd.DataFrame]) -> list[Any]:
        chunks = (RawChunk(table, self.reader, self.grouping) for table in tables)
        return self._total(list(map(chunk.collected_by, self.collectors)) for chunk in chunks)

    def _total(self, parts: Iterable[list[Any]]) -> list[Any]:
        """Add the parts in order. Pairing those of like size keeps time and memory near linear."""
        held: list[list[Any]] = []
        for part in parts:
            while held and self._size(held[-1]) <= 2 * self._size(part):
                part = self._add(held.pop(), part)
            held.append(part)
        total = held.pop()
        while held:
            total = self._add(held.pop(), total)
        return total

    def _add(self, earlier: list[Any], later: list[Any]) -> list[Any]:
        each = zip(self.collectors, earlier, later, strict=True)
        return [collector.add(first, second) for collector, first, second in each]

    def _size(self, totals: list[Any]) -> int:
        return sum(each.size(total) for each, total in zip(self.collectors, totals, strict=True))
