"""The report's tables as further sheets of a workbook."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.notes import Kind
from sentiquant.analysis.report import tables
from sentiquant.analysis.report.lines import Figure, Line, group_lines, overall_lines, period_lines
from sentiquant.analysis.report.method import method
from sentiquant.analysis.report.opening import notices, opening, title_of
from sentiquant.analysis.report.quotations import Quotations, kinds_of_quotes
from sentiquant.analysis.report.tables import Cell, Table, ThemeCells
from sentiquant.analysis.report.wording import capitalised
from sentiquant.analysis.scan.grouping import group_names
from sentiquant.analysis.scan.views import View
from sentiquant.files.cells import Worksheet
from sentiquant.text.masking import masked

_PERCENT = '[=0]0%;[<0.005]"<1%";0%'
_MARKS = {"up": "▲ higher", "down": "▼ lower", "": None}


def further_sheets(findings: Findings, title: str | None, source: str) -> list[Worksheet]:
    named = _tables(findings, title_of(findings.result, title, source), source)
    return [_sheet(name, table) for name, table in named if table.rows]


def _tables(findings: Findings, title: str, source: str) -> Iterator[tuple[str, Table]]:
    result = findings.result
    said: list[list[Cell]] = [[each.topic, each.text] for each in opening(findings)]
    said += [["Note", masked(notice)] for notice in notices(result)]
    yield "Opening", Table(["Topic", title], said)

    if result.group_columns:
        order = np.r_[findings.ranking.ranked, findings.ranking.too_small]
        lines = [*overall_lines(result), *group_lines(result, order, with_shares=True)]
        yield "Groups", _line_table(findings, tables.group_heading(result), lines)
    else:
        yield "Overall", _line_table(findings, "Rows", overall_lines(result))
    if result.periods:
        every = np.arange(len(result.breakdown(by_group=False).estimated))
        lines = period_lines(result, every, findings.course, by_group=False, with_shares=True)
        yield "Over time", _line_table(findings, capitalised(result.periods.name), lines)
    if course := findings.course:
        yield "Stages", tables.stage_table(result, course)
        yield "Who changed", tables.move_table(findings, course)
    if findings.group_courses:
        yield "Stages by group", tables.group_stage_table(result, findings.group_courses)
    yield from _theme_tables(findings)

    paragraphs = [*method(findings, source), *Kind.READING.texts(result.notes)]
    yield "Method", Table(["How these figures were made"], [[masked(x)] for x in paragraphs])


def _theme_tables(findings: Findings) -> Iterator[tuple[str, Table]]:
    result, themes = findings.result, findings.themes
    if not (themes and findings.has_themes):
        return
    basis = "" if themes.counting.audit else " (uncorrected)"
    yield f"Themes{basis}", tables.theme_table(ThemeCells(themes))
    if change := findings.theme_change:
        table = tables.theme_change_table(result, change)
        if whose := change.group_name:
            table = _with_groups(findings, {whose: table})
        yield f"Theme changes{basis}", table
    if by_group := findings.themes_by_group:
        cells, names = ThemeCells(by_group.figures, by_group), group_names(by_group.figures.keys)
        each = {name: tables.group_theme_table(cells, group) for group, name in enumerate(names)}
        yield f"Themes by group{basis}", _with_groups(findings, each)

    rows: list[list[Cell]] = [
        [x.theme, kinds_of_quotes(themes)[x.is_a_complaint], x.part, x.group, x.date]
        for _, own in sorted(Quotations(themes).by_theme().items())
        for x in own
    ]
    yield "Texts", Table(["Theme", "Kind", "Text", "Group", "Date"], rows)


def _with_groups(findings: Findings, each: dict[str, Table]) -> Table:
    headings = [tables.group_heading(findings.result), *next(iter(each.values())).headings]
    return Table(headings, [[name, *row] for name, table in each.items() for row in table.rows])


def _line_table(findings: Findings, heading: str, lines: list[Line]) -> Table:
    labels = [f"Share of “{label}”" for label in findings.result.views.shares.scale.labels]
    rows: list[list[Cell]] = [
        [
            line.name,
            line.measure,
            line.rows,
            *(Figure(each.share.view, each.share.value) for each in line.segments),
            "; ".join(filter(None, ["too few texts" * line.measure.is_thin, line.caveat])),
        ]
        for line in lines
    ]
    return Table([heading, tables.measure_heading(findings.result), "Texts", *labels, "Note"], rows)


def _sheet(name: str, table: Table) -> Worksheet:
    """A column of figures is followed by any intervals and marks. Empty columns are left out."""
    columns: list[tuple[str, list[object], str | None]] = []
    for heading, cells in zip(table.headings, zip(*table.rows, strict=True), strict=True):
        figures = [cell if isinstance(cell, Figure) else None for cell in cells]
        if not any(figures):
            columns.append((heading, list(cells), "#,##0" if isinstance(cells[0], int) else None))
            continue
        view = next(filter(None, figures)).view
        for end, field in [(heading, "value"), ("Likely from", "low"), ("Likely to", "high")]:
            values = [_as_written(view, getattr(x, field)) if x else None for x in figures]
            columns.append((end, list(values), _number_format(view)))
        columns.append(("Clearly", [_MARKS[x.mark] if x else None for x in figures], None))
    headings, by_column, formats = zip(
        *(column for column in columns if any(x not in (None, "") for x in column[1])), strict=True
    )
    return Worksheet(name, headings, list(zip(*by_column, strict=True)), formats)


def _as_written(view: View, value: float) -> float | None:
    """Rounded here, as a spreadsheet rounds halves another way than the opening does."""
    if pd.isna(value):
        return None
    if view.unit == "points":
        return round(100 * value)
    if not view.unit:
        return round(float(value), view.decimals)
    return round(100 * value) / 100 or float(value)  # a tiny share is not shown as none


def _number_format(view: View) -> str:
    return {"%": _PERCENT, "points": "+0;-0;0"}.get(view.unit, f"{0:.{view.decimals}f}")
