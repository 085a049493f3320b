"""Cells of any type as text."""

import json
from decimal import Decimal
from typing import TypeGuard

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MAX_CELL_CHARS = 100_000

NUMBER_FORMATS = "number_formats"  # in a table's `attrs`, by column
PERCENT, DECIMAL = "0.0%", "0.00"


def with_number_formats(table: pd.DataFrame, formats: dict[str, str]) -> pd.DataFrame:
    """How a spreadsheet shows some columns. Their values stay as they are."""
    table = table.copy(deep=False)
    table.attrs = {NUMBER_FORMATS: formats}
    return table


def is_text(cells: pd.Series) -> bool:
    """By its type, so that it can be worked on without a Python object for each cell."""
    return cells.dtype != object and pd.api.types.is_string_dtype(cells.dtype)


def as_text(cells: pd.Series) -> pd.Series:
    """Any cells as str: a missing one is "", and the number 5.0 is "5", as a spreadsheet shows."""
    if is_text(cells):
        return cells.astype("str").fillna("")
    texts = [cell_text(int(cell) if _is_whole(cell) else cell) for cell in plain_values(cells)]
    return pd.Series(texts, index=cells.index, name=cells.name, dtype="str")


def plain_values(cells: pd.Series) -> list[object]:
    """The cells as Python objects, with None for every kind of missing value."""
    if cells.dtype in ("float32", "Float32", "float32[pyarrow]"):
        # Widened through text, so that 0.1 doesn't become 0.10000000149.
        cells = cells.astype("float32").astype("str").astype("float64")
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return [None if missing else cell for cell, missing in pairs]


def cell_text(cell: object) -> str:
    """One plain value as text, with lists and objects in JSON."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def whole_characters(text: str) -> str:
    """With the two halves of each emoji joined, and � for a half that is alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def first_long_cell(cells: pd.Series) -> int | None:
    """The position of the first text that is over the limit."""
    if cells.dtype.kind not in "OU":
        return None
    if is_text(cells):  # Arrow knows their bytes without reading them
        most_bytes = pc.max(pc.binary_length(pa.array(cells).cast(pa.large_string()))).as_py()
        if (most_bytes or 0) <= MAX_CELL_CHARS:
            return None
    too_long = (isinstance(cell, str) and len(cell) > MAX_CELL_CHARS for cell in cells.tolist())
    return next((position for position, over in enumerate(too_long) if over), None)


def _is_whole(cell: object) -> TypeGuard[float | Decimal]:
    return isinstance(cell, float | Decimal) and float(cell).is_integer() and cell == int(cell)
