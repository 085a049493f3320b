"""Where a run's themes come from: a frame, columns, trained models, a sheet, or the texts."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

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
from sentiquant.analysis.scorers.base import ThemeModels
from sentiquant.analysis.themes.columns import columns_like, theme_columns
from sentiquant.analysis.themes.file import read_themes
from sentiquant.analysis.themes.frame import MOST_THEMES, Themes
from sentiquant.errors import InputError
from sentiquant.files.source import Table


class ThemeChoice:
    """What is settled before the first pass, and what that pass must collect for the rest."""

    def __init__(
        self, request: Request, table: Table, reader: Reader, sheets: Sequence[Sheet]
    ) -> None:
        if "text" not in reader.columns:
            raise InputError("Name the column with the texts, with --text, to look for themes in.")
        if not isinstance(request.count, Integral) or not 1 <= request.count <= MOST_THEMES:
            raise InputError(f"--count is a number of themes, from 1 to {MOST_THEMES}.")
        self._request, self._table_name = request, table.name
        self._frame = None if request.themes is None else read_themes(request.themes)
        self._sheets = list(filter(has_theme_labels, sheets))

        header = table.header([reader.columns["text"]])
        columns = columns_like(request.theme_column, header, table.name)
        if not columns and (self._frame is None or request.audit_column):
            columns = list(theme_columns(header).values())
        self.reader = replace(reader, theme_columns=columns)
        self._sample = TextSample()
        self._cells = ThemeCells(columns, request.audit_column) if columns else None
        # Only the sheets that have themes audit them.
        has_other_sheets = self._sheets and len(self._sheets) < len(sheets)
        self._search = FilledSheets(self._sheets, reader, table.name) if has_other_sheets else None

    @property
    def collectors(self) -> list[Collector | None]:
        return [self._sample, self._cells, self._search]

    def counting(
        self, collected: Collected, reader: Reader, scoring: Scoring, labels: Labels | None
    ) -> ThemeCounting:
        request, described = self._request, scoring.basis.scorer.description
        coded = in_the_audit = None
        if self._cells:
            seen = collected[self._cells]
            coded = CodedThemes.of(seen.cells, described.scale, self._table_name)
            if request.audit_column and not (seen.beyond_the_audit or request.theme_column):
                coded, in_the_audit = None, coded
            elif self._frame is not None and not request.theme_column:
                coded = None
        models = None if coded else self._fitting(described.theme_models)
        themes = self._themes(coded or in_the_audit, models)
        matcher, how = make_matcher(collected[self._sample], themes, request, reader)
        scorer = ThemeScorer(matcher, scoring.basis, reader, coded, models)

        tones, audit = Tones.of(described.scale, scoring.views.measure), None
        if self._search:
            labels = self._search.labels(collected[self._search], described, reader)
        if labels and (self._sheets or in_the_audit):
            labels = labels.with_a_weight()
            if in_the_audit:
                cells = reader.theme_cells(labels.rows.set_index("row_number"))
                truth = labels_in(cells, matcher.themes, described.scale, self._table_name)
            else:
                truth = labels_on_sheets(self._sheets, labels, matcher.themes, described.scale)
            audit = ThemeAudit(labels, truth, scorer, tones)
            scorer = audit.scorer

        if models:
            how = f"They are matched by the trained model {models.mentions.description.name}."
        notes = [matcher.themes.origin, *([] if coded or not matcher.themes else [how])]
        quotes = min(request.examples, QUOTES_A_THEME) if request.report else QUOTES_A_THEME
        return ThemeCounting(scoring, scorer, tones, audit, quotes, notes)

    def _fitting(self, models: ThemeModels | None) -> ThemeModels | None:
        """The trained models, unless the frame has a theme that they don't know."""
        asked = self._frame or self._on_the_sheets()
        is_known = models and (asked is None or set(asked.phrases) <= set(models.names))
        return models if is_known else None

    def _themes(self, coded: CodedThemes | None, models: ThemeModels | None) -> Themes | None:
        """None if they are to be found."""
        if coded and self._frame is not None and self._request.theme_column:
            # The frame's phrases then only show which part of a text is about a theme.
            phrases = {name: self._frame.phrases.get(name, []) for name in coded.themes.phrases}
            return Themes(phrases, coded.themes.origin)
        if self._frame is not None:
            return self._frame
        if coded:
            return coded.themes
        if (on_the_sheets := self._on_the_sheets()) or not models:
            return on_the_sheets
        return Themes(dict.fromkeys(models.names, ()), "The themes are those of the training data.")

    def _on_the_sheets(self) -> Themes | None:
        if not self._sheets:
            return None
        sheet = self._sheets[0]
        names = sheet.theme_columns
        return Themes(dict.fromkeys(names, ()), "The themes are those on the audit's sheet.")
