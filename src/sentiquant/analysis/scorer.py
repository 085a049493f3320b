"""What gives rows their labels. Nothing else in this package knows how that is done."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import CUT, Chunk, Tally
from sentiquant.quantify.counting import CC, Outputs
from sentiquant.quantify.drift import DriftCheck
from sentiquant.quantify.intervals import HeldOutErrors
from sentiquant.quantify.scenarios import Scenarios
from sentiquant.scales import Scale


class Scorer(Protocol):
    """A trained `Predictor` is one. `rows` have the columns `text` and `aspect`."""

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

    def answer(self, rows: pd.DataFrame) -> Outputs: ...

    def cut(self, rows: pd.DataFrame) -> np.ndarray:
        """For each row, whether its text is too long to be read whole."""

    def explain(self, rows: pd.DataFrame, labels: np.ndarray) -> list[str]:
        """The words behind each answer. If it can't tell, it raises `InputError`."""

    def has_trained_on(self, text_keys: np.ndarray) -> np.ndarray: ...

    @property
    def counting(self) -> CC:
        """How its answers become shares, where there is no audit."""

    # What validation showed of it, if it had any:

    @property
    def errors(self) -> Scenarios | HeldOutErrors | None: ...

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
        return Tally(statuses, set(self.rows["name"].unique()) if "name" in self.rows else set())


def score(scorer: Scorer, chunk: Chunk) -> ScoredChunk:
    rows = chunk.answered_rows
    status = chunk.rows["status"].to_numpy(copy=True)
    status[chunk.answered[scorer.cut(rows)]] = CUT
    return ScoredChunk(
        table=chunk.table,
        rows=chunk.rows.assign(status=status),
        answered=chunk.answered,
        written=chunk.written,
        outputs=scorer.answer(rows),
    )
