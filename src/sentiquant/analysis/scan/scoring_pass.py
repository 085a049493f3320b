"""The second pass, which scores each row once and adds it to its group's totals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.basis import Basis, ScoredChunk
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import Chunk, Status
from sentiquant.analysis.scan.sampling import Sample
from sentiquant.analysis.scan.tally import Tally
from sentiquant.analysis.scan.totals import Design, RowCounts, Totals
from sentiquant.analysis.scan.views import Views
from sentiquant.data.copies import copy_keys, keys_of, paired
from sentiquant.text.tokens import splitting_once


class ScoredRows(NamedTuple):
    chunk: ScoredChunk
    design: Design  # of its answered rows
    totals: Totals  # with a line for each of all its rows


@dataclass(frozen=True)
class Scored:
    """What the pass keeps of some rows. Keys are as the file spells them."""

    totals: Totals
    dates: DatesSeen
    tally: Tally


@dataclass(frozen=True)
class Scoring(Collector[Scored]):
    basis: Basis
    views: Views
    sample: Sample | None

    @property
    def own_columns(self) -> Sequence[str]:
        return self.basis.columns

    def collect(self, chunk: RawChunk) -> Scored:
        scored, _, rows = self.rows(chunk)
        if chunk.reader.names:  # a row that names nothing belongs to no group
            rows = rows[np.flatnonzero(scored.has_an_opinion)]
        return Scored(rows.merged(), chunk.keys[1], Tally.of(scored))

    def add(self, earlier: Scored, later: Scored) -> Scored:
        return Scored(
            earlier.totals + later.totals,
            earlier.dates + later.dates,
            earlier.tally + later.tally,
        )

    def size(self, total: Scored) -> int:
        return total.totals.size

    def rows(self, chunk: RawChunk) -> ScoredRows:
        """The chunk's rows, which are scored once for all the collectors that need them."""
        return chunk.once(self._score)

    @splitting_once()
    def _score(self, chunk: RawChunk) -> ScoredRows:
        stands_for = self._stands_for(chunk.kept)
        scored = self.basis.score(replace(chunk.kept, answered=np.flatnonzero(stands_for)))
        answered, keys, status = scored.answered, chunk.keys[0], scored.rows["status"]
        respondents = chunk.reader.survey.respondents(scored.table)[answered]
        design = Design(
            stands_for[answered], scored.survey_weights, respondents, _text_keys(scored)
        )

        answers, basis_sums = scored.scores.probabilities, self.basis.row_sums(scored)
        if self.sample:
            basis_sums = basis_sums.scaled(design.stands_for)
        in_views = self.views.shares.of_rows(answers), self.views.measure.of_rows(answers)
        totals = Totals.of_rows(keys.iloc[answered], design, basis_sums, answers, in_views)
        left_by_an_llm = stands_for * status.isin(Status.LEFT_BY_AN_LLM).to_numpy(float)
        row_counts = RowCounts(
            read=np.ones(len(status)),
            blank=(status == Status.BLANK).to_numpy(float),
            no_label=(status == Status.NO_LABEL).to_numpy(float) + left_by_an_llm,
            unreadable=stands_for * (status == Status.UNREADABLE).to_numpy(float),
        )
        return ScoredRows(
            scored, design, replace(totals.among(keys, answered), row_counts=row_counts)
        )

    def _stands_for(self, chunk: Chunk) -> np.ndarray:
        """How many rows each row stands for. One that is not to be scored has 0."""
        if self.sample:
            return self.sample.weights(chunk, self.basis.audited(chunk))
        stands_for = np.zeros(len(chunk.rows))
        stands_for[chunk.answered] = 1
        return stands_for


def _text_keys(chunk: Chunk) -> np.ndarray:
    """A key for each answered row's text. A stock answer has one only for its own mentions."""
    rows = chunk.answered_rows
    keys = copy_keys(rows["text"])
    if "source" not in rows:
        return keys
    of_the_source = paired(keys_of(pd.Series([chunk.first_row])), rows["source"].to_numpy())
    return np.where((keys == 0) & rows["source"].duplicated(keep=False), of_the_source, keys)
