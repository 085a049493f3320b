"""Reading a table from any of the formats. Every error starts with the file's name."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import delimited, excel, jsonl, parquet
from sentiquant.files.cells import MAX_CELL_CHARS
from sentiquant.files.header import EMPTY_FILE, find_column
from sentiquant.files.rows import text_lines

__all__ = ["MAX_CELL_CHARS", "find_column", "read_chunks", "read_lines", "read_table"]


def read_chunks(
    path: Path,
    columns: Sequence[str],
    *,
    encoding: str = "utf-8",
    errors: str = "strict",
    chunk_rows: int = 20_000,
) -> Generator[pd.DataFrame, None, None]:
    """All the file's columns with their cells untouched, indexed by the row number a user sees.

    The header is the first row that holds all of `columns`. The frames keep the file's own
    spellings, which `find_column` looks up.
    """
    with _reading(path):
        if path.stat().st_size == 0:
            raise InputError(EMPTY_FILE)
        match path.suffix.lower():
            case ".csv" | ".tsv" | ".txt":
                chunks = delimited.read(path, columns, encoding, errors, chunk_rows)
            case ".jsonl" | ".ndjson":
                chunks = jsonl.read(path, columns, encoding, chunk_rows)
            case ".xlsx":
                chunks = excel.read(path, columns, chunk_rows)
            case ".parquet":
                chunks = parquet.read(path, columns, chunk_rows)
            case _:
                raise InputError(
                    "this type of file can't be read. "
                    "Save it as .csv, .tsv, .xlsx, .jsonl or .parquet."
                )
        for chunk in chunks:
            _refuse_long_cells(chunk)
            yield chunk


def read_table(path: Path, columns: Sequence[str], *, encoding: str = "utf-8") -> pd.DataFrame:
    """The chunks of `read_chunks`, joined."""
    return pd.concat(read_chunks(path, columns, encoding=encoding))


def read_lines(path: Path, *, encoding: str = "utf-8") -> list[str]:
    """The stripped, non-empty lines of a small text file."""
    with _reading(path):
        return [text for line in text_lines(path, encoding) if (text := line.strip())]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if path.is_dir():
            raise InputError("this is a folder. Name a file in it.")
        if not path.exists():
            raise InputError("there is no such file. Check the path.")
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: can't be read ({error.strerror}). Check access to it.") from None


def _refuse_long_cells(chunk: pd.DataFrame) -> None:
    for name, cells in chunk.items():
        if cells.dtype.kind not in "OU":
            continue
        for row, cell in zip(chunk.index, cells.tolist(), strict=True):
            if isinstance(cell, str) and len(cell) > MAX_CELL_CHARS:
                raise InputError(
                    f"row {row} has {len(cell):,} characters in {name!r}, and the limit is "
                    f"{MAX_CELL_CHARS:,}. Shorten or split the text."
                )
