"""Series cut into stages: spans that each differ clearly from the one before."""

from itertools import pairwise

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import FEW_ROWS, Breakdown, Result
from sentiquant.analysis.answers.spans import Spans

_MUCH_OF_A_SERIES = 0.25  # of its rows


def find_stages(result: Result, breakdown: Breakdown) -> list[list[np.ndarray]]:
    """The periods of each stage, for each series that has two or more.

    The marks of change give the first cuts. Each series then loses its weakest cut, again and
    again, until the figures on either side of every cut are worth telling apart.
    """
    is_marked = breakdown.changes[:, -1] != ""
    stages = [_cut(breakdown, own, is_marked) for own in np.unique(breakdown.series[is_marked])]
    while stages := [own for own in stages if len(own) > 1]:
        spans = Spans(result, breakdown, [lines for own in stages for lines in own])
        series = np.repeat(np.arange(len(stages)), list(map(len, stages)))
        earlier = np.flatnonzero(np.diff(series) == 0)
        weak = earlier[~spans.differ(earlier, earlier + 1, possible_cuts(breakdown))]
        if not len(weak):
            break
        weakest = pd.Series(spans.strength(weak, weak + 1), weak).groupby(series[weak]).idxmin()
        for number in weakest:
            own, at = stages[series[number]], number - np.searchsorted(series, series[number])
            own[at : at + 2] = [trimmed(breakdown, periods_from(own[at], own[at + 1]))]
    return stages


def possible_cuts(breakdown: Breakdown) -> int:
    """How many places the longest series could be cut at."""
    return int(np.bincount(breakdown.series).max()) - 1


def periods_from(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The periods of two spans of a series, and all those between them."""
    return np.arange(first[0], last[-1] + 1)


def trimmed(breakdown: Breakdown, periods: np.ndarray) -> np.ndarray:
    """The run of these periods that a figure may be told for, which may be empty.

    It has no thin period at either end, as when a file is exported early in a month, and none that
    is mostly copies. But if thin periods hold much of the series, they all stay.
    """
    series = breakdown.periods_of(breakdown.series[periods[0]])
    units, is_thin = breakdown.evidence.units_in_the_file, breakdown.is_thin
    if units[series] @ is_thin[series] > _MUCH_OF_A_SERIES * units[series].sum():
        return periods
    is_copies = is_thin[periods] & (breakdown.rows[periods] >= 2 * FEW_ROWS)
    runs = [run[~is_thin[run]] for run in np.split(periods, np.flatnonzero(is_copies))]
    if not (runs := [run for run in runs if len(run)]):
        return periods[:0]
    is_the_latest = runs[-1][-1] == series[~is_thin[series]][-1]
    full = runs[-1] if is_the_latest else max(runs, key=lambda run: units[run].sum())
    return periods_from(full, full)


def _cut(breakdown: Breakdown, series: int, is_marked: np.ndarray) -> list[np.ndarray]:
    periods = breakdown.periods_of(series)
    cuts = [0, *np.flatnonzero(is_marked[periods]), len(periods)]
    stages = (trimmed(breakdown, periods[start:end]) for start, end in pairwise(cuts))
    return [lines for lines in stages if len(lines)]
