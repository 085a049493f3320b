"""What a chunk of rows adds to the shares. It is small, and any worker can make it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Basis, S
from sentiquant.analysis.grouping import Grouping, Groups, RowCounts
from sentiquant.analysis.periods import DatesSeen
from sentiquant.analysis.reader import BLANK, NO_LABEL, NO_NAME, Chunk, Reader, Tally
from sentiquant.analysis.sampling import Picked, Sample
from sentiquant.analysis.scorer import ScoredChunk, score
from sentiquant.quantify.changes import ProbabilitySums
from sentiquant.text.tokens import splitting_once

_LINES_WORTH_MERGING = 2_000


@dataclass(frozen=True)
class Counts:
    groups: Groups  # with their keys as the file spells them
    dates: DatesSeen
    tally: Tally
    examples: pd.DataFrame  # `text`, `aspect`, `answer`, its share's `rank`, and its `certainty`


@dataclass(frozen=True)
class Counting:
    """The job that workers are sent."""

    reader: Reader
    grouping: Grouping
    basis: Basis
    sample: Sample | None
    examples_a_label: int

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> Counts:
        return self.total(map(self._count, tables))

    def rows_to_score(self, table: pd.DataFrame) -> pd.DataFrame:
        return self._pick(self.reader.read(table)).chunk.answered_rows

    @splitting_once()
    def _count(self, table: pd.DataFrame) -> Counts:
        whole = self.reader.read(table)
        picked, weights = self._pick(whole)
        chunk = score(self.basis.scorer, picked)
        keys, dates = self.grouping.keys(self.reader, chunk)

        def by_row(sums: S) -> S:
            weighted = sums.scaled(weights) if self.sample else sums
            return weighted.among_zeros(chunk.answered, len(keys))

        rows = Groups(
            keys,
            counts=_row_counts(whole, Picked(chunk, weights)),
            sums=by_row(self.basis.row_sums(chunk)),
            probability_sums=by_row(ProbabilitySums.of_rows(chunk.outputs.probabilities)),
        )
        if self.reader.names:  # a row that names nothing belongs to no group
            rows = rows[np.flatnonzero(~chunk.rows["status"].isin([NO_NAME, BLANK]))]
        return Counts(rows.merged(), dates, chunk.tally, self._examples(chunk))

    def _pick(self, chunk: Chunk) -> Picked:
        return (
            self.sample.pick(chunk) if self.sample else Picked(chunk, np.ones(len(chunk.answered)))
        )

    def total(self, parts: Iterable[Counts]) -> Counts:
        """Of counts in the table's order."""
        groups: list[Groups] = []
        dates, tally, examples = DatesSeen(), Tally(), pd.DataFrame()
        for counts in parts:
            groups.append(counts.groups)
            # Merging only once the lines have doubled keeps the time linear.
            if sum(map(len, groups)) > max(2 * len(groups[0]), _LINES_WORTH_MERGING):
                groups = [Groups.concatenate(groups).merged()]
            dates.add(counts.dates)
            tally.add(counts.tally)
            if self.examples_a_label:
                examples = self._clearest(pd.concat([examples, counts.examples]))
        whole = Groups.concatenate(groups).merged() if len(groups) > 1 else groups[0]
        return Counts(whole, dates, tally, examples)

    def _examples(self, chunk: ScoredChunk) -> pd.DataFrame:
        if not self.examples_a_label:
            return pd.DataFrame()
        answers = chunk.outputs.labels
        rank = self.basis.scorer.scale.largest_share(answers)
        certainty = chunk.outputs.probabilities[np.arange(len(rank)), rank]
        rated = chunk.answered_rows.assign(answer=answers, rank=rank, certainty=certainty)
        return self._clearest(rated[(rated["status"] != NO_LABEL) & (rated["text"] != "")])

    def _clearest(self, rated: pd.DataFrame) -> pd.DataFrame:
        ranked = rated.sort_values("certainty", ascending=False, kind="stable")
        return ranked.drop_duplicates("text").groupby("rank").head(self.examples_a_label)


def _row_counts(whole: Chunk, picked: Picked) -> RowCounts:
    status = whole.rows["status"]
    answered, weights = np.zeros((2, len(status)))
    answered[whole.answered] = 1
    weights[picked.chunk.answered] = picked.weights
    return RowCounts(
        rows=answered,
        read=np.ones(len(status)),
        blank=(status == BLANK).to_numpy(float),
        no_label=(status == NO_LABEL).to_numpy(float),
        scored=np.sign(weights),
        squared_weights=weights**2,
    )
