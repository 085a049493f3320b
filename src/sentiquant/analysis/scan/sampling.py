"""A random sample of each group and period, to be scored in place of all their rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.periods import DatesSeen, Periods
from sentiquant.analysis.scan.reader import Chunk
from sentiquant.data.rows import one_spelling_each


@dataclass(frozen=True)
class Sample:
    drawn: dict[str, pd.Series]  # for each chunk's first row, weights by position

    def weights(self, chunk: Chunk, audited: np.ndarray) -> np.ndarray:
        """How many rows each stands for. Audited rows are always scored, for themselves alone."""
        weights = np.zeros(len(chunk.rows))
        weights[audited] = 1
        if (drawn := self.drawn.get(chunk.first_row)) is not None:
            weights[drawn.index] = drawn
        return weights


class Lots(NamedTuple):
    """Each row has its keys, its `chunk`, its `position` there, its `lot`, and `rows`.

    A group's `rows` add up to its size.
    """

    leading: pd.DataFrame  # each group's lowest lots so far
    perhaps_audited: pd.DataFrame  # all kept until it is known which are; with their `place`


@dataclass(frozen=True)
class Sampler(Collector[Lots]):
    """Every row draws a lot, and each group's lowest are its sample.

    A row's lot is the same under any grouping, so a finer one needs few new scores.
    """

    rows: int  # from each group and period
    seed: int
    keeps_texts: bool  # for the forecast
    perhaps_audited: Callable[[RawChunk], np.ndarray] | None  # gives `Chunk.places`

    def collect(self, chunk: RawChunk) -> Lots:
        kept, (keys, _) = chunk.kept, chunk.keys
        rng = np.random.default_rng([self.seed, *kept.first_row.encode()])
        lots = keys.set_axis([f"key_{n}" for n in range(keys.shape[1])], axis="columns").assign(
            chunk=kept.first_row, position=range(len(keys)), lot=rng.random(len(keys)), rows=1
        )
        if self.keeps_texts:
            lots = lots.assign(text=kept.rows["text"].array, aspect=kept.rows["aspect"].array)
        lots = lots.iloc[kept.answered]
        places = kept.answered_places
        held = np.isin(places, self.perhaps_audited(chunk) if self.perhaps_audited else [])
        return Lots(self._lowest(lots[~held]), lots[held].assign(place=places[held]))

    def add(self, earlier: Lots, later: Lots) -> Lots:
        leading, perhaps_audited = map(pd.concat, zip(earlier, later, strict=True))
        return Lots(self._lowest(leading), perhaps_audited)

    def size(self, total: Lots) -> int:
        return sum(map(len, total))

    def draw(
        self, lots: Lots, is_audited: np.ndarray, periods: Periods | None, dates: DatesSeen
    ) -> tuple[Sample, pd.DataFrame]:
        """The sample, and its rows. `is_audited` is for each of `lots.perhaps_audited`."""
        rows = pd.concat([lots.leading, lots.perhaps_audited[~is_audited]], ignore_index=True)
        # Only now is it known which spellings are one group, and what the dates mean.
        keys = {name: one_spelling_each(cells) for name, cells in rows.filter(like="key_").items()}
        if periods:
            last = list(keys)[-1]
            keys[last] = periods.resolve(rows[last], dates)
        drawn = self._lowest(rows.assign(**keys))
        weights = _by_group(drawn)["rows"].transform("mean").set_axis(drawn["position"])
        return Sample(dict(iter(weights.groupby(drawn["chunk"].to_numpy())))), drawn

    def _lowest(self, lots: pd.DataFrame) -> pd.DataFrame:
        """Each group's lowest lots. Its first row takes over the count of those that go."""
        ranked = lots.sort_values("lot", kind="stable", ignore_index=True)
        groups = _by_group(ranked)
        turn = groups.cumcount()
        sizes = groups["rows"].transform("sum").where(turn == 0, 0)
        return ranked.assign(rows=sizes)[turn < self.rows]


def _by_group(lots: pd.DataFrame) -> "pd.api.typing.DataFrameGroupBy":
    keys = list(lots.filter(like="key_"))
    return lots.groupby(keys or np.zeros(len(lots)), sort=False)


def lowest_hashes(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """A random sample of rows that are indexed by their hashes, whatever their order or copies."""
    return rows[~rows.index.duplicated()].sort_index().iloc[:count]
