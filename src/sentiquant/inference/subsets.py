"""The evidence on a part of some rows, from sums over all of them and over that part alone.

Most rows don't mention a theme, so sums over only those that do are far smaller.
"""

from dataclasses import replace

import numpy as np

from sentiquant.inference.evidence import Evidence, ProbabilitySums
from sentiquant.inference.units import UnitSums


def evidence_of_a_part(
    whole: Evidence,
    sums: ProbabilitySums,
    column: int | None,
    units: UnitSums,
    unit_column: int | None,
) -> Evidence:
    """The evidence on two labels: out of the part, and in it.

    `sums` and `units` are of the rows that may be in it, in the same groups as `whole`. A row is
    in it by its answer in the given columns, or wholly if those are None.
    """
    if column is None:
        inside, lone_inside = (sums.rows, sums.rows), (sums.lone_rows, sums.lone_rows)
    else:
        inside = sums.totals[:, column], sums.squares[:, column]
        lone_inside = sums.lone_totals[:, column], sums.lone_squares[:, column]
    rows, lone_rows = whole.sums.rows, whole.sums.lone_rows
    totals, squares = _with_the_rest(rows, *inside)
    both = ProbabilitySums(
        rows, totals, squares, lone_rows, *_with_the_rest(lone_rows, *lone_inside)
    )

    # Every unit starts wholly out of the part, and its rows in the part are then moved over.
    all_out = whole.units.sums[:, [0, 1, 1, 1]] * np.array([1, 1, 1, 0], np.float32)
    of_units = units.sums[:, [1 if unit_column is None else 2 + unit_column]]
    moved = of_units * np.array([0, 0, -1, 1], np.float32)
    lines = UnitSums.concatenate([replace(whole.units, sums=all_out), replace(units, sums=moved)])
    return Evidence(both, whole.sizes, lines.by_group(np.tile(np.arange(len(rows)), 2)), np.eye(2))


def _with_the_rest(rows: np.ndarray, totals: np.ndarray, squares: np.ndarray) -> list[np.ndarray]:
    """The totals and the squares of 1 - x, of x, and of the rank, which is x again."""
    return [
        np.c_[rows - totals, totals, totals],
        np.c_[rows - 2 * totals + squares, squares, squares],
    ]
