"""What a chunk of rows adds to the shares. It is small, and any worker can make it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Basis
from sentiquant.analysis.grouping import Grouping, Groups
from sentiquant.analysis.periods import DatesSeen
from sentiquant.analysis.reader import BLANK, NO_NAME, Reader, Tally, free_name
from sentiquant.analysis.scorer import ScoredChunk, Scorer, score
from sentiquant.quantify.changes import ProbabilitySums
from sentiquant.text.tokens import splitting_once

_RESULT_COLUMNS = ("label", "share", "mean", "low", "high", "rows", "blank", "change", "basis")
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

    scorer: Scorer
    reader: Reader
    grouping: Grouping
    basis: Basis
    examples_a_label: int

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> Counts:
        return self.total(map(self._count, tables))

    @splitting_once()
    def _count(self, table: pd.DataFrame) -> Counts:
        chunk = score(self.scorer, self.reader.read(table))
        keys, dates = self._keys(chunk)
        status = chunk.rows["status"].to_numpy()
        sums = self.basis.row_sums(chunk).among_zeros(chunk.answered, len(status))
        probability_sums = ProbabilitySums.of_rows(chunk.outputs.probabilities)
        probability_sums = probability_sums.among_zeros(chunk.answered, len(status))
        rows = Groups(keys, blank=status == BLANK, sums=sums, probability_sums=probability_sums)
        if self.reader.names:  # a row that names nothing belongs to no group
            rows = rows[np.flatnonzero(~np.isin(status, [NO_NAME, BLANK]))]
        return Counts(rows.merged(), dates, chunk.tally, self._examples(chunk))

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

    def _keys(self, chunk: ScoredChunk) -> tuple[pd.DataFrame, DatesSeen]:
        keys = {}
        for name, values in self.reader.group_keys(chunk, self.grouping.by).items():
            keys[f"{name} (group)" if name in _RESULT_COLUMNS else name] = values.array
        dates = DatesSeen()
        if periods := self.grouping.periods:
            days, dates = periods.keys(chunk.table)
            keys[free_name(periods.every, keys)] = days.array
        return pd.DataFrame(keys, index=range(len(chunk.rows))), dates

    def _examples(self, chunk: ScoredChunk) -> pd.DataFrame:
        if not self.examples_a_label:
            return pd.DataFrame()
        answers = chunk.outputs.labels
        rank = self.scorer.scale.largest_share(answers)
        certainty = chunk.outputs.probabilities[np.arange(len(rank)), rank]
        rated = chunk.answered_rows.assign(answer=answers, rank=rank, certainty=certainty)
        return self._clearest(rated)

    def _clearest(self, rated: pd.DataFrame) -> pd.DataFrame:
        ranked = rated.sort_values("certainty", ascending=False, kind="stable")
        return ranked.drop_duplicates("text").groupby("rank").head(self.examples_a_label)
