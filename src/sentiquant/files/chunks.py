"""From a file's lines to numbered rows, and from rows to frames."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter, length_hint

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.header import Row, is_blank
from sentiquant.files.places import Place

CHUNK_CHARACTERS = 10_000_000  # so that long texts can't raise the memory used
_ROWS_A_STEP = 100


def text_lines(path: Place, encoding: str, errors: str = "strict") -> Iterator[str]:
    """The lines with their own line ends, and without a byte-order mark."""
    try:
        with path.open() as stored, io.TextIOWrapper(stored, encoding, errors, "") as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is unknown. Try cp1252 or utf-16.") from None
    except UnicodeError:
        raise InputError(
            f"line {_undecodable_line(path, encoding)} is not {encoding} text. Save the file as "
            "UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from None


def _undecodable_line(path: Place, encoding: str) -> int:
    # A text file decodes a block ahead of the line it returns, so its error can't say which.
    line = 1
    with path.open() as file, suppress(UnicodeError):
        for text in codecs.iterdecode(file, encoding):
            line += text.count("\n")
    return line


def without_empty_rows(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """Drop empty rows, except those before a text in a single column: they are blank answers."""
    held: list[Row] = []
    for row in rows:
        if not all(map(is_blank, row[1])):
            yield from held
            held.clear()
            yield row
        elif width == 1:
            held.append(row)


def frames(
    rows: Iterator[Row], names: list[str], chunk_rows: int, dtype: str
) -> Iterator[pd.DataFrame]:
    """The rows in chunks, indexed by row number. No rows make one empty frame."""
    batch = _take(rows, chunk_rows)
    while True:
        index = pd.Index([number for number, _ in batch], dtype="int64")
        yield pd.DataFrame([cells for _, cells in batch], index=index, columns=names, dtype=dtype)
        if not (batch := _take(rows, chunk_rows)):
            return


def _take(rows: Iterator[Row], most: int) -> list[Row]:
    batch, characters = list[Row](), 0
    while characters < CHUNK_CHARACTERS and (
        step := list(islice(rows, min(_ROWS_A_STEP, most - len(batch))))
    ):
        batch += step
        characters += sum(map(length_hint, chain.from_iterable(map(itemgetter(1), step))))
    return batch
