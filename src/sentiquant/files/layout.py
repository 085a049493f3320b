"""Finding a text file's separator and header from its first lines."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sentiquant.errors import InputError
from sentiquant.files.cells import MAX_CELL_CHARS
from sentiquant.files.header import HEADER_SEARCH_ROWS, Row, find_header, missing_header_error
from sentiquant.files.jsonl import ASSIGNMENT

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # In a single column a comma is part of the text, but parsers need something.
HEAD_CHARACTERS = 1_000_000


class Layout(NamedTuple):
    separator: str
    header_line: int
    header: list[str]
    padded_quotes: bool  # as in `1, "a text"`


def first_lines(lines: Iterable[str]) -> list[str]:
    head, characters = [], 0
    for line in lines:
        head.append(line[:HEAD_CHARACTERS])
        characters += len(line)
        if len(head) == HEADER_SEARCH_ROWS or characters >= HEAD_CHARACTERS:
            break
    return head


def find_layout(head: list[str], needed: Sequence[str]) -> Layout | None:
    """Try each separator, and choose the one that gives the earliest header, then the widest."""
    tried = _rows_by_separator(head)
    found = [(sep, row) for sep, rows in tried.items() if (row := find_header(rows, needed))]
    if not found:
        return None
    separator, (line, header) = min(found, key=lambda layout: (layout[1][0], -len(layout[1][1])))
    as_written = next(csv.reader(head[line - 1 :], delimiter=separator))
    padded = any(re.match(' +"', cell) for cell in as_written)
    separator = separator if len(header) > 1 else NO_SEPARATOR
    return Layout(separator, line, header if padded else as_written, padded)


def no_layout_error(head: list[str], needed: Sequence[str], *, may_be_texts: bool) -> InputError:
    rows = [row for rows in _rows_by_separator(head).values() for row in rows]
    if head and not rows:
        return InputError(
            f"row 1 has a cell of over {MAX_CELL_CHARS:,} characters, or an unclosed quote mark. "
            "Start the file with a header row."
        )
    error = missing_header_error(rows, needed)
    if may_be_texts and is_prose(head):
        return InputError(f"{error} If each line is one text, drop --text.")
    return error


def is_json(head: list[str]) -> bool:
    return bool(re.match(rf'\s*({ASSIGNMENT}\s*)?(\[\s*)?\{{\s*"', "".join(head)))


def is_prose(head: list[str]) -> bool:
    """Whether the lines are plain texts. A table has even rows, and no space after a separator."""
    for separator, rows in _rows_by_separator(head).items():
        widths = [len(cells) for _, cells in rows if cells]
        spaced = separator != "\t" and f"{separator} " in head[0]
        if len(widths) > 1 and min(widths) == max(widths) > 1 and not spaced:
            return False
    return any(line.strip() for line in head)


def _rows_by_separator(head: list[str]) -> dict[str, list[Row]]:
    if head and (declared := re.match(r'"?sep=([^"\r\n])"?\W*$', head[0], re.IGNORECASE)):
        return {declared[1]: _loose_rows(head, declared[1])[1:]}
    return {separator: _loose_rows(head, separator) for separator in SEPARATORS}


def _loose_rows(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, number = [], 1
    with suppress(csv.Error):  # A real fault is reported later, when the rows are read.
        for cells in reader:
            rows.append((number, cells))
            number = reader.line_num + 1
    return rows
