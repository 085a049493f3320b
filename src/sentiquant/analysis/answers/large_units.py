"""Notes on a text, or a respondent, whose rows are much of a group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sentiquant.analysis.scan.grouping import group_names
from sentiquant.analysis.scan.period_names import period_name
from sentiquant.analysis.scan.periods import Periods
from sentiquant.analysis.scan.totals import Totals
from sentiquant.console import shortened
from sentiquant.inference.units import RESPONDENT, TEXT

_MUCH = 0.1  # of a group
_MANY_ROWS = 10  # as two are much of a tiny group
_LONGEST_NAME = 60


class _Largest(NamedTuple):
    rows: int  # that it has in its group
    part: float
    group: str
    rows_in_all: int
    others: int  # other units that are much of a group


def about_large_units(
    by_group: Totals, by_period: Totals, periods: Periods | None
) -> Iterator[str]:
    """`by_period` has a line for each group's periods, if there are any."""
    for kind in (TEXT, RESPONDENT):
        candidates = [_largest(by_group, kind, None), _largest(by_period, kind, periods)]
        largest = max(filter(None, candidates), default=None)
        if not largest:
            continue
        # A sample, or a sketch of a large file, gives no exact count.
        is_sampled = by_group.sizes.count.sum() < by_group.sizes.rows.sum().round()
        about = "about " if is_sampled or (kind == TEXT and by_group.unit_sums.is_folded) else ""
        found, others = f"One respondent has {about}{largest.rows_in_all:,} rows", "respondents"
        if kind == TEXT:
            found, others = f"One text has {about}{largest.rows_in_all - 1:,} copies", "texts"
        too = f" Other {others} ({largest.others:,}) are much of a group too." * bool(
            largest.others
        )
        yield (
            f"{found}, and makes up {largest.part:.0%} of {largest.group}.{too} Such rows all "
            "count in the figures, but as one piece of evidence."
        )


def _largest(totals: Totals, kind: int, periods: Periods | None) -> _Largest | None:
    units = totals.unit_sums
    rows, parts = np.abs(units.rows), np.abs(units.weights) / totals.sizes.weight[units.group]
    large = np.flatnonzero((units.kind == kind) & (parts >= _MUCH) & (rows >= _MANY_ROWS))
    if not len(large):
        return None
    line = large[rows[large].argmax()]
    keys = totals.keys.iloc[[units.group[line]]]
    if periods:
        keys = keys.assign(**{keys.columns[-1]: period_name(periods, keys.iloc[0, -1])})
    return _Largest(
        rows=round(rows[line]),
        part=min(parts[line], 1),
        group=f"“{shortened(group_names(keys)[0], _LONGEST_NAME)}”" if keys.size else "all rows",
        rows_in_all=round(abs(units.rows[units.unit == units.unit[line]].sum())),
        others=len(np.unique(units.unit[large])) - 1,
    )
