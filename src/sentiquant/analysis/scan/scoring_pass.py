"""The second pass, which scores each row once and adds it to its group's totals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.basis import Basis, ScoredChunk
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import Chunk, Status
from sentiquant.analysis.scan.sampling import Sample
from sentiquant.analysis.scan.tally import Tally
from sentiquant.analysis.scan.theme_totals import TYPICAL_TEXTS, ThemeMatcher, ThemeTotals
from sentiquant.analysis.scan.totals import RowCounts, Totals
from sentiquant.analysis.scan.views import View, Views
from sentiquant.analysis.themes.matching import Themes
from sentiquant.inference.changes import ProbabilitySums
from sentiquant.inference.sums import Sizes, Sums
from sentiquant.text.tokens import splitting_once

S = TypeVar("S", bound=Sums)


@dataclass(frozen=True)
class Scored:
    """What the pass keeps of some rows. Keys are as the file spells them."""

    totals: Totals
    by_theme: ThemeTotals | None
    examples: pd.DataFrame  # `text`, `aspect`, `answer`, its share's `rank`, and its `certainty`
    dates: DatesSeen
    tally: Tally


@dataclass(frozen=True)
class Scoring(Collector[Scored]):
    basis: Basis
    views: Views
    sample: Sample | None
    themes: ThemeMatcher | None
    examples_a_label: int

    @classmethod
    def of(
        cls,
        request: Request,
        basis: Basis,
        views: Views,
        sample: Sample | None,
        themes: Themes | None,
    ) -> Self:
        examples = request.examples if request.report else 0
        typical_texts = min(examples, TYPICAL_TEXTS) if request.report else TYPICAL_TEXTS
        matcher = ThemeMatcher(themes, typical_texts) if themes else None
        return cls(basis, views, sample, matcher, examples)

    @property
    def own_columns(self) -> Sequence[str]:
        return self.basis.columns

    @splitting_once()
    def collect(self, chunk: RawChunk) -> Scored:
        weights = self._weights(chunk.kept)
        scored = self.basis.score(replace(chunk.kept, answered=np.flatnonzero(weights)))
        keys, dates = chunk.keys
        rows = self._row_totals(keys, chunk.kept, scored, weights)
        by_theme = None
        if self.themes:
            texts = scored.answered_rows["text"]
            by_theme = self.themes.collect(rows[scored.answered], texts, weights[scored.answered])
        if chunk.reader.names:  # a row that names nothing belongs to no group
            rows = rows[np.flatnonzero(scored.has_an_opinion)]
        return Scored(rows.merged(), by_theme, self._examples(scored), dates, Tally.of(scored))

    def add(self, earlier: Scored, later: Scored) -> Scored:
        by_theme = None
        if self.themes and earlier.by_theme and later.by_theme:
            by_theme = self.themes.add(earlier.by_theme, later.by_theme)
        return Scored(
            earlier.totals + later.totals,
            by_theme,
            self._clearest(pd.concat([earlier.examples, later.examples])),
            earlier.dates + later.dates,
            earlier.tally + later.tally,
        )

    def size(self, total: Scored) -> int:
        return len(total.totals)

    def _weights(self, chunk: Chunk) -> np.ndarray:
        """How many rows each row stands for. One that is not to be scored has 0."""
        if self.sample:
            return self.sample.weights(chunk, self.basis.audited(chunk))
        weights = np.zeros(len(chunk.rows))
        weights[chunk.answered] = 1
        return weights

    def _row_totals(
        self, keys: pd.DataFrame, whole: Chunk, scored: ScoredChunk, weights: np.ndarray
    ) -> Totals:
        """Totals with a line for each row."""

        def weighted(sums: S) -> S:
            if self.sample:
                sums = sums.scaled(weights[scored.answered])
            return sums.among_zeros(scored.answered, len(keys))

        def seen_in(view: View) -> ProbabilitySums:
            return weighted(ProbabilitySums.of_rows(view.of_rows(scored.scores.probabilities)))

        status = scored.rows["status"]
        row_counts = RowCounts(
            read=np.ones(len(status)),
            blank=(status == Status.BLANK).to_numpy(float),
            no_label=(status == Status.NO_LABEL).to_numpy(float),
            unreadable=weights * (status == Status.UNREADABLE).to_numpy(float),
        )
        return Totals(
            keys,
            row_counts,
            _sizes(whole, scored, weights),
            basis_sums=weighted(self.basis.row_sums(scored)),
            share_sums=seen_in(self.views.shares),
            measure_sums=seen_in(self.views.measure),
        )

    def _examples(self, chunk: ScoredChunk) -> pd.DataFrame:
        if not self.examples_a_label:
            return pd.DataFrame()
        answers = chunk.scores.labels
        rank = self.basis.scorer.description.scale.largest_share(answers)
        certainty = chunk.scores.probabilities[np.arange(len(rank)), rank]
        rated = chunk.answered_rows.assign(answer=answers, rank=rank, certainty=certainty)
        has_an_answer = ~rated["status"].isin([Status.NO_LABEL, Status.UNREADABLE])
        return self._clearest(rated[has_an_answer & (rated["text"] != "")])

    def _clearest(self, rated: pd.DataFrame) -> pd.DataFrame:
        if not self.examples_a_label:
            return rated
        ranked = rated.sort_values("certainty", ascending=False, kind="stable")
        return ranked.drop_duplicates("text").groupby("rank").head(self.examples_a_label)


def _sizes(whole: Chunk, scored: Chunk, weights: np.ndarray) -> Sizes:
    """A row that proves unreadable takes all the rows that it stands for out of its group."""
    in_the_group, final_weights = np.zeros((2, len(weights)))
    in_the_group[whole.answered] = 1
    final_weights[scored.answered] = weights[scored.answered]
    return Sizes(
        count=np.sign(final_weights),
        weight=in_the_group - (weights - final_weights),
        squared_weights=final_weights**2,
    )
