"""How long a slow scorer will take over a table, said before it starts."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.sampling import lowest_hashes
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.runtime.score_cache import ScoreCache

SAMPLE_ADVICE = "For shares, `quantify --sample 200` scores only 200 rows of each group and period."

_KEPT = 1000  # texts; their number is then known to about 3%
_WARM_UP, _TIMED = 4, 48  # texts, whose scores go into the cache
_WORTH_TIMING = 100  # texts
WORTH_SAYING = 30  # seconds


class TextSketch(NamedTuple):
    """The distinct texts with the lowest hashes are a random sample, and show how many there are.

    This is the k-minimum-values sketch of Bar-Yossef and others (2002).
    """

    rows: int
    lowest: pd.DataFrame  # indexed by their hashes

    @classmethod
    def of(cls, rows: pd.DataFrame, cache: ScoreCache) -> "TextSketch":
        hashes = pd.util.hash_pandas_object(rows[cache.key_columns], index=False).to_numpy()
        return cls(len(rows), lowest_hashes(rows[["text", "aspect"]].set_axis(hashes), _KEPT))

    @property
    def distinct(self) -> float:
        if len(self.lowest) < _KEPT:
            return len(self.lowest)
        return min((_KEPT - 1) * 2.0**64 / self.lowest.index[-1], self.rows)


def _answered_rows(chunk: RawChunk) -> pd.DataFrame:
    return chunk.kept.answered_rows


@dataclass(frozen=True)
class TextCounter(Collector[TextSketch]):
    cache: ScoreCache
    rows_to_score: Callable[[RawChunk], pd.DataFrame] = _answered_rows
    columns: Sequence[str] = ()

    @property
    def own_columns(self) -> Sequence[str]:
        return self.columns

    def collect(self, chunk: RawChunk) -> TextSketch:
        return TextSketch.of(self.rows_to_score(chunk), self.cache)

    def add(self, earlier: TextSketch, later: TextSketch) -> TextSketch:
        lowest = lowest_hashes(pd.concat([earlier.lowest, later.lowest]), _KEPT)
        return TextSketch(earlier.rows + later.rows, lowest)


def forecast(texts: TextSketch, scorer: Scorer, *, on_workers: bool) -> str | None:
    """Time a few of the texts that the cache lacks. None if the wait is not worth a message."""
    cache = scorer.description.cache
    assert cache
    new = texts.lowest[~cache.holds(texts.lowest)]
    if len(new) < _WORTH_TIMING:
        return None
    count = texts.distinct * len(new) / len(texts.lowest)
    scorer.score(new.iloc[:_WARM_UP])
    started = time.perf_counter()
    scorer.score(new.iloc[_WARM_UP : _WARM_UP + _TIMED])
    seconds = count * (time.perf_counter() - started) / _TIMED
    if seconds < WORTH_SAYING:
        return None
    rounded = float(f"{count:.2g}")
    where = " in one process like this" if on_workers else ""
    kept = " If you stop it, what was scored is kept." if cache.on else ""
    return f"Scoring about {rounded:,.0f} texts takes about {_in_words(seconds)}{where}.{kept}"


def _in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{round(seconds, -1):.0f} seconds"
