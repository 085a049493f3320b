"""A basis is what shares and their intervals rest on: validation, an audit, or a plain count."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.reader import Chunk, Status
from sentiquant.analysis.scorers.base import Scorer, score_on_the_scale
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.sums import Sizes, Sums
from sentiquant.text.unread import Unread

S = TypeVar("S", bound=Sums)

_STATUSES = {
    Unread.THE_END: Status.CUT,
    Unread.MOST: Status.UNREADABLE,
    Unread.REFUSED: Status.REFUSED,
    Unread.INVALID: Status.INVALID,
}


@dataclass(frozen=True)
class ScoredChunk(Chunk):
    scores: Scores  # of the rows in `answered`

    @classmethod
    def of(cls, chunk: Chunk, scores: Scores, *, is_audited: bool = False) -> Self:
        """A text that the scorer didn't answer is left out, unless an audit corrects them all."""
        answered, unanswered = chunk.answered, scores.unanswered
        status = chunk.rows["status"].to_numpy(copy=True)
        for unread, its_status in _STATUSES.items():
            status[answered[scores.unread == unread]] = its_status
        if not is_audited and unanswered.any():
            scores, answered = scores[~unanswered], answered[~unanswered]
        marked = replace(chunk, rows=chunk.rows.assign(status=status), answered=answered)
        return cls(**vars(marked), scores=scores)


class Advice(NamedTuple):
    """On more labels for an audit."""

    text: str
    labels_needed: int | None  # None if no number is enough
    least_width: float  # of the intervals, if every row had a label


class GroupEstimates(NamedTuple):
    estimate: Estimate  # for the file's own rows
    bases: np.ndarray  # what each group's rests on, as the column `basis` names it
    notes: Sequence[str] = ()  # the same in words
    # The part of the labels' variance that the answers show, or None if they are the labels.
    seen: float | None = 0.0
    label_weights: np.ndarray | float = 1.0  # how heavy each label's rows are, if an audit shows it
    advice: Callable[..., Advice] | None = None  # given the width that chance alone gives


class Basis(ABC, Generic[S]):
    name: str  # as the column `basis` has it
    quantifier: str | None = None  # the name of the one that makes the shares, if any does
    warning: str | None = None  # a reason to doubt the figures
    columns: Sequence[str] = ()  # those that it reads, beside the reader's

    def __init__(self, scorer: Scorer, level: float) -> None:
        self.scorer, self.level = scorer, level

    def score(self, chunk: Chunk) -> ScoredChunk:
        return ScoredChunk.of(chunk, score_on_the_scale(self.scorer, chunk.answered_rows))

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        """Its answers for any rows, such as the parts of texts."""
        return score_on_the_scale(self.scorer, rows).probabilities

    def recalibrated(self, probabilities: np.ndarray) -> np.ndarray:
        """The probabilities as the labels that it knows would have them."""
        return probabilities

    def audited(self, chunk: Chunk) -> np.ndarray:
        """The positions of the rows whose true labels it knows."""
        return np.zeros(0, dtype=int)

    @abstractmethod
    def row_sums(self, chunk: ScoredChunk) -> S:
        """What each answered row adds to its group, by its survey weight."""

    def reconsidered(self, whole: S) -> "Basis":
        """The basis that holds once all rows have been seen. `whole` is their total."""
        return self

    @abstractmethod
    def estimate(self, sums: S, sizes: Sizes) -> GroupEstimates:
        """The shares of groups that each have a scored row."""

    def _for_every_group(
        self, estimate: Estimate, *notes: str, seen: float | None = 0.0
    ) -> GroupEstimates:
        return GroupEstimates(estimate, np.full(len(estimate.shares), self.name), notes, seen)
