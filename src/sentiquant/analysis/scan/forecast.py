"""What a slow scorer will take over a table, in time or in tokens, said before it starts."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.sampling import lowest_hashes
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.llm.asking import Llm
from sentiquant.console import say, two_digits
from sentiquant.runtime.score_cache import ScoreCache

SAMPLE_ADVICE = "For shares, `quantify --sample 200` scores only 200 rows of each group and period."
_STUDENT_ADVICE = (
    "For so many texts, `sentiquant init NAME --data FILE --teacher MODEL` has this model label a "
    "sample, and trains a fast one on its answers."
)

_KEPT = 1000  # texts; their number is then known to about 3%
_WARM_UP, _TIMED = 4, 48  # texts, whose scores go into the cache
_WORTH_TIMING = 100  # texts
WORTH_SAYING = 30  # seconds
_WORTH_A_STUDENT = 10_000  # texts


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

    def joined(self, other: "TextSketch") -> "TextSketch":
        lowest = lowest_hashes(pd.concat([self.lowest, other.lowest]), _KEPT)
        return TextSketch(self.rows + other.rows, lowest)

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
        return earlier.joined(later)


def forecast(texts: TextSketch, scorer: Scorer, advice: str, *, on_workers: bool) -> None:
    """Say what the texts that the cache lacks will take. Past an LLM's limit, refuse them."""
    cache, llm = scorer.description.cache, scorer.description.llm
    assert cache
    new = texts.lowest[scorer.description.lacks(texts.lowest)]
    if new.empty:
        return
    count = texts.distinct * len(new) / len(texts.lowest)
    if advice and count >= _WORTH_A_STUDENT:
        advice = f"{advice}\n{_STUDENT_ADVICE}"
    if llm:
        _announce(llm, new, count, advice)
    elif wait := _the_wait(scorer, new, count, on_workers=on_workers):
        kept = " If you stop it, what was scored is kept." if cache.on else ""
        say(f"{wait}{kept} {advice}".rstrip())


@contextmanager
def saying_what_was_used(scorer: Scorer | None) -> Iterator[None]:
    """End an LLM's run with its tokens, even if it fails."""
    try:
        yield
    finally:
        if scorer and (llm := scorer.description.llm):
            llm.spending.say_what_was_used()


def _announce(llm: Llm, sample: pd.DataFrame, count: float, advice: str) -> None:
    """`sample` is a random one of the `count` texts that are to be sent."""
    number = f"{count:,.0f}" if count == len(sample) else f"about {two_digits(count):,.0f}"
    what = f"{number} {'text' if count == 1 else 'texts'}"
    llm.spending.announce(what, llm.tokens_for(sample) * count / len(sample), advice)
    if count >= _WORTH_A_STUDENT and advice:
        say(advice)


def _the_wait(scorer: Scorer, new: pd.DataFrame, count: float, *, on_workers: bool) -> str | None:
    """Time a few of the `new` texts. None if the wait is not worth a message."""
    if len(new) < _WORTH_TIMING:
        return None
    scorer.score(new.iloc[:_WARM_UP])
    started = time.perf_counter()
    scorer.score(new.iloc[_WARM_UP : _WARM_UP + _TIMED])
    seconds = count * (time.perf_counter() - started) / _TIMED
    if seconds < WORTH_SAYING:
        return None
    where = " in one process like this" if on_workers else ""
    return f"Scoring about {two_digits(count):,.0f} texts takes about {_in_words(seconds)}{where}."


def _in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{round(seconds, -1):.0f} seconds"
