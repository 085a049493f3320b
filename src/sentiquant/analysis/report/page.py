"""The report of `quantify`: plain HTML and SVG, so that it opens anywhere and can be searched."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.ranking import both_ends
from sentiquant.analysis.answers.result import FEW_ROWS, Result
from sentiquant.analysis.answers.theme_figures import COMPLAINED, PRAISED
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.analysis.notes import Kind
from sentiquant.analysis.report import tables
from sentiquant.analysis.report.axes import Axis, TimeAxis
from sentiquant.analysis.report.changes import parts_in_words
from sentiquant.analysis.report.charts import Chart, axis_for
from sentiquant.analysis.report.group_pages import GroupPages, within
from sentiquant.analysis.report.lines import (
    Figure,
    Line,
    group_lines,
    has_intervals,
    overall_lines,
    period_lines,
)
from sentiquant.analysis.report.method import method
from sentiquant.analysis.report.opening import notices, opening, title_of
from sentiquant.analysis.report.quotations import Quotations, Quote, kinds_of_quotes
from sentiquant.analysis.report.style import render, script
from sentiquant.analysis.report.tables import GroupName, Table, ThemeCells
from sentiquant.analysis.report.themes import is_of_whole_texts

_MOST_GROUPS = 3000  # that are ranked, and as many that are too small to be
_MOST_SHARES = 3000  # in one table; each takes as much room as a whole row
_FEATURED, _GROUPS_ACROSS, _MOST_LISTED = 12, 6, 30
_MOST_BYTES = 4_800_000  # small enough to e-mail; the brief pages' quotes get what is left of it
_LEAST_ROOM_FOR_QUOTES = 150  # bytes a group


class Trend(NamedTuple):
    chart: Chart
    periods: list[Line]  # of all rows; the undated ones too
    label_charts: list[tuple[str, Chart]]
    group_charts: list[tuple[Line, Chart]]
    stages: Table | None
    moves: Table | None
    parts: str
    group_stages: Table | None


class Themes(NamedTuple):
    table: Table
    is_of_whole_texts: bool
    by_group: dict[str, list[Table]]  # of complaints, and of praise
    change: Table | None
    change_quotes: list[Quote]


def report_page(
    findings: Findings, title: str | None, source: str, next_steps: Sequence[str] = ()
) -> str:
    result, time = findings.result, _time_axis(findings.result)
    ranked, too_small = _ranking(findings)
    themes = findings.themes
    quotations = Quotations(themes) if themes else None
    shown = ranked + too_small
    pages = GroupPages(findings, shown, time, quotations) if shown else None
    sorting, sorting_hash = script("sorting.js")
    values: dict[str, Any] = {
        "title": title_of(result, title, source),
        "findings": findings,
        "result": result,
        "view": result.views.measure,
        "measure_heading": tables.measure_heading(result),
        "group_heading": tables.group_heading(result),
        "has_intervals": has_intervals(result),
        "few_rows": FEW_ROWS,
        "has_more_groups": len(shown) > _FEATURED,
        "opening": opening(findings),
        "notices": notices(result),
        "about_reading": Kind.READING.texts(result.notes),
        "overall": overall_lines(result),
        "ranked": ranked,
        "too_small": too_small,
        "trend": _trend(findings, time, pages) if time else None,
        "themes": _themes(findings, pages, quotations),
        "quotes": quotations.by_theme() if quotations else {},
        "kinds": kinds_of_quotes(themes),
        "pages": pages,
        "method": method(findings, source),
        "next_steps": next_steps,
        "sorting": sorting,
        "sorting_hash": sorting_hash,
        "axis": Axis.around,
        "link": partial(_link, {line.name: line.position for line in shown}),
        "is_a_figure": lambda cell: isinstance(cell, Figure),
        "within": within,
    }
    page = render("shares.html", **values, room=0)
    if not (pages and any(each.quotes for each in pages.brief)):
        return page
    room = (_MOST_BYTES - len(page.encode())) // len(pages.brief)
    return render("shares.html", **values, room=max(room, _LEAST_ROOM_FOR_QUOTES))


def _link(positions: dict[str, int], cell: object) -> int | None:
    """The number of the page that a cell leads to, if it names a group that has one."""
    return positions.get(cell) if isinstance(cell, GroupName) else None


def _ranking(findings: Findings) -> tuple[list[Line], list[Line]]:
    result, ranking = findings.result, findings.ranking
    if not result.group_columns:
        return [], []
    shown = [both_ends(order, _MOST_GROUPS) for order in (ranking.ranked, ranking.too_small)]
    with_shares = _has_room_for_shares(result, sum(map(len, shown)))
    ranked, too_small = (group_lines(result, each, with_shares=with_shares) for each in shown)
    return ranked, too_small


def _has_room_for_shares(result: Result, lines: int) -> bool:
    return lines * result.views.shares.scale.share_count <= _MOST_SHARES


def _time_axis(result: Result) -> TimeAxis | None:
    days = result.period_keys
    return TimeAxis.of(days, result.periods) if result.periods and days else None


def _trend(findings: Findings, time: TimeAxis, pages: GroupPages | None) -> Trend:
    result, course, parts = findings.result, findings.course, findings.parts
    every = np.arange(len(result.breakdown(by_group=False).estimated))
    with_shares = _has_room_for_shares(result, len(every))
    periods = period_lines(result, every, course, by_group=False, with_shares=with_shares)
    dated = [line for line in periods if line.period]

    def label_chart(label: int) -> Chart:
        axis = Axis.around([line.segments[label].share for line in dated])
        return Chart.of(time, axis, dated, label=label)

    of_groups = pages.charts(pages.featured(_FEATURED)) if pages else []
    listed = findings.group_courses[:_MOST_LISTED]
    # With a model, the two parts are of other estimates, and don't add up to the change as told.
    tells_parts = parts and result.basis.name == TRUE_LABELS
    return Trend(
        chart=Chart.of(time, axis_for(dated, [course]), dated, course),
        periods=periods,
        label_charts=[(each.label, label_chart(n)) for n, each in enumerate(dated[0].segments)],
        group_charts=[(line, chart) for line, chart in of_groups if not chart.is_all_thin],
        stages=tables.stage_table(result, course) if course else None,
        moves=_moves(findings),
        parts=parts_in_words(result, parts) if parts and tells_parts else "",
        group_stages=tables.group_stage_table(result, listed) if listed else None,
    )


def _moves(findings: Findings) -> Table | None:
    """The first groups, and the one that did most for the mix."""
    if not (findings.course and findings.parts):
        return None
    table, mover = tables.move_table(findings, findings.course), findings.parts.decisive.mover.name
    rows = [row for n, row in enumerate(table.rows) if n < _MOST_LISTED or row[0] == mover]
    return table._replace(rows=rows)


def _themes(
    findings: Findings, pages: GroupPages | None, quotations: Quotations | None
) -> Themes | None:
    if not (findings.themes and findings.has_themes and quotations):
        return None
    cells, change = ThemeCells(findings.themes), findings.theme_change
    return Themes(
        tables.theme_table(cells),
        is_of_whole_texts(findings.result),
        by_group=_themes_by_group(pages, cells.order(0)) if pages else {},
        change=tables.theme_change_table(findings.result, change) if change else None,
        change_quotes=quotations.in_the_change(change) if change else [],
    )


def _themes_by_group(pages: GroupPages, themes: list[int]) -> dict[str, list[Table]]:
    """Several tables, if the groups are too many to stand side by side."""
    cells, groups = pages.cells, pages.with_themes(pages.featured(_FEATURED))
    if not (cells and groups):
        return {}
    starts = range(0, len(groups), _GROUPS_ACROSS)
    across = [dict(islice(groups.items(), at, at + _GROUPS_ACROSS)) for at in starts]
    return {
        name: [tables.themes_by_group_table(cells, name, themes, some) for some in across]
        for name in (COMPLAINED, PRAISED)
    }
