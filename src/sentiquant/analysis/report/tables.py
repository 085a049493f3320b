"""The tables that the page and the workbook share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.result import CHANGE_WORDS, Result
from sentiquant.analysis.answers.spans import Span
from sentiquant.analysis.answers.theme_changes import ThemeChange
from sentiquant.analysis.answers.theme_figures import (
    COMPLAINED,
    PART_VIEW,
    PRAISED,
    SHARE,
    ThemeFigures,
)
from sentiquant.analysis.answers.theme_gaps import A, B, ThemeFindings
from sentiquant.analysis.report.changes import side_names, span_name
from sentiquant.analysis.report.lines import Figure
from sentiquant.analysis.report.wording import capitalised


class GroupName(str):
    """A cell that names a group, which the page makes a link."""


Cell = str | int | Figure | None


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[Cell]]


def measure_heading(result: Result) -> str:
    return capitalised(result.views.measure.in_words.removeprefix("the "))


def group_heading(result: Result) -> str:
    return " · ".join(result.group_columns)


def stage_table(result: Result, course: Course) -> Table:
    rows: list[list[Cell]] = [
        [capitalised(span_name(result, stage)), Figure.of_span(result, stage, mark), stage.rows]
        for stage, mark in course.marked_stages
    ]
    return Table(["When", measure_heading(result), "Texts"], rows)


def group_stage_table(result: Result, courses: Sequence[Course]) -> Table:
    rows = [
        [GroupName(course.group_name), *row]
        for course in courses
        for row in stage_table(result, course).rows
    ]
    return Table([group_heading(result), "When", measure_heading(result), "Texts"], rows)


def move_table(findings: Findings, course: Course) -> Table:
    """Each group's figure, and its part of the texts, on either side of the main change."""
    result, leg = findings.result, course.main

    def figure(span: Span | None, mark: str = "") -> Figure | None:
        return Figure.of_span(result, span, mark) if span else None

    def part(span: Span | None, whole: Span) -> Figure:
        return Figure(PART_VIEW, span.weight / whole.weight if span else 0)

    rows: list[list[Cell]] = [
        [
            GroupName(move.name),
            figure(move.before),
            figure(move.after, move.direction),
            part(move.before, leg.before),
            part(move.after, leg.after),
        ]
        for move in findings.group_moves
    ]
    sides = [span_name(result, span) for span in (leg.before, leg.after)]
    headings = _before_and_after((measure_heading(result), "Part of the texts"), sides)
    return Table([group_heading(result), *headings], rows)


class ThemeCells:
    """The figures of some groups' themes, each with any mark of a gap to the other groups."""

    def __init__(self, figures: ThemeFigures, gaps: ThemeFindings | None = None) -> None:
        self.names = figures.names
        self._intervals = {name: figures.intervals(name) for name in (SHARE, COMPLAINED, PRAISED)}
        self._gaps = {COMPLAINED: gaps.complaints, PRAISED: gaps.praise} if gaps else {}
        self._is_thin = figures.is_thin
        self._has_intervals = bool(figures.counting.audit)

    def own(self, name: str, group: int, theme: int) -> Figure:
        value, low, high = (each[group, theme] for each in self._intervals[name])
        if not self._has_intervals:
            low = high = np.nan
        mark = CHANGE_WORDS[1 + self._gaps[name].marks[group, theme]] if name in self._gaps else ""
        return Figure(PART_VIEW, value, low, high, mark, self._is_thin[group])

    def rest(self, name: str, group: int, theme: int) -> Figure:
        return Figure(PART_VIEW, self._gaps[name].rest[group, theme])

    def order(self, group: int, name: str = COMPLAINED) -> list[int]:
        """The themes but `other`: any that are marked as higher, and then the most common."""
        shares = self._intervals[name].value[group, :-1]
        is_higher = self._gaps[name].marks[group, :-1] > 0 if self._gaps else 0 * shares
        return np.lexsort((-shares, -1 * is_higher)).tolist()


def theme_table(cells: ThemeCells) -> Table:
    rows: list[list[Cell]] = [
        [cells.names[theme], *(cells.own(name, 0, theme) for name in (COMPLAINED, PRAISED, SHARE))]
        for theme in cells.order(0)
    ]
    return Table(["Theme", "Complaints", "Praise", "Any mention"], rows)


def group_theme_table(cells: ThemeCells, group: int) -> Table:
    rows: list[list[Cell]] = [
        [
            cells.names[theme],
            *(
                of(name, group, theme)
                for name in (COMPLAINED, PRAISED)
                for of in (cells.own, cells.rest)
            ),
        ]
        for theme in cells.order(group)
    ]
    return Table(["Theme", "Complaints", "Others' complaints", "Praise", "Others' praise"], rows)


def themes_by_group_table(
    cells: ThemeCells, name: str, themes: list[int], groups: dict[int, str]
) -> Table:
    rows: list[list[Cell]] = [
        [cells.names[theme], *(cells.own(name, group, theme) for group in groups)]
        for theme in themes
    ]
    return Table(["Theme", *map(GroupName, groups.values())], rows)


def theme_change_table(result: Result, change: ThemeChange) -> Table:
    cells, gaps = ThemeCells(change.themes.figures, change.themes), change.themes.complaints
    order = np.argsort(-np.abs(gaps.own[A] - gaps.rest[A])[:-1], kind="stable")
    rows: list[list[Cell]] = [
        [
            cells.names[theme],
            *(cells.own(name, side, theme) for name in (COMPLAINED, PRAISED) for side in (B, A)),
        ]
        for theme in order
    ]
    headings = _before_and_after(("Complaints", "Praise"), side_names(result, change))
    return Table(["Theme", *headings], rows)


def _before_and_after(figures: Sequence[str], sides: Sequence[str]) -> list[str]:
    return [f"{figure}, {side}" for figure in figures for side in sides]
