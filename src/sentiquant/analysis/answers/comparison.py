"""Differences between groups, and whether they are more than chance and model error."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.scan.grouping import group_names
from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.inference.estimate import Interval
from sentiquant.spelling import one_spelling

MOST_GROUPS = 1000  # half a million pairs
_NAMES_SHOWN = 12


def compare(result: Result, pair: Sequence[object] = ()) -> pd.DataFrame:
    """A row for the pair, for every pair, or for each group's two sides of `--split-at`.

    A `difference` is `a` less `b`.
    """
    breakdown = result.breakdown(result.views.measure)
    first, second = pairs_to_compare(result, breakdown.keys, breakdown.series, pair)
    apart = differences(breakdown, first, second, comparisons=len(first))
    return difference_table(breakdown.keys, first, second, apart)


def pairs_to_compare(
    result: Result, keys: pd.DataFrame, series: np.ndarray, pair: Sequence[object], figures: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each pair's groups, among which so many `figures` are compared."""
    if pair:
        first, second = find_pair(keys, pair)[:, None]
        return first, second
    if result.periods and result.periods.split_at:
        return _before_and_after(series)
    _check_count(len(keys), most=int(MOST_GROUPS / np.sqrt(figures)))
    return np.triu_indices(len(keys), k=1)


def difference_table(
    keys: pd.DataFrame, first: np.ndarray, second: np.ndarray, apart: Interval
) -> pd.DataFrame:
    names = np.array(group_names(keys), dtype=object)
    return pd.DataFrame(
        {
            "a": pd.array(names[first], "str"),
            "b": pd.array(names[second], "str"),
            "difference": apart.value,
            "low": apart.low,
            "high": apart.high,
            "differs": apart.excludes_zero,
        }
    )


def about_comparing(result: Result, table: pd.DataFrame) -> list[str]:
    figure = "the theme's figure" if "figure" in table else result.views.measure.in_words
    notes = [f"A difference is {figure} of a, less that of b."]
    if len(table) > 1:
        notes.append(
            f"{table['differs'].sum():,} of {len(table):,} pairs differ. The intervals allow for "
            f"the number of pairs: if no groups differed, the chance that any pair would seem to "
            f"is at most {100 * (1 - result.level):.3g}%."
        )
    if not table["differs"].all():
        notes.append("Where `differs` is false, the groups may still differ, by `low` to `high`.")
    return notes


def differences(
    breakdown: Breakdown, first: np.ndarray, second: np.ndarray, comparisons: int
) -> Interval:
    return breakdown.estimate.difference(breakdown.view.ends, first, second, comparisons)


def find_pair(keys: pd.DataFrame, pair: Sequence[object]) -> np.ndarray:
    """The two groups' positions among distinct keys, whatever their letter case."""
    names = group_names(keys)
    positions = {one_spelling(name): position for position, name in enumerate(names)}
    pair = as_text(pd.Series(pair, dtype=object)).tolist()  # the group 5 is found as 5.0 too
    for name in pair:
        if one_spelling(str(name)) not in positions:
            raise InputError(
                f"--pair: no answered row is in a group called {str(name)!r}. The groups are: "
                f"{first_few(names, _NAMES_SHOWN)}"
            )
    found = np.array([positions[one_spelling(str(name))] for name in pair])
    if found[0] == found[1]:
        raise InputError(f"--pair names {names[found[0]]!r} twice. Name two different groups.")
    return found


def _before_and_after(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    before = np.flatnonzero(np.diff(series) == 0)
    if not len(before):
        raise InputError(
            "No group has answered rows on both sides of --split-at. Give another day."
        )
    return before, before + 1


def _check_count(groups: int, most: int) -> None:
    if groups < 2:
        raise InputError(
            f"Comparing needs two groups with answered rows, and there {'is' if groups else 'are'} "
            f"{groups}. Name a column of groups with --by."
        )
    if groups > most:
        raise InputError(
            f"There are {groups:,} groups, and the limit for comparing every pair is "
            f"{most:,}. Name two with --pair, or keep fewer with --where."
        )
