"""Where a run is put together: for the command line, Python, the labelling page and MLflow.

A run reads its table at most twice. The first pass gathers whatever must be known before any row
is scored, and is skipped if there is nothing. The second scores each row once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.predictions import Predicting, Predictions
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.audit.basis import AuditBasis
from sentiquant.analysis.audit.column import AuditColumn
from sentiquant.analysis.audit.drawing import Drawn, Seen, draw_sheet, seen_by
from sentiquant.analysis.audit.filled_sheets import FilledSheets
from sentiquant.analysis.audit.labels import Labels, LabelSource
from sentiquant.analysis.audit.matching import match_all
from sentiquant.analysis.audit.searching import SheetSearch
from sentiquant.analysis.audit.sheet import Sheet, read_draws, read_sheets
from sentiquant.analysis.bases.counted import TrueLabelsBasis, UncorrectedBasis
from sentiquant.analysis.bases.validated import trained_basis
from sentiquant.analysis.by_theme.choice import ThemeChoice
from sentiquant.analysis.by_theme.rows import rows_with_themes
from sentiquant.analysis.by_theme.scores import texts_and_parts
from sentiquant.analysis.by_theme.totals import ThemeCounting
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.basis import Basis
from sentiquant.analysis.scan.checks import DateCheck, WhereCheck, WorkbookCheck
from sentiquant.analysis.scan.column_cells import ColumnCells
from sentiquant.analysis.scan.forecast import (
    SAMPLE_ADVICE,
    TextCounter,
    TextSketch,
    forecast,
    saying_what_was_used,
)
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.passes import Collected, Collector, Pass
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.sampling import Lots, Sample, Sampler
from sentiquant.analysis.scan.scoring_pass import Scoring
from sentiquant.analysis.scan.views import Views, views_of
from sentiquant.analysis.scan.workers import ALONE, Workers
from sentiquant.analysis.scorers.base import TEXTS, Description, Inputs, Scorer, suggesting_a_scale
from sentiquant.analysis.scorers.column import column_inputs, open_column
from sentiquant.analysis.scorers.column_scale import asked_scale
from sentiquant.files.parts import Parts
from sentiquant.files.source import Table


class Prepared(NamedTuple):
    """What is known after the first pass."""

    scorer: Scorer
    reader: Reader
    collected: Collected
    notes: list[Note]


class _Plan(NamedTuple):
    scoring: Scoring
    themes: ThemeCounting | None
    reader: Reader
    notes: list[Note]


@dataclass(frozen=True)
class Run:
    request: Request
    table: Table
    model: Scorer | None  # None if a column gives the answers, or a sheet is drawn without one
    workers: Workers = ALONE

    def estimate(self) -> Result:
        """The shares, and their intervals, for `quantify`, `compare` and `themes`."""
        with saying_what_was_used(self.model):
            scoring, themes, reader, notes = self._plan
            wanted: list[Collector] = [scoring, themes] if themes else [scoring]
            collected = Pass(wanted, reader, self._grouping).run(self.table, self.workers)
        scored, by_theme = collected[scoring], (themes, collected[themes]) if themes else None
        notes = [*scored.tally.notes(reader), *notes]
        if periods := self._grouping.periods:
            notes += Kind.DOUBT.notes(periods.doubt(scored.dates))
        return Result(self.request, scoring, scored, by_theme, self._grouping, notes)

    def rows_with_themes(self) -> Iterator[pd.DataFrame]:
        """Every row is scored for this, even if the estimate took a sample."""
        with saying_what_was_used(self.model):
            scoring, themes, reader, _ = self._plan
            assert themes
            if scoring.sample and (counter := self._text_counter(with_parts=True)):
                counted = Pass([counter], reader, self._grouping).run(self.table, self.workers)
                self._forecast(counted[counter], scoring.basis.scorer)
            yield from rows_with_themes(self.table, themes)

    @cached_property
    def _plan(self) -> _Plan:
        """Make the first pass of an estimate, and settle how the rows are to be scored."""
        request, sheets = self.request, read_sheets(self.request.audit)
        choice = self._theme_choice(sheets)
        reader = replace(self.reader, theme_columns=choice.columns if choice else ())
        audit = self._label_source(sheets)
        # A model's scale is known, so these mistakes needn't wait for a pass.
        views = self._checked_views(self.model.description, audit) if self.model else None
        sampler = self._sampler(audit)
        counter = None if sampler else self._text_counter(with_parts=bool(choice))
        dates = DateCheck() if self._grouping.periods and (sampler or counter) else None

        for_themes = choice.collectors if choice else []
        first = self._prepare(reader, audit, *for_themes, sampler, counter, dates)
        scorer, reader, collected, notes = first
        views = views or self._checked_views(scorer.description, audit)
        dates_seen = collected[dates] if dates else DatesSeen()
        if periods := self._grouping.periods:
            periods.check(dates_seen)
        with suggesting_a_scale(scorer.description):
            labels = audit.labels(collected[audit], scorer.description, reader) if audit else None
            matching = choice.matching(collected, reader, scorer) if choice else None
        scorer = matching.scorer if matching else scorer
        sample, drawn = None, None
        if sampler:
            sample, drawn = self._sample(sampler, collected[sampler], labels, dates_seen)
        if cache := scorer.description.cache:  # this comes before any text is scored
            texts = collected[counter] if counter else TextSketch.of(drawn, cache)
            if labels:
                texts = texts.joined(TextSketch.of(labels.rows, cache))
            self._forecast(texts, scorer, SAMPLE_ADVICE if counter else "")

        if request.sample and not sample:
            notes += Kind.READING.notes("A column needs no --sample, so every row is counted.")
        scoring = Scoring(self._basis(scorer, reader, labels), views, sample)
        if not (choice and matching):
            return _Plan(scoring, None, reader, notes)
        with suggesting_a_scale(scorer.description):
            themes = choice.counting(collected, matching, scoring, labels)
        return _Plan(scoring, themes, reader, notes)

    def predict(self, parts: Parts | None = None, advice: str = SAMPLE_ADVICE) -> Predictions:
        """Each row's answer. The rows are scored as they are asked for."""
        counter = self._text_counter()
        scorer, reader, collected, notes = self._prepare(self.reader, counter)
        if counter:
            self._forecast(collected[counter], scorer, advice)
        job = Predicting(scorer, reader, self.request.explain_by_words, parts)
        return Predictions(job, self.table, self.workers, notes)

    def draw(self) -> Drawn:
        """A sheet to label. No row is scored."""
        model, reader = self.model.description if self.model else None, self.reader
        earlier = read_sheets(self.request.after)
        search = SheetSearch(earlier, reader) if earlier else None
        collected, notes = self.first_pass(reader, search)
        seen = seen_by(earlier, collected[search], self.table.name) if search else Seen()
        drawn = draw_sheet(self.request, self.table, reader, model, seen)
        return drawn._replace(notes=[*drawn.notes, *notes])

    def check_sheets(self) -> Description:
        """Check that the sheets fit the table, though they may have no label yet."""
        sheets, reader = read_sheets(self.request.audit), self.reader
        search = SheetSearch(sheets, reader)
        scorer, _, collected, _ = self._prepare(reader, search)
        match_all(read_draws(sheets, scorer.description.scale), collected[search], self.table.name)
        return scorer.description

    @cached_property
    def _inputs(self) -> Inputs:
        if self.model:
            return self.model.description.inputs
        return TEXTS if self.request.command == "audit" else column_inputs(self.request, self.table)

    @cached_property
    def reader(self) -> Reader:
        """The reader of the first pass, for which a column's scale is still unknown."""
        return Reader.of(self.request, self._inputs)

    @cached_property
    def _grouping(self) -> Grouping:
        return Grouping.of(self.request, self.table.name)

    def _prepare(self, reader: Reader, *collectors: Collector | None) -> Prepared:
        """Make the first pass, which also shows what scale a column is on."""
        column = self._inputs.answer_column
        cells = ColumnCells(column) if column else None
        workbook = WorkbookCheck() if self._may_overfill_a_workbook else None
        collected, notes = self.first_pass(reader, cells, workbook, *collectors)
        scorer = (
            open_column(self._inputs, collected[cells], self.table.name) if cells else self.model
        )
        assert scorer
        described = scorer.description
        if described.label_map and not self.request.is_audited:
            described.label_map.require_names()
        reader = replace(reader, answers=described.inputs.answer_column)
        return Prepared(scorer, reader, collected, [*described.notes, *notes])

    @property
    def _may_overfill_a_workbook(self) -> bool:
        """Whether every row goes to a workbook, and they don't all come from one."""
        request = self.request
        output = request.output if request.command == "predict" else request.rows
        written, read = (str(name).lower().endswith(".xlsx") for name in (output, self.table.name))
        return written and not read

    def first_pass(
        self, reader: Reader, *collectors: Collector | None
    ) -> tuple[Collected, list[Note]]:
        where = WhereCheck() if reader.where else None
        wanted: Sequence[Collector] = list(filter(None, [*collectors, where]))
        first_pass = Pass(wanted, reader, self._grouping)
        if where and len(wanted) == 1:
            collected = Collected(wanted, [where.run_alone(first_pass, self.table)])
        else:
            collected = first_pass.run(self.table, self.workers)
        mistyped = collected[where].notes(reader.where, self.table.name) if where else []
        common_names = reader.names.warning() if reader.names else None
        return collected, [*Kind.READING.notes(*mistyped), *Kind.DOUBT.notes(common_names)]

    def _label_source(self, sheets: Sequence[Sheet]) -> LabelSource | None:
        if self.request.audit_column:
            scale = self.model.description.scale if self.model else asked_scale(self.request)
            return AuditColumn.of(self.request, self.reader, scale, self.table.name)
        return FilledSheets(sheets, self.reader, self.table.name) if sheets else None

    def _theme_choice(self, sheets: Sequence[Sheet]) -> ThemeChoice | None:
        """A report of ratings alone has no themes, unless some were asked for."""
        request = self.request
        has_no_texts = "text" not in self.reader.columns
        if not request.needs_themes or (request.report and has_no_texts and not request.themes):
            return None
        return ThemeChoice.of(request, self.table, self.reader, sheets)

    def _sampler(self, audit: LabelSource | None) -> Sampler | None:
        # Without an audit a column's refusals are left out, and the first pass can't tell them.
        if not (self.request.sample and (self.model or audit)):
            return None
        is_slow = bool(self.model and self.model.description.cache)
        places = audit.places if audit else None
        return Sampler(self.request.sample, self.request.sample_seed, is_slow, places)

    def _sample(
        self, sampler: Sampler, lots: Lots, labels: Labels | None, dates: DatesSeen
    ) -> tuple[Sample, pd.DataFrame]:
        is_audited = labels.has(lots.perhaps_audited) if labels else np.zeros(0, dtype=bool)
        return sampler.draw(lots, is_audited, self._grouping.periods, dates)

    def _text_counter(self, *, with_parts: bool = False) -> TextCounter | None:
        if not (self.model and (cache := self.model.description.cache)):
            return None
        if with_parts and not self.model.description.llm:  # which codes whole texts
            return TextCounter(cache, texts_and_parts)
        return TextCounter(cache)

    def _checked_views(self, scorer: Description, audit: LabelSource | None) -> Views:
        views = views_of(self.request, scorer.scale)
        if audit:
            with suggesting_a_scale(scorer):
                audit.check(scorer.scale)
        return views

    def _basis(self, scorer: Scorer, reader: Reader, labels: Labels | None) -> Basis:
        request = self.request
        if labels:
            return AuditBasis(labels, scorer, reader, request.level, request.width)
        if predictor := scorer.description.predictor:
            return trained_basis(scorer, predictor, request.level)
        if request.label:
            return TrueLabelsBasis(scorer, request.level)
        return UncorrectedBasis(scorer, request.level)

    def _forecast(self, texts: TextSketch, scorer: Scorer, advice: str = "") -> None:
        forecast(texts, scorer, advice, on_workers=bool(self.workers.scheduler))
