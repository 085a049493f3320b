"""What a column holds, in little memory however long it is."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from sentiquant.analysis.scan.workers import Workers
from sentiquant.files.source import Table

_COMMONEST = 2_000
_EXTREMES = 20  # at either end, as they set a range

CellsOf = Callable[[pd.DataFrame], pd.Series]  # takes a chunk


def count_cells(table: Table, column: str, cells_of: CellsOf, workers: Workers) -> pd.DataFrame:
    """Each distinct `cell` and its `rows`, indexed by its first row. Rare ones may be left out."""
    tasks = workers.run(partial(_count, cells_of), table, [column], others=False)
    return _added_up(done.result for done in tasks).set_index("first_row")


def _count(cells_of: CellsOf, number: int, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    cells = map(cells_of, tables)
    return _added_up(
        pd.DataFrame({"cell": each.array, "rows": 1, "first_row": list(each.index)})
        for each in cells
    )


def _added_up(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    total = pd.DataFrame()
    for part in parts:
        by_cell = pd.concat([total, part]).groupby("cell", sort=False, as_index=False)
        total = by_cell.agg({"rows": "sum", "first_row": "first"})
        if len(total) > _COMMONEST:
            numbers = pd.to_numeric(total["cell"].str.replace(",", "."), errors="coerce").dropna()
            ends = numbers.nsmallest(_EXTREMES).index.union(numbers.nlargest(_EXTREMES).index)
            total = total.loc[ends.union(total["rows"].nlargest(_COMMONEST).index)]
    return total
