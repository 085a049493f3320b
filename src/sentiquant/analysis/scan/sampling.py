"""A random sample of each group and period, to be scored in place of all their rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scan.workers import Workers
from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.files.source import Table

Audited = Callable[[Chunk], np.ndarray]  # the positions of a chunk's rows that have a label

_ROWS_WORTH_TRIMMING = 100_000


class Picked(NamedTuple):
    chunk: Chunk  # whose `answered` are those to score
    weights: np.ndarray  # how many rows each of those stands for


@dataclass(frozen=True)
class Sample:
    audited: Audited  # those are always scored, and stand for themselves
    drawn: dict[str, pd.Series]  # for each chunk's first row, weights by position

    def pick(self, chunk: Chunk) -> Picked:
        weights = np.zeros(len(chunk.rows))
        weights[self.audited(chunk)] = 1
        if (drawn := self.drawn.get(chunk.first_row)) is not None:
            weights[drawn.index] = drawn
        scored = np.flatnonzero(weights)
        return Picked(replace(chunk, answered=scored), weights[scored])


@dataclass(frozen=True)
class Sampling:
    rows: int  # from each group and period
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.rows, int | np.integer) or self.rows < 1 or self.seed < 0:
            raise InputError("--sample is a number of rows, from 1 up, and --seed is not negative.")

    def draw(
        self, table: Table, reader: Reader, grouping: Grouping, audited: Audited, workers: Workers
    ) -> Sample:
        lottery = _Lottery(self, reader, grouping, audited)
        tasks = workers.run(lottery, table, grouping.needed_columns(reader), others=False)
        lots = lottery.total(done.result for done in tasks)
        # Only now is it known which spellings are one group, and what the dates mean.
        keys = {name: fold_case(cells) for name, cells in lots.leading.filter(like="key_").items()}
        if periods := grouping.periods:
            last = list(keys)[-1]
            try:
                keys[last] = periods.resolve(lots.leading[last], lots.dates)
            except InputError as error:
                raise InputError(f"{table.name}: {error}") from error
        drawn = lottery.lowest(lots.leading.assign(**keys))
        weights = _by_group(drawn)["rows"].transform("mean").set_axis(drawn["position"])
        return Sample(audited, dict(iter(weights.groupby(drawn["chunk"].to_numpy()))))


@dataclass
class _Lots:
    # The keys, `chunk`, `position` and `lot`. A group's `rows` add up to its size.
    leading: pd.DataFrame
    dates: DatesSeen = field(default_factory=DatesSeen)


@dataclass(frozen=True)
class _Lottery:
    """The job that workers are sent. Every row draws a lot, and each group's lowest win.

    A row's lot is the same under any grouping, so a finer one needs few new scores.
    """

    sampling: Sampling
    reader: Reader
    grouping: Grouping
    audited: Audited

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> _Lots:
        return self.total(map(self._draw, tables))

    def total(self, parts: Iterable[_Lots]) -> _Lots:
        held: list[pd.DataFrame] = []
        dates = DatesSeen()
        for part in parts:
            held.append(part.leading)
            dates.add(part.dates)
            if sum(map(len, held)) > max(2 * len(held[0]), _ROWS_WORTH_TRIMMING):
                held = [self.lowest(pd.concat(held))]
        return _Lots(self.lowest(pd.concat(held)), dates)

    def lowest(self, lots: pd.DataFrame) -> pd.DataFrame:
        """A group's first row takes over the count of those that are dropped."""
        ranked = lots.sort_values("lot", kind="stable", ignore_index=True)
        groups = _by_group(ranked)
        turn = groups.cumcount()
        sizes = groups["rows"].transform("sum").where(turn == 0, 0)
        return ranked.assign(rows=sizes)[turn < self.sampling.rows]

    def _draw(self, table: pd.DataFrame) -> _Lots:
        chunk = self.reader.read(table)
        keys, dates = self.grouping.keys(self.reader, chunk)
        rng = np.random.default_rng([self.sampling.seed, *chunk.first_row.encode()])
        lots = keys.set_axis([f"key_{n}" for n in range(keys.shape[1])], axis="columns").assign(
            chunk=chunk.first_row, position=range(len(keys)), lot=rng.random(len(keys)), rows=1
        )
        return _Lots(lots.iloc[np.setdiff1d(chunk.answered, self.audited(chunk))], dates)


def _by_group(lots: pd.DataFrame) -> "pd.api.typing.DataFrameGroupBy":
    keys = list(lots.filter(like="key_"))
    return lots.groupby(keys or np.zeros(len(lots)), sort=False)


def lowest_hashes(kept: pd.DataFrame | None, more: pd.DataFrame, count: int) -> pd.DataFrame:
    """Of rows that are indexed by their hashes: a random sample, whatever their order or copies."""
    both = pd.concat([kept, more])
    return both[~both.index.duplicated()].sort_index().iloc[:count]
