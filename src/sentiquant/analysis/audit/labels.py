"""An audit's labels on a table's rows, whether sheets or a column gave them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.where import Where


class Population(NamedTuple):
    """The rows that a sample was drawn from, and so speaks for."""

    spans: Sequence[range]
    where: Where = Where()

    def holds(self, positions: np.ndarray, cells: pd.DataFrame) -> np.ndarray:
        return within(self.spans, positions) & self.where.keeps(cells)


class Labels(NamedTuple):
    """Positions count a table's rows that have a text, whatever `--where` keeps."""

    name: str  # what an error calls them
    # As a reader has them, by `position`. Each has its `y` (NaN for "can't tell"), its `weight` in
    # rows, the `stratum` that it was drawn in, and whether it is `in_part` that is looked at.
    rows: pd.DataFrame
    chunk_starts: dict[str, int]  # by the number of each chunk's first row
    populations: Sequence[Population]
    strangers: int = 0  # unaudited rows that lie among those, and can't be told from them
    complete: bool = True  # no drawn row has left the table
    has_a_known_scale: bool = False  # which was checked against the scorer's
    notes: Sequence[str] = ()
    warning: str | None = None


def within(spans: Sequence[range], positions: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(positions), dtype=bool)
    for span in spans:
        inside |= (span.start <= positions) & (positions < span.stop)
    return inside
