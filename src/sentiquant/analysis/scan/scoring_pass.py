"""What a chunk of rows adds to the shares. It is small, and any worker can make it."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.bases.base import Basis, S
from sentiquant.analysis.scan.grouping import Grouping, Groups, RowCounts
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import (
    BLANK,
    NO_LABEL,
    NO_NAME,
    UNREADABLE,
    Chunk,
    Reader,
    Tally,
)
from sentiquant.analysis.scan.sampling import Picked, Sample
from sentiquant.analysis.scan.theme_totals import ThemeCounts, Theming
from sentiquant.analysis.scan.views import View, Views
from sentiquant.analysis.scorers.base import ScoredChunk, score
from sentiquant.inference.changes import ProbabilitySums
from sentiquant.text.tokens import splitting_once

_LINES_WORTH_MERGING = 2_000


@dataclass(frozen=True)
class Counts:
    groups: Groups  # with their keys as the file spells them
    dates: DatesSeen
    tally: Tally
    examples: pd.DataFrame  # `text`, `aspect`, `answer`, its share's `rank`, and its `certainty`
    by_theme: ThemeCounts | None


@dataclass(frozen=True)
class Counting:
    """The job that workers are sent."""

    reader: Reader
    grouping: Grouping
    basis: Basis
    sample: Sample | None
    views: Views
    examples_a_label: int
    theming: Theming | None

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> Counts:
        return self.total(map(self._count, tables))

    def rows_to_score(self, table: pd.DataFrame) -> pd.DataFrame:
        return self._pick(self.reader.read(table)).chunk.answered_rows

    @splitting_once()
    def _count(self, table: pd.DataFrame) -> Counts:
        whole = self.reader.read(table)
        picked = self._pick(whole)
        chunk = score(self.basis.scorer, picked.chunk, answers_all=self.reader.answers_all)
        weights = picked.weights[np.searchsorted(picked.chunk.answered, chunk.answered)]
        keys, dates = self.grouping.keys(self.reader, chunk)

        def by_row(sums: S) -> S:
            weighted = sums.scaled(weights) if self.sample else sums
            return weighted.among_zeros(chunk.answered, len(keys))

        def seen_as(view: View) -> ProbabilitySums:
            return by_row(ProbabilitySums.of_rows(view.of_rows(chunk.outputs.probabilities)))

        rows = Groups(
            keys,
            counts=_row_counts(whole, picked, chunk),
            sums=by_row(self.basis.row_sums(chunk)),
            share_sums=seen_as(self.views.shares),
            measure_sums=seen_as(self.views.measure),
        )
        by_theme = None
        if self.theming:
            by_theme = self.theming.count(
                rows[chunk.answered], chunk.answered_rows["text"], weights
            )
        if self.reader.names:  # a row that names nothing belongs to no group
            rows = rows[np.flatnonzero(~chunk.rows["status"].isin([NO_NAME, BLANK]))]
        return Counts(rows.merged(), dates, chunk.tally, self._examples(chunk), by_theme)

    def _pick(self, chunk: Chunk) -> Picked:
        return (
            self.sample.pick(chunk) if self.sample else Picked(chunk, np.ones(len(chunk.answered)))
        )

    def total(self, parts: Iterable[Counts]) -> Counts:
        """Of counts in the table's order."""
        groups: list[Groups] = []
        by_theme: list[ThemeCounts] = []
        dates, tally, examples = DatesSeen(), Tally(), pd.DataFrame()
        for counts in parts:
            groups.append(counts.groups)
            if _worth_merging(groups):
                groups = [Groups.concatenate(groups).merged()]
            if self.theming and counts.by_theme is not None:
                by_theme.append(counts.by_theme)
                if _worth_merging(by_theme):
                    by_theme = [self.theming.total(by_theme)]
            dates.add(counts.dates)
            tally.add(counts.tally)
            if self.examples_a_label:
                examples = self._clearest(pd.concat([examples, counts.examples]))
        whole = Groups.concatenate(groups).merged() if len(groups) > 1 else groups[0]
        themes = self.theming.total(by_theme) if self.theming else None
        return Counts(whole, dates, tally, examples, themes)

    def _examples(self, chunk: ScoredChunk) -> pd.DataFrame:
        if not self.examples_a_label:
            return pd.DataFrame()
        answers = chunk.outputs.labels
        rank = self.basis.scorer.scale.largest_share(answers)
        certainty = chunk.outputs.probabilities[np.arange(len(rank)), rank]
        rated = chunk.answered_rows.assign(answer=answers, rank=rank, certainty=certainty)
        has_an_answer = ~rated["status"].isin([NO_LABEL, UNREADABLE])
        return self._clearest(rated[has_an_answer & (rated["text"] != "")])

    def _clearest(self, rated: pd.DataFrame) -> pd.DataFrame:
        ranked = rated.sort_values("certainty", ascending=False, kind="stable")
        return ranked.drop_duplicates("text").groupby("rank").head(self.examples_a_label)


def _worth_merging(parts: Sequence[Sized]) -> bool:
    """Merging only once the lines have doubled keeps the time linear."""
    return sum(map(len, parts)) > max(2 * len(parts[0]), _LINES_WORTH_MERGING)


def _row_counts(whole: Chunk, picked: Picked, scored: Chunk) -> RowCounts:
    """In a sample, an unreadable row takes out of the shares all the rows that it stands for."""
    status = scored.rows["status"]
    rows, stands_for, weights = np.zeros((3, len(status)))
    rows[whole.answered] = 1
    stands_for[picked.chunk.answered] = picked.weights
    weights[scored.answered] = stands_for[scored.answered]
    return RowCounts(
        rows=rows - (stands_for - weights),
        read=np.ones(len(status)),
        blank=(status == BLANK).to_numpy(float),
        no_label=(status == NO_LABEL).to_numpy(float),
        unreadable=stands_for * (status == UNREADABLE).to_numpy(float),
        scored=np.sign(weights),
        squared_weights=weights**2,
    )
