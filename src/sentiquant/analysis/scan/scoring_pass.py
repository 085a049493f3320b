"""The second pass, which scores each row once and adds it to its group's totals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.basis import Basis, ScoredChunk
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import Chunk, Status
from sentiquant.analysis.scan.sampling import Sample
from sentiquant.analysis.scan.survey import Survey
from sentiquant.analysis.scan.tally import Tally
from sentiquant.analysis.scan.theme_totals import TYPICAL_TEXTS, ThemeMatcher, ThemeTotals
from sentiquant.analysis.scan.totals import RowCounts, Totals
from sentiquant.analysis.scan.views import View, Views
from sentiquant.analysis.themes.matching import Themes
from sentiquant.data.copies import copy_keys, keys_of, paired
from sentiquant.inference.evidence import ProbabilitySums
from sentiquant.inference.sums import Sizes
from sentiquant.inference.units import UnitSums
from sentiquant.text.tokens import splitting_once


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
        stands_for = self._stands_for(chunk.kept)
        scored = self.basis.score(replace(chunk.kept, answered=np.flatnonzero(stands_for)))
        keys, dates = chunk.keys
        rows = self._row_totals(keys, scored, stands_for, chunk.reader.survey)
        by_theme = None
        if self.themes:
            texts = scored.answered_rows["text"]
            by_theme = self.themes.collect(rows[scored.answered], texts)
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
        return total.totals.size

    def _stands_for(self, chunk: Chunk) -> np.ndarray:
        """How many rows each row stands for. One that is not to be scored has 0."""
        if self.sample:
            return self.sample.weights(chunk, self.basis.audited(chunk))
        stands_for = np.zeros(len(chunk.rows))
        stands_for[chunk.answered] = 1
        return stands_for

    def _row_totals(
        self, keys: pd.DataFrame, scored: ScoredChunk, stands_for: np.ndarray, survey: Survey
    ) -> Totals:
        """Totals with a line for each row."""
        status = scored.rows["status"]
        row_counts = RowCounts(
            read=np.ones(len(status)),
            blank=(status == Status.BLANK).to_numpy(float),
            no_label=(status == Status.NO_LABEL).to_numpy(float),
            unreadable=stands_for * (status == Status.UNREADABLE).to_numpy(float),
        )

        answers, stands_for = scored.scores.probabilities, stands_for[scored.answered]
        respondents, texts = survey.respondents(scored.table)[scored.answered], _text_keys(scored)
        sizes = Sizes.of_rows(stands_for, scored.survey_weights, texts)
        basis_sums = self.basis.row_sums(scored)
        of_units = np.column_stack([stands_for, sizes.weight, sizes.weight[:, None] * answers])
        is_lone = (respondents == 0) & (texts == 0)
        places = scored.answered, len(keys)

        def seen_in(view: View) -> ProbabilitySums:
            sums = ProbabilitySums.of_rows(view.of_rows(answers), sizes.weight, is_lone)
            return sums.among_zeros(*places)

        return Totals(
            keys,
            row_counts,
            sizes.among_zeros(*places),
            (basis_sums.scaled(stands_for) if self.sample else basis_sums).among_zeros(*places),
            share_sums=seen_in(self.views.shares),
            measure_sums=seen_in(self.views.measure),
            unit_sums=UnitSums.of_rows(respondents, texts, of_units).among_zeros(*places),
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


def _text_keys(chunk: Chunk) -> np.ndarray:
    """A key for each answered row's text. A stock answer has one only for its own mentions."""
    rows = chunk.answered_rows
    keys = copy_keys(rows["text"])
    if "source" not in rows:
        return keys
    of_the_source = paired(keys_of(pd.Series([chunk.first_row])), rows["source"].to_numpy())
    return np.where((keys == 0) & rows["source"].duplicated(keep=False), of_the_source, keys)
