"""Gathering rows into chunks: DataFrames of a bounded size."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import Row

CHUNK_ROWS = 20_000
CHUNK_CHARACTERS = 10_000_000  # so that long texts can't raise the memory used
_CELL_SIZE = 10  # the overhead of a cell, counted as characters
_MAX_EMPTY_RUN = 5_000_000


def frames(rows: Iterable[Row], names: list[str], dtype: str) -> Iterator[pd.DataFrame]:
    """Gather rows into frames that are indexed by row number. The last frame may be empty."""
    held, characters = dict[int, list[object]](), 0
    for number, cells in rows:
        held[number] = cells
        characters += sum(len(cell) for cell in cells if isinstance(cell, str))
        characters += _CELL_SIZE * len(cells)
        if characters >= CHUNK_CHARACTERS or len(held) == CHUNK_ROWS:
            yield pd.DataFrame(list(held.values()), pd.Index(held, "int64"), names, dtype)
            held, characters = {}, 0
    yield pd.DataFrame(list(held.values()), pd.Index(held, "int64"), names, dtype)


def without_empty_rows(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Drop empty rows. In a single column they are blank answers, so only trailing ones go."""
    held: list[pd.DataFrame] = []
    run = 0  # how many empty rows end the data that has been read so far
    for table in tables:
        filled = _has_content(table)
        end = filled.nonzero()[0].max(initial=-1) + 1
        run = len(table) - end + (0 if end else run)
        if run > _MAX_EMPTY_RUN:
            raise InputError(f"over {_MAX_EMPTY_RUN:,} consecutive rows are empty. Delete them.")
        if len(table.columns) > 1:
            yield table if filled.all() else table[filled]
            continue
        if end:
            yield from held
            held.clear()
        yield table.iloc[:end]
        held.append(table.iloc[end:])


def _has_content(table: pd.DataFrame) -> np.ndarray:
    filled = np.zeros(len(table), dtype=bool)
    for _, cells in table.items():
        texts = as_text(cells[~filled] if filled.any() else cells)
        filled[~filled] = (texts != "") & ~texts.str.isspace()
        if filled.all():
            break
    return filled


def rechunked(tables: Iterable[pd.DataFrame], rows: int) -> Iterator[pd.DataFrame]:
    """Regroup into frames of `rows` rows, or fewer if texts are long. No rows give one frame."""
    held, chunks = None, 0
    for table in tables:
        held = pd.concat([held, table]) if held is not None and len(held) else table
        while len(held) >= rows or (len(held) and _size(held) >= CHUNK_CHARACTERS):
            yield held.iloc[:rows]
            held, chunks = held.iloc[rows:], chunks + 1
    if held is not None and (len(held) or not chunks):
        yield held


def _size(table: pd.DataFrame) -> int:
    return int(table.memory_usage(index=False, deep=True).sum())
