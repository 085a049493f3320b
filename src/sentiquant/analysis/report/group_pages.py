"""What opens for each group: its trend, its themes and its texts."""

from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import escape

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.theme_figures import COMPLAINED, PRAISED
from sentiquant.analysis.report import tables
from sentiquant.analysis.report.axes import TimeAxis
from sentiquant.analysis.report.changes import course_in_words
from sentiquant.analysis.report.charts import Chart, axis_for
from sentiquant.analysis.report.lines import Figure, Line, period_lines
from sentiquant.analysis.report.quotations import Quotations, Quote
from sentiquant.analysis.report.sketches import Sketches
from sentiquant.analysis.report.tables import Table, ThemeCells
from sentiquant.console import shortened

_FULL_PAGES = 30
_BRIEF_THEMES = {COMPLAINED: 2, PRAISED: 1}
_MARKUP_OF_A_QUOTE = 60  # bytes, with its date
_SHORTEST_QUOTE = 30  # characters


class FullPage(NamedTuple):
    line: Line
    course: list[str]
    chart: Chart | None
    stages: Table | None
    themes: Table | None
    quotes: list[Quote]


class BriefPage(NamedTuple):
    line: Line
    course: list[str]
    paths: tuple[str, str] | None
    themes: dict[str, list[tuple[str, Figure]]]  # its main complaints, and its main praise
    quotes: list[Quote]


class GroupPages:
    """The groups that matter most get a full page, and the others a brief one."""

    def __init__(
        self,
        findings: Findings,
        lines: list[Line],
        time: TimeAxis | None,
        quotations: Quotations | None,
    ) -> None:
        """`lines` are those of the groups that are shown, the worst first."""
        self._findings, self._result, self._time = findings, findings.result, time
        self._lines = {line.position: line for line in lines}
        self._groups = pd.MultiIndex.from_frame(findings.ranking.breakdown.keys)
        self._courses = {self._positions(x.group).item(): x for x in findings.group_courses}

        themes, self._quotes = findings.themes_by_group, {}
        self.cells = ThemeCells(themes.figures, themes) if themes and findings.has_themes else None
        self._among_themes = np.full(len(self._groups), -1)
        if themes and quotations:
            self._among_themes = themes.figures.group_of(findings.ranking.breakdown.keys)
            self._quotes = quotations.by_group(themes)

    def featured(self, most: int) -> list[Line]:
        """The worst groups, those that changed most clearly, and the largest; the worst first."""
        worst = [*self._findings.ranking.ranked[:most]]
        largest = sorted(self._lines, key=lambda group: -self._lines[group].rows)[:most]
        in_turn = (x for each in zip_longest(worst, self._courses, largest) for x in each)
        chosen = set([x for x in dict.fromkeys(in_turn) if x in self._lines][:most])
        return [line for group, line in self._lines.items() if group in chosen]

    def with_themes(self, lines: list[Line]) -> dict[int, str]:
        """The names of those that have texts, by their positions among the themes' groups."""
        each = ((self._among_themes[line.position], line.name) for line in lines)
        return {group: name for group, name in each if group >= 0}

    def charts(self, lines: list[Line]) -> list[tuple[Line, Chart]]:
        """Charts on one axis, of the groups that have two periods or more."""
        if not self._time:
            return []
        series = [(line, own) for line in lines if len(own := self._periods(line)) > 1]
        if not series:
            return []
        courses = [self._courses.get(line.position) for line, _ in series]
        axis = axis_for([period for _, own in series for period in own], courses)
        return [
            (line, Chart.of(self._time, axis, own, course))
            for (line, own), course in zip(series, courses, strict=True)
        ]

    @cached_property
    def full(self) -> list[FullPage]:
        return list(map(self._full_page, self.featured(_FULL_PAGES)))

    @cached_property
    def brief(self) -> list[BriefPage]:
        has_a_full_page = {page.line.position for page in self.full}
        return [
            self._brief_page(x) for x in self._lines.values() if x.position not in has_a_full_page
        ]

    @cached_property
    def sketches(self) -> Sketches | None:
        if not self._time or len(self._lines) <= _FULL_PAGES:
            return None
        return Sketches(self._result, self._time, self._group_of_cells)

    def _full_page(self, line: Line) -> FullPage:
        course, group = self._courses.get(line.position), self._among_themes[line.position]
        cells = self.cells if group >= 0 else None
        return FullPage(
            line,
            course=self._course_in_words(line),
            chart=next((chart for _, chart in self.charts([line])), None),
            stages=tables.stage_table(self._result, course) if course else None,
            themes=tables.group_theme_table(cells, group) if cells else None,
            quotes=self._quotes.get(group, []),
        )

    def _brief_page(self, line: Line) -> BriefPage:
        group = self._among_themes[line.position]
        cells = self.cells if group >= 0 else None
        return BriefPage(
            line,
            course=self._course_in_words(line),
            paths=self.sketches.paths(line.position) if self.sketches else None,
            themes={name: _main_themes(cells, group, name) for name in _BRIEF_THEMES if cells},
            quotes=self._quotes.get(group, []),
        )

    def _periods(self, line: Line) -> list[Line]:
        positions = np.flatnonzero(self._group_of_cells == line.position)
        return period_lines(
            self._result, positions, self._courses.get(line.position), by_group=True
        )

    def _course_in_words(self, line: Line) -> list[str]:
        course = self._courses.get(line.position)
        return course_in_words(self._result, course, is_named=False) if course else []

    @cached_property
    def _group_of_cells(self) -> np.ndarray:
        """The group of each line by group and period, or -1 if it has no date."""
        keys = self._result.breakdown(self._result.views.measure).keys
        return np.where(keys.iloc[:, -1] == "", -1, self._positions(keys.iloc[:, :-1]))

    def _positions(self, keys: pd.DataFrame) -> np.ndarray:
        return self._groups.get_indexer(pd.MultiIndex.from_frame(keys))


def _main_themes(cells: ThemeCells, group: int, name: str) -> list[tuple[str, Figure]]:
    themes = cells.order(group, name)[: _BRIEF_THEMES[name]]
    figures = [(cells.names[theme], cells.own(name, group, theme)) for theme in themes]
    return [(theme, figure) for theme, figure in figures if figure.value > 0]


def within(quotes: list[Quote], room: int) -> list[Quote]:
    """Complaints and praise in turn, until they fill so many bytes. The last may be cut."""
    sides = ([x for x in quotes if x.is_a_complaint is side] for side in (True, False))
    kept = []
    for quote in (x for pair in zip_longest(*sides) for x in pair if x):
        room -= _MARKUP_OF_A_QUOTE
        size = len(escape(quote.part).encode())
        fitting = len(quote.part) * room // size
        if size > room:
            if fitting >= _SHORTEST_QUOTE:
                kept.append(quote._replace(part=shortened(quote.part, fitting - 3)))
            break
        kept.append(quote)
        room -= size
    return kept
