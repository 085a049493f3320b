"""Where a run's themes come from: a frame, columns, trained models, a sheet, or the texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, Self

from sentiquant.analysis.audit.filled_sheets import FilledSheets
from sentiquant.analysis.audit.labels import Labels
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.analysis.by_theme.audit import (
    ThemeAudit,
    has_theme_labels,
    labels_in,
    labels_on_sheets,
)
from sentiquant.analysis.by_theme.coded import CodedThemes, ThemeCells
from sentiquant.analysis.by_theme.quotes import QUOTES_A_THEME
from sentiquant.analysis.by_theme.sample import TextSample, make_matcher
from sentiquant.analysis.by_theme.scores import ThemeScorer
from sentiquant.analysis.by_theme.tones import Tones
from sentiquant.analysis.by_theme.totals import ThemeCounting
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.passes import Collected, Collector
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.scoring_pass import Scoring
from sentiquant.analysis.scorers.base import Scorer, ThemeModels
from sentiquant.analysis.scorers.llm.scorer import LlmScorer
from sentiquant.analysis.themes.columns import columns_like, theme_columns
from sentiquant.analysis.themes.file import read_themes
from sentiquant.analysis.themes.frame import MOST_THEMES, Themes
from sentiquant.analysis.themes.matching import Matcher
from sentiquant.errors import InputError
from sentiquant.files.source import Table


class Matching(NamedTuple):
    """The themes, and what tells which texts mention them. No text has been scored yet."""

    matcher: Matcher
    scorer: Scorer  # an LLM now codes the themes too
    reader: Reader
    coded: CodedThemes | None
    models: ThemeModels | None
    has_audited_columns: bool
    notes: Sequence[str]


@dataclass(frozen=True)
class ThemeChoice:
    """What is settled before the first pass, and what that pass must collect for the rest."""

    request: Request
    table_name: str
    frame: Themes | None
    sheets: Sequence[Sheet]  # those that have labels on themes
    columns: Sequence[str]  # of the table, that may have themes
    sample: TextSample
    cells: ThemeCells | None
    search: FilledSheets | None  # for the rows of `sheets`, if there are other sheets too

    @classmethod
    def of(cls, request: Request, table: Table, reader: Reader, sheets: Sequence[Sheet]) -> Self:
        if "text" not in reader.columns:
            raise InputError("Name the column with the texts, with --text, to look for themes in.")
        if not isinstance(request.count, Integral) or not 1 <= request.count <= MOST_THEMES:
            raise InputError(f"--count is a number of themes, from 1 to {MOST_THEMES}.")
        frame = None if request.themes is None else read_themes(request.themes)
        header = table.header([reader.columns["text"]])
        columns = columns_like(request.theme_column, header, table.name)
        if not columns and (frame is None or request.audit_column):
            columns = list(theme_columns(header).values())
        cells = ThemeCells(columns, request.audit_column) if columns else None
        own = list(filter(has_theme_labels, sheets))
        search = FilledSheets(own, reader, table.name) if 0 < len(own) < len(sheets) else None
        return cls(request, table.name, frame, own, columns, TextSample(), cells, search)

    @property
    def collectors(self) -> list[Collector | None]:
        return [self.sample, self.cells, self.search]

    def matching(self, collected: Collected, reader: Reader, scorer: Scorer) -> Matching:
        request, described = self.request, scorer.description
        seen = collected[self.cells] if self.cells else None
        in_columns = CodedThemes.of(seen.cells, described.scale, self.table_name) if seen else None
        # Columns that are filled in only where --audit-column is belong to that audit.
        are_labels = bool(seen and not seen.beyond_the_audit and not request.theme_column)
        are_answers = request.theme_column or (self.frame is None and not are_labels)
        coded = in_columns if are_answers else None

        named = self._named_themes(in_columns)
        models = None if coded else _if_they_know(described.theme_models, named)
        if models and named is None:
            named = Themes(dict.fromkeys(models.names, ()), "The themes are the model's own.")
        llm = scorer if isinstance(scorer, LlmScorer) else None
        matcher, how = make_matcher(collected[self.sample], named, request, reader, llm)
        if llm and matcher.themes:
            scorer, how = llm.coding(matcher.themes.phrases), f"They are coded by {described.name}."
        if models:
            how = f"They are matched by {models.mentions.description.name}."
        notes = [matcher.themes.origin, *([how] if matcher.themes and not coded else [])]
        return Matching(matcher, scorer, reader, coded, models, are_labels, notes)

    def counting(
        self, collected: Collected, matching: Matching, scoring: Scoring, labels: Labels | None
    ) -> ThemeCounting:
        request, described, reader = self.request, matching.scorer.description, matching.reader
        scorer = ThemeScorer(
            matching.matcher, scoring.basis, reader, matching.coded, matching.models
        )
        tones, audit = Tones.of(described.scale, scoring.views.measure), None
        if self.search:
            labels = self.search.labels(collected[self.search], described, reader)
        if labels and (self.sheets or matching.has_audited_columns):
            audit = self._audit(labels.with_a_weight(), scorer, tones)
            scorer = audit.scorer
        quotes = request.examples if request.command == "quantify" else QUOTES_A_THEME
        return ThemeCounting(scoring, scorer, tones, audit, quotes, matching.notes)

    def _named_themes(self, in_columns: CodedThemes | None) -> Themes | None:
        if in_columns and (self.request.theme_column or self.frame is None):
            # Beside such columns, a frame only shows which part of a text is about a theme.
            phrases = self.frame.phrases if self.frame else {}
            names = in_columns.themes.phrases
            return Themes({name: phrases.get(name, []) for name in names}, in_columns.themes.origin)
        if self.frame is not None or not self.sheets:
            return self.frame
        on_the_sheet = dict.fromkeys(self.sheets[0].theme_columns, ())
        return Themes(on_the_sheet, "The themes are those on the audit's sheet.")

    def _audit(self, labels: Labels, scorer: ThemeScorer, tones: Tones) -> ThemeAudit:
        if self.sheets:
            truth = labels_on_sheets(self.sheets, labels, scorer.themes, tones.scale)
        else:
            cells = scorer.reader.theme_cells(labels.rows.set_index("row_number"))
            truth = labels_in(cells, scorer.themes, tones.scale, self.table_name)
        return ThemeAudit(labels, truth, scorer, tones)


def _if_they_know(models: ThemeModels | None, themes: Themes | None) -> ThemeModels | None:
    knows_all = models and (themes is None or set(themes.phrases) <= set(models.names))
    return models if knows_all else None
