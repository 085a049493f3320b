"""The tables of `themes`, and of `compare` on themes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.comparison import difference_table, pairs_to_compare
from sentiquant.analysis.answers.result import CHANGE_WORDS, Result
from sentiquant.analysis.answers.spans import LEAST_MOVE
from sentiquant.analysis.answers.theme_figures import (
    COMPLAINED,
    FIGURES,
    MEASURE,
    PRAISED,
    SHARE,
    Figure,
    ThemeFigures,
    theme_figures,
)
from sentiquant.analysis.by_theme.quotes import THEME, choose_quotes
from sentiquant.analysis.scan.grouping import beside_keys
from sentiquant.errors import InputError
from sentiquant.inference.changes import find_changes


def theme_lines(figures: ThemeFigures) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The keys and the figures of each group's themes, the most harmful first and `other` last.

    The measure is called `MEASURE` here, and `texts` are lists.
    """
    (groups, themes), result = figures.rows.shape, figures.result
    arrays: dict[str, np.ndarray] = {"theme": np.tile(figures.names, (groups, 1))}
    for name in FIGURES:
        arrays |= zip(_columns(name), figures.intervals(name), strict=True)
    arrays |= {"pull": figures.pulls, "rows": figures.rows.round().astype(int)}
    if result.period_column in figures.keys:
        arrays |= {column_of(name, "change"): _changes(figures, name) for name in FIGURES}
    arrays["basis"] = figures.bases
    lines = pd.DataFrame({name: values.ravel() for name, values in arrays.items()})

    quotes = figures.totals.quotes
    neither = lines[SHARE] - lines[PRAISED] - lines[COMPLAINED]
    sides = np.c_[lines[COMPLAINED], neither, lines[PRAISED]]
    line = figures.group_of(quotes) * themes + quotes[THEME].to_numpy()
    lines["texts"] = choose_quotes(quotes, line, sides)

    group, theme = np.divmod(np.arange(len(lines)), themes)
    is_other = theme == themes - 1
    harm = lines["pull"] if result.views.measure.higher_is_better else -lines["pull"]
    order = np.lexsort((-lines[SHARE], harm.round(9), lines["rows"] == 0, is_other, group))
    if not lines[SHARE][is_other].any():
        order = order[~is_other[order]]
    return figures.keys.iloc[group[order]], lines.iloc[order].reset_index(drop=True)


def theme_table(result: Result, keys: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    lines = lines.assign(texts=lines["texts"].map(" | ".join).astype("str"))
    return beside_keys(
        keys, dict(lines.rename(columns={MEASURE: result.views.measure.name}).items())
    )


def figure_columns(name: str, result: Result) -> list[str]:
    """The table's columns for a figure and for the ends of its interval."""
    value, *ends = _columns(name)
    return [result.views.measure.name if name == MEASURE else value, *ends]


def compare_themes(result: Result, pair: Sequence[object]) -> pd.DataFrame:
    """The rows of `compare`, for each theme and each of its figures."""
    figures = theme_figures(result, result.key_columns)
    names, series = figures.names[:-1], result.series(figures.keys)
    if not names:
        raise InputError("There are no themes to compare. Name some with --themes.")
    first, second = pairs_to_compare(result, figures.keys, series, pair, len(names) * len(FIGURES))
    comparisons = len(first) * len(names) * len(FIGURES)

    tables = []
    for theme, theme_name in enumerate(names):
        for name in FIGURES:
            view, groups, estimate, _ = figures.each_theme(name)[theme]
            a, b = (pd.Index(groups).get_indexer(side) for side in (first, second))
            both = (a >= 0) & (b >= 0)
            apart = estimate.difference(view.ends, a[both], b[both], comparisons)
            table = difference_table(figures.keys, first[both], second[both], apart)
            about = {"theme": theme_name, "figure": figure_columns(name, result)[0]}
            tables.append(table.assign(**about)[[*about, *table.columns]])
    return pd.concat(tables, ignore_index=True)


def column_of(figure: str, what: str) -> str:
    """The column of a figure's `low`, `high` or `change`."""
    return what if figure == MEASURE else f"{figure}_{what}"


def _columns(name: str) -> list[str]:
    return [name, column_of(name, "low"), column_of(name, "high")]


def _changes(figures: ThemeFigures, name: str) -> np.ndarray:
    """The marks of change. All the table's themes and figures share its chance of a false one."""
    series = figures.result.series(figures.keys)
    false_alarms = (1 - figures.result.level) / len(figures.names) / len(FIGURES)

    def marks(figure: Figure) -> np.ndarray:
        _, own_series = np.unique(series[figure.groups], return_inverse=True)
        found = np.zeros(len(series), dtype=int)
        changes = find_changes(figure.evidence, figure.estimate, own_series, false_alarms)
        values = pd.Series(figure.estimate.shares[:, -1]).groupby(own_series)
        has_moved = values.transform("max") - values.transform("min") >= LEAST_MOVE
        found[figure.groups] = changes.marks[:, -1] * has_moved
        return found

    return CHANGE_WORDS[np.column_stack(list(map(marks, figures.each_theme(name)))) + 1]
