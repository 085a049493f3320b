"""What a chunk of rows adds to each theme's figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.by_theme.audit import ThemeAudit
from sentiquant.analysis.by_theme.quotes import DATE, ROW, THEME, most_typical, quotes_of
from sentiquant.analysis.by_theme.scores import WORTH_SCORING, ThemeScorer, ThemeScores
from sentiquant.analysis.by_theme.tones import Tones
from sentiquant.analysis.scan.basis import ScoredChunk
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.reader import Status
from sentiquant.analysis.scan.scoring_pass import Scoring
from sentiquant.analysis.scan.totals import Design, Totals, group_numbers
from sentiquant.analysis.themes.frame import Themes
from sentiquant.inference.recalibration import AuditSums
from sentiquant.inference.sums import Sums


@dataclass(frozen=True)
class ThemeTotals:
    texts: Totals  # of all the rows that have a text
    audit_sums: AuditSums | None  # for those lines, with a layer for each theme
    # Of the rows that mention a theme, with `THEME` as one more key. Their `share_sums` are of the
    # three sides, which their `unit_sums` have after the scale's shares.
    mentions: Totals
    quotes: pd.DataFrame

    def with_keys(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Self:
        texts, mentions = (replace(x, keys=change(x.keys)) for x in (self.texts, self.mentions))
        return replace(self, texts=texts, mentions=mentions, quotes=change(self.quotes))

    def merged(self, columns: Sequence[str]) -> Self:
        """One line for each combination of values in these columns, in their order."""
        group = group_numbers(self.texts.keys[list(columns)], sort=True)
        return replace(
            self,
            texts=self.texts.merged(columns, sort=True),
            audit_sums=self.audit_sums and self.audit_sums.by_group(group),
            mentions=self.mentions.merged([*columns, THEME], sort=True),
        )


@dataclass(frozen=True)
class ThemeCounting(Collector[ThemeTotals]):
    scoring: Scoring
    scorer: ThemeScorer
    tones: Tones
    audit: ThemeAudit | None
    quotes_a_side: int
    notes: Sequence[str]  # on where the themes come from

    @property
    def themes(self) -> Themes:
        return self.scorer.themes

    def collect(self, chunk: RawChunk) -> ThemeTotals:
        """The rows that a scored row stands for are taken to have its themes."""
        scored, design, totals = self.scoring.rows(chunk)
        rows, kept = self.with_themes(scored)
        design, texts = design[kept], totals[rows.answered]
        scores = known = self.scorer.score(rows.answered_rows, rows.scores.probabilities)

        audit_sums = None
        if self.audit:
            located, group = self.audit.labels.locate(rows), group_numbers(texts.keys)
            scores = self.audit.held_out(scores, located)
            known = self.audit.as_labelled(scores, located)
            layers = self.audit.row_sums(scores, located)
            audit_sums = AuditSums.stack(
                [sums.scaled(design.stands_for).by_group(group) for sums in layers]
            )
        mentions = self._mentions(texts.keys, design, scores)
        quotes = self._quotes(chunk, rows.answered, known)
        return ThemeTotals(texts.merged(), audit_sums, mentions.merged(), quotes)

    def with_themes(self, scored: ScoredChunk) -> tuple[ScoredChunk, np.ndarray]:
        """The rows whose themes can be told, and their positions among the answered ones.

        A rating with no text has none. Only an audit can tell those of a text that an LLM left.
        """
        rows = scored.answered_rows
        is_unknown = rows["status"].isin(Status.LEFT_BY_AN_LLM) & (self.audit is None)
        kept = np.flatnonzero((rows["text"] != "") & ~is_unknown)
        return replace(scored, answered=scored.answered[kept], scores=scored.scores[kept]), kept

    def add(self, earlier: ThemeTotals, later: ThemeTotals) -> ThemeTotals:
        audit_sums = None
        if earlier.audit_sums and later.audit_sums:
            group = group_numbers(pd.concat([earlier.texts.keys, later.texts.keys]))
            both = AuditSums.concatenate([earlier.audit_sums, later.audit_sums])
            audit_sums = both.by_group(group)
        quotes = most_typical(pd.concat([earlier.quotes, later.quotes]), self.quotes_a_side)
        return ThemeTotals(
            earlier.texts + later.texts, audit_sums, earlier.mentions + later.mentions, quotes
        )

    def size(self, total: ThemeTotals) -> int:
        return total.texts.size + total.mentions.size

    def _quotes(self, chunk: RawChunk, rows: np.ndarray, scores: ThemeScores) -> pd.DataFrame:
        """`DATE` is as the file spells it, since only the whole column can tell what it means."""
        keys, periods = chunk.keys[0].iloc[rows], chunk.grouping.periods
        quotes = quotes_of(keys, scores, self.scorer, self.tones, self.quotes_a_side)
        quoted = chunk.kept.table.iloc[rows[quotes.pop(ROW)]]
        return quotes.assign(**{DATE: periods.cells(quoted).array if periods else ""})

    def _mentions(self, keys: pd.DataFrame, design: Design, scores: ThemeScores) -> Totals:
        """A row counts by its chance of a mention. An audit has its own sums for that."""
        counts = scores.mentioned if self.audit else scores.chances
        row, theme = np.nonzero(counts > WORTH_SCORING)
        design = replace(design[row], stands_for=design.stands_for[row] * counts[row, theme])
        toward = scores.toward[row, theme]
        sides = self.tones.classes(toward) @ self.tones.by_side
        in_views = sides, self.scoring.views.measure.of_rows(toward)
        keys = keys.iloc[row].assign(**{THEME: theme})
        return Totals.of_rows(keys, design, Sums(np.ones(len(row))), np.c_[toward, sides], in_views)
