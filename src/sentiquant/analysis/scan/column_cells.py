"""What a column of answers holds, in little memory however long it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scorers.answer_column import AnswerColumn

_COMMONEST = 2_000
_EXTREMES = 20  # at either end, as they set a range


@dataclass(frozen=True)
class ColumnCells(Collector[pd.DataFrame]):
    """Collects each distinct `cell` and its `rows`, indexed by its first row.

    Rare ones may be left out.
    """

    column: AnswerColumn

    reads_rows = False

    @property
    def own_columns(self) -> Sequence[str]:
        return [self.column.name]

    def collect(self, chunk: RawChunk) -> pd.DataFrame:
        cells = self.column.possible_labels(chunk.table)
        return _distinct(pd.DataFrame({"cell": cells.array, "rows": 1}, list(cells.index)))

    def add(self, earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
        return _distinct(pd.concat([earlier, later]))


def _distinct(cells: pd.DataFrame) -> pd.DataFrame:
    by_cell = cells.reset_index(names="first_row").groupby("cell", sort=False, as_index=False)
    total = by_cell.agg({"rows": "sum", "first_row": "first"})
    if len(total) > _COMMONEST:
        numbers = pd.to_numeric(total["cell"].str.replace(",", "."), errors="coerce").dropna()
        ends = numbers.nsmallest(_EXTREMES).index.union(numbers.nlargest(_EXTREMES).index)
        total = total.loc[ends.union(total["rows"].nlargest(_COMMONEST).index)]
    return total.set_index("first_row")
