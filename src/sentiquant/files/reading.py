"""Reading a table from any of the formats. Every error starts with the file's name."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import delimited, jsonl, parquet
from sentiquant.files.cells import MAX_CELL_CHARS, is_text
from sentiquant.files.chunks import text_lines
from sentiquant.files.header import EMPTY_FILE, find_column
from sentiquant.files.places import CODECS, Place

__all__ = ["MAX_CELL_CHARS", "find_column", "read_chunks", "read_lines", "read_table"]

_TEXT = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson")
SUFFIXES = {".xlsx", ".parquet", *(text + codec for text in _TEXT for codec in ("", *CODECS))}
SAVE_AS = "Save it as .csv, .tsv, .xlsx, .jsonl or .parquet."


def read_chunks(
    where: Path | Place,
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
    path = Place.of(where)
    with _reading(path) as size:
        if size == 0:
            raise InputError(EMPTY_FILE)
        if path.suffix not in SUFFIXES:
            raise InputError(f"this type of file can't be read. {SAVE_AS}")
        match path.suffix.split(".")[1]:
            case "jsonl" | "ndjson":
                chunks = jsonl.read(path, columns, encoding, chunk_rows)
            case "xlsx":
                from sentiquant.files import excel  # openpyxl is slow to import

                chunks = excel.read(path, columns, chunk_rows)
            case "parquet":
                chunks = parquet.read(path, columns, chunk_rows)
            case _:
                chunks = delimited.read(path, columns, encoding, errors, chunk_rows)
        for chunk in chunks:
            _refuse_long_cells(chunk)
            yield chunk


def read_table(path: Path, columns: Sequence[str], *, encoding: str = "utf-8") -> pd.DataFrame:
    """The chunks of `read_chunks`, joined."""
    return pd.concat(read_chunks(path, columns, encoding=encoding))


def read_lines(path: Path, *, encoding: str = "utf-8") -> list[str]:
    """The stripped, non-empty lines of a small text file."""
    with _reading(place := Place.of(path)):
        return [text for line in text_lines(place, encoding) if (text := line.strip())]


@contextmanager
def _reading(path: Place) -> Iterator[int | None]:
    """Gives the file's size, where its store knows it."""
    info = path.info
    try:
        if not info:
            raise InputError("there is no such file. Check the path.")
        if info["type"] == "directory":
            raise InputError("this is a folder. Name a file in it.")
        yield path.size
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"{path}: can't be read ({reason}). Check it and access to it.") from None


def _refuse_long_cells(chunk: pd.DataFrame) -> None:
    for name, cells in chunk.items():
        if cells.dtype.kind not in "OU":
            continue
        if is_text(cells) and not (cells.str.len() > MAX_CELL_CHARS).any():
            continue
        for row, cell in zip(chunk.index, cells.tolist(), strict=True):
            if isinstance(cell, str) and len(cell) > MAX_CELL_CHARS:
                raise InputError(
                    f"row {row} has {len(cell):,} characters in {name!r}, and the limit is "
                    f"{MAX_CELL_CHARS:,}. Shorten or split the text."
                )
