"""Reading a table from any of the formats. Every error starts with the file's name."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.files import jsonl, layout, parquet, statistics_packages
from sentiquant.files.cells import refuse_long_cells
from sentiquant.files.chunks import CHUNK_ROWS, frames, rechunked, without_empty_rows
from sentiquant.files.decoding import text_lines
from sentiquant.files.delimited import DelimitedFile
from sentiquant.files.header import EMPTY_FILE, column_names
from sentiquant.files.places import CODECS, Place, explained
from sentiquant.files.surveys import without_question_rows

Note = Callable[[str], None]  # tells the user something about how a file was read

_PACKABLE = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".sav", ".zsav", ".dta")
SUFFIXES = {".xlsx", ".parquet", *(own + codec for own in _PACKABLE for codec in ("", *CODECS))}
SAVE_AS = "Save it as .csv, .tsv, .xlsx, .json, .jsonl, .parquet, .sav or .dta."


def read_chunks(
    where: Path | Place,
    columns: Sequence[str],
    *,
    encoding: str = "utf-8",
    errors: str = "strict",
    chunk_rows: int = CHUNK_ROWS,
    portion: parquet.Portion = parquet.WHOLE,
    plain_text: bool = False,
    note: Note = say,
) -> Generator[pd.DataFrame, None, None]:
    """Read a file in chunks, with every cell untouched, indexed by the row number a user sees.

    The header is the first row that holds all of `columns`. The frames keep the file's own
    spellings, which `find_column` looks up. With `plain_text`, a .txt needs no header.
    """
    path = Place.of(where)

    def note_here(message: str) -> None:
        note(f"{path}: {message}")

    def tidied(tables: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        return without_question_rows(rechunked(without_empty_rows(tables), chunk_rows), note_here)

    with _reading(path):
        if path.size == 0:
            raise InputError(EMPTY_FILE)
        if path.suffix not in (*SUFFIXES, ".js"):  # in a folder, a script is no table
            raise InputError(f"this type of file can't be read. {SAVE_AS}")
        is_txt = path.format == "txt"
        head = []
        if path.format in ("csv", "tsv", "txt"):
            head = layout.first_lines(text_lines(path, encoding, errors))

        if path.format == "parquet":
            chunks = parquet.read(path, columns, chunk_rows, portion)
        elif path.format in statistics_packages.PACKAGES:
            blocks = statistics_packages.read(
                path, columns, encoding, portion.other_columns, note_here
            )
            chunks = rechunked(blocks, chunk_rows)
        elif path.format == "xlsx":
            from sentiquant.files import excel  # openpyxl is slow to import

            chunks = tidied(excel.read(path, columns))
        elif "js" in path.format or (is_txt and layout.is_json(head)):
            chunks = rechunked(jsonl.read(path, columns, encoding, note_here), chunk_rows)
        elif found := layout.find_layout(head, columns):
            if is_txt and found.header_line > 1:
                note_here(f"line {found.header_line} is the header, and those above are skipped.")
            names = column_names(found.header, columns)
            chunks = tidied(DelimitedFile(path, found, names, encoding, errors).read(note_here))
        elif plain_text and is_txt and len(columns) == 1 and layout.is_prose(head):
            note_here(f"there is no header {columns[0]!r}, so each line is read as one text.")
            rows = ([line.rstrip("\r\n")] for line in text_lines(path, encoding))
            chunks = tidied(frames(enumerate(rows, 1), [*columns], "str"))
        else:
            raise layout.no_layout_error(head, columns, may_be_texts=is_txt and len(columns) == 1)
        for chunk in chunks:
            refuse_long_cells(chunk)
            yield chunk


def read_table(
    path: Path | Place, columns: Sequence[str], *, encoding: str = "utf-8"
) -> pd.DataFrame:
    """The chunks of `read_chunks`, joined."""
    return pd.concat(read_chunks(path, columns, encoding=encoding))


def read_lines(path: Path, *, encoding: str = "utf-8") -> list[str]:
    """The stripped, non-empty lines of a small text file."""
    with _reading(place := Place.of(path)):
        return [text for line in text_lines(place, encoding) if (text := line.strip())]


@contextmanager
def _reading(path: Place) -> Iterator[None]:
    info = path.info
    try:
        if not info:
            raise InputError("there is no such file. Check the path.")
        if info["type"] == "directory":
            raise InputError("this is a folder. Name a file in it.")
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # each store's client raises its own kinds
        if path.local and not isinstance(error, OSError):
            raise
        raise InputError(
            f"{path}: can't be read ({explained(error)}). Check the file and your access to it."
        ) from None
