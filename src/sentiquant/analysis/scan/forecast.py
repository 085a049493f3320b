"""How long an encoder will take over a table, said before it starts."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from sentiquant.analysis.scan.sampling import lowest_hashes
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.console import say
from sentiquant.files.source import Table

RowsToScore = Callable[[pd.DataFrame], pd.DataFrame]

SAMPLE_ADVICE = "For shares, `quantify --sample 200` scores only 200 rows of each group and period."

_KEPT = 1000  # texts; their number is then known to about 3%
_WARM_UP, _TIMED = 4, 48  # texts, whose scores go into the cache
_WORTH_TIMING = 100  # texts
_WORTH_SAYING = 30  # seconds


@dataclass(frozen=True)
class _Texts:
    """The distinct texts with the lowest hashes are a random sample, and show how many there are.

    This is the k-minimum-values sketch of Bar-Yossef and others (2002).
    """

    rows: int
    lowest: pd.DataFrame  # indexed by their hashes

    @property
    def distinct(self) -> float:
        if len(self.lowest) < _KEPT:
            return len(self.lowest)
        return min((_KEPT - 1) * 2.0**64 / self.lowest.index[-1], self.rows)


def forecast(
    table: Table,
    columns: Sequence[str],
    rows_to_score: RowsToScore,
    scorer: Scorer,
    workers: Workers,
    advice: str = "",
) -> None:
    """It reads the table once more, which is nothing beside an encoder."""
    if not (cache := scorer.cache):
        return
    job = partial(_survey, rows_to_score, cache.key_columns)
    texts = _total(done.result for done in workers.run(job, table, columns, others=False))
    new = texts.lowest[~cache.holds(texts.lowest)]
    if len(new) < _WORTH_TIMING:
        return
    count = texts.distinct * len(new) / len(texts.lowest)
    scorer.answer(new.iloc[:_WARM_UP])
    started = time.perf_counter()
    scorer.answer(new.iloc[_WARM_UP : _WARM_UP + _TIMED])
    seconds = count * (time.perf_counter() - started) / _TIMED
    if seconds >= _WORTH_SAYING:
        rounded = float(f"{count:.2g}")
        takes = f"Scoring about {rounded:,.0f} texts takes about {_in_words(seconds)}"
        where = " in one process like this" if workers.scheduler else ""
        kept = "If you stop it, what was scored is kept." if cache.on else ""
        say(" ".join(filter(None, [f"{takes}{where}.", kept, advice])))


def _survey(
    rows_to_score: RowsToScore, key_columns: list[str], number: int, tables: Iterable[pd.DataFrame]
) -> _Texts:
    def hashed(rows: pd.DataFrame) -> _Texts:
        hashes = pd.util.hash_pandas_object(rows[key_columns], index=False)
        return _Texts(len(rows), rows[["text", "aspect"]].set_axis(hashes.to_numpy()))

    return _total(hashed(rows_to_score(table)) for table in tables)


def _total(parts: Iterable[_Texts]) -> _Texts:
    rows, lowest = 0, None
    for part in parts:
        rows += part.rows
        lowest = lowest_hashes(lowest, part.lowest, _KEPT)
    return _Texts(rows, lowest)


def _in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{round(seconds, -1):.0f} seconds"
