"""What a chunk of rows adds to the shares. It is small, and any worker can make it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Basis
from sentiquant.analysis.grouping import Grouping, Groups
from sentiquant.analysis.periods import Spellings
from sentiquant.analysis.reader import BLANK, NO_NAME, Reader, free_name
from sentiquant.analysis.scorer import ScoredChunk, Scorer, score
from sentiquant.quantify.changes import ProbabilitySums

_RESULT_COLUMNS = ("label", "share", "mean", "low", "high", "rows", "blank", "change", "basis")


@dataclass(frozen=True)
class Counts:
    groups: Groups  # with their keys as the file spells them
    date_spellings: Spellings
    statuses: Counter[str]
    examples: pd.DataFrame  # `text`, `aspect`, `answer`, its share's `rank`, and its `certainty`


@dataclass(frozen=True)
class Counting:
    """The job that workers are sent."""

    scorer: Scorer
    reader: Reader
    grouping: Grouping
    basis: Basis
    examples_a_label: int

    def __call__(self, number: int, table: pd.DataFrame) -> Counts:
        chunk = score(self.scorer, self.reader.read(table))
        keys, date_spellings = self._keys(chunk)
        status = chunk.rows["status"].to_numpy()
        sums = self.basis.row_sums(chunk, number).among_zeros(chunk.answered, len(status))
        probability_sums = ProbabilitySums.of_rows(chunk.outputs.probabilities)
        probability_sums = probability_sums.among_zeros(chunk.answered, len(status))
        rows = Groups(keys, blank=status == BLANK, sums=sums, probability_sums=probability_sums)
        if self.reader.names:  # a row that names nothing belongs to no group
            rows = rows[np.flatnonzero(~np.isin(status, [NO_NAME, BLANK]))]
        return Counts(rows.merged(), date_spellings, chunk.statuses, self._examples(chunk))

    def total(self, chunks: Iterable[Counts]) -> Counts:
        """Of the chunks' counts, in the table's order."""
        parts: list[Groups] = []
        date_spellings: Spellings = {}
        statuses = Counter[str]()
        examples = pd.DataFrame()
        for counts in chunks:
            parts.append(counts.groups)
            # Merging only once the lines have doubled keeps the time linear.
            if sum(map(len, parts)) > 2 * len(parts[0]):
                parts = [Groups.concatenate(parts).merged()]
            for day, first in counts.date_spellings.items():
                date_spellings.setdefault(day, first)
            statuses += counts.statuses
            if self.examples_a_label:
                examples = self._clearest(pd.concat([examples, counts.examples]))
        return Counts(Groups.concatenate(parts), date_spellings, statuses, examples)

    def _keys(self, chunk: ScoredChunk) -> tuple[pd.DataFrame, Spellings]:
        keys = {}
        for name, values in self.reader.group_keys(chunk, self.grouping.by).items():
            keys[f"{name} (group)" if name in _RESULT_COLUMNS else name] = values.array
        date_spellings: Spellings = {}
        if periods := self.grouping.periods:
            days, date_spellings = periods.keys(chunk.table)
            keys[free_name(periods.every, keys)] = days.array
        return pd.DataFrame(keys, index=range(len(chunk.rows))), date_spellings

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
