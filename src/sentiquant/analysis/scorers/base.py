"""What gives rows their labels. Nothing else in this package knows how that is done."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.reader import CUT, NO_LABEL, UNREADABLE, Chunk, Tally
from sentiquant.analysis.scorers.answer_column import AnswerColumn
from sentiquant.errors import InputError
from sentiquant.inference.drift import DriftCheck
from sentiquant.inference.intervals import ValidationErrors
from sentiquant.quantify.counting import CC, Outputs
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.scales import OFF_THE_SCALE, Scale
from sentiquant.text.unread import Unread

SYNTHETIC = "The model was trained on synthetic data, so its answers say little about real texts."


class Scorer(Protocol):
    """A trained `Predictor` is one, and the package `scorers` has the others.

    `rows` have the columns `text` and `aspect`, and those that its `answer_column` reads.
    """

    @property
    def scale(self) -> Scale: ...

    @property
    def columns(self) -> Mapping[str, str]:
        """The columns to look for unless a user names others, by role."""

    @property
    def non_answers(self) -> Sequence[str] | None:
        """The texts that count as blank unless a user lists others. `None` is the usual list."""

    @property
    def uses_aspect(self) -> bool: ...

    @property
    def gives_probabilities(self) -> bool:
        """If not, those of `answer` only repeat its labels."""

    @property
    def answer_column(self) -> AnswerColumn | None:
        """If its answers are in the table."""

    @property
    def cache(self) -> ScoreCache | None:
        """If it is slow enough to have one, even one that is turned off."""

    def answer(self, rows: pd.DataFrame) -> Outputs: ...

    def taught(self, rows: pd.DataFrame, truth: np.ndarray, counts: np.ndarray) -> "Scorer":
        """After it has learnt from an audit's rows what its labels mean on the user's scale."""

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        """For each row, the part of its text that it can't read: see `Unread`."""

    def explain(self, rows: pd.DataFrame, labels: np.ndarray) -> list[str]:
        """The words behind each answer. If it can't tell, it raises `InputError`."""

    def has_trained_on(self, text_keys: np.ndarray) -> np.ndarray: ...

    @property
    def counting(self) -> CC:
        """How its answers become shares, where there is no audit."""

    @property
    def validated(self) -> bool: ...

    # What validation showed of it:

    @property
    def errors(self) -> ValidationErrors | None: ...

    @property
    def drift(self) -> DriftCheck | None: ...

    @property
    def baseline(self) -> "Scorer | None": ...


@dataclass(frozen=True)
class ScoredChunk(Chunk):
    outputs: Outputs  # for the rows in `answered`

    @property
    def tally(self) -> Tally:
        statuses = Counter(self.rows["status"].value_counts().to_dict())
        tally = Tally(statuses, set(self.rows["name"].unique()) if "name" in self.rows else set())
        if "corrected" in self.rows:
            tally.corrected = int(self.answered_rows["corrected"].sum())
        if statuses[NO_LABEL]:
            tally.add_no_labels(self.rows["cell"][self.rows["status"] == NO_LABEL])
        return tally


def score(scorer: Scorer, chunk: Chunk, *, answers_all: bool = False) -> ScoredChunk:
    """A text that the scorer can't read gets no answer, unless an audit is to correct them all."""
    rows, answered = chunk.answered_rows, chunk.answered
    unread = scorer.unread(rows)
    unreadable = unread == Unread.MOST
    status = chunk.rows["status"].to_numpy(copy=True)
    status[answered[unread == Unread.THE_END]] = CUT
    status[answered[unreadable]] = UNREADABLE

    outputs = scorer.answer(rows)
    if not answers_all and unreadable.any():
        outputs, answered = outputs[~unreadable], answered[~unreadable]
    marked = replace(chunk, rows=chunk.rows.assign(status=status), answered=answered)
    return ScoredChunk(**vars(marked), outputs=outputs)


@contextmanager
def suggesting_a_scale(scorer: Scorer) -> Iterator[None]:
    """Around reading a user's labels. A scorer that wasn't trained can be folded onto theirs."""
    try:
        yield
    except InputError as error:
        if scorer.validated or OFF_THE_SCALE not in str(error):
            raise
        raise InputError(
            f'{error} To name your own labels, list them in order, as in --scale "bad,ok,good".'
        ) from None
