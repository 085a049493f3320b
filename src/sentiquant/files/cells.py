"""Converting cells of any type to text or to plain Python values."""

import json
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeGuard

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentiquant.errors import InputError

MAX_CELL_CHARS = 100_000
NUMBER_FORMATS = "number_formats"  # the key in a table's `attrs` for each column's format
DROP_DOWNS = "drop_downs"  # and the key for what each column's cells may hold
PERCENT, DECIMAL = "0.0%", "0.00"


class Worksheet(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[object]]
    number_formats: Sequence[str | None]  # of each column


class ValueLabel(str):
    """A cell that reads as its SPSS or Stata value label, and remembers the code behind it."""

    code: str
    value_labels: dict[str, str]  # all those of its variable, by code


def is_text(cells: pd.Series) -> bool:
    """Whether the column has a string dtype, which allows fast vectorised operations."""
    return cells.dtype != object and pd.api.types.is_string_dtype(cells.dtype)


def as_text(cells: pd.Series) -> pd.Series:
    """The cells as a spreadsheet shows them: a missing one is "", and the number 5.0 is "5"."""
    if is_text(cells):
        return cells.astype("str").fillna("")
    texts = [cell_text(int(cell) if _is_whole(cell) else cell) for cell in plain_values(cells)]
    return pd.Series(texts, index=cells.index, name=cells.name, dtype="str")


def plain_values(cells: pd.Series) -> list[object]:
    """The cells as Python objects, with None for every kind of missing value."""
    if cells.dtype in ("float32", "Float32", "float32[pyarrow]"):
        # Widened through text, so that 0.1 doesn't become 0.10000000149.
        cells = cells.astype("float32").astype("str").astype("float64")
    elif cells.dtype.kind == "f":
        cells = cells.astype("float64")  # to Arrow, NaN is a number and not missing
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return [None if missing else cell for cell, missing in pairs]


def plain_rows(table: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    return zip(*(plain_values(cells) for _, cells in table.items()), strict=True)


def as_json(value: object) -> str:
    """The value in valid JSON, where NaN is null and infinity is text."""
    try:
        return json.dumps(value, ensure_ascii=False, default=cell_text, allow_nan=False)
    except ValueError:
        valid = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
        return as_json(json.loads(json.dumps(value, default=cell_text), parse_constant=valid.get))


def cell_text(cell: object) -> str:
    """One plain value as text, with lists and objects in JSON."""
    cell = cell.tolist() if isinstance(cell, np.ndarray) else cell  # as pandas holds Arrow's lists
    if isinstance(cell, list | dict):
        return as_json(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def whole_characters(text: str) -> str:
    """Join UTF-16 surrogate pairs, such as escaped emoji, and replace a lone half with �."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def long_cells(table: pd.DataFrame, limit: int) -> Iterator[tuple[object, object, int]]:
    """The row, the column and the length of each text of over `limit` characters."""
    for name, cells in table.items():
        if is_text(cells):  # a quick check: Arrow stores each text's length in bytes
            most_bytes = pc.max(pc.binary_length(pa.array(cells).cast(pa.large_string()))).as_py()
            if (most_bytes or 0) <= limit:
                continue
        for row, cell in cells.items() if cells.dtype.kind in "OU" else ():
            if isinstance(cell, str) and len(cell) > limit:
                yield row, name, len(cell)


def refuse_long_cells(table: pd.DataFrame) -> None:
    for row, name, length in long_cells(table, MAX_CELL_CHARS):
        raise InputError(
            f"row {row} has {length:,} characters in {name!r}, and the limit is "
            f"{MAX_CELL_CHARS:,}. Shorten or split the text."
        )


def _is_whole(cell: object) -> TypeGuard[float | Decimal]:
    return isinstance(cell, float | Decimal) and float(cell).is_integer() and cell == int(cell)
