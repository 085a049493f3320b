"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.cells import MAX_CELL_CHARS, cell_text, plain_values
from sentiquant.files.chunks import frames, text_lines, without_empty_rows
from sentiquant.files.header import (
    HEADER_SEARCH_ROWS,
    Row,
    column_names,
    find_header,
    missing_header,
    used_width,
)
from sentiquant.files.places import Place, open_to_write

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # In a single column a comma is part of the text, but `csv` needs something.

NUMBER = re.compile(r"\s*[-+][\d.,]+(e[-+]?\d+)?%?\s*", re.IGNORECASE)
FORMULA = re.compile(
    r"""\s*( =.
           | [-+@] ( .*\w\(  |  [-+@\s]*[\w.]+\s+\(              # a function call
                   | [^|]*\|.*!  |  .*\S!\$?[a-z]{1,3}\$?\d      # another program or sheet
                   | [-+(\s]* (\$?[a-z]{1,3}\$?)?\d              # arithmetic on numbers and cells
                     ([-+*/^&%:().\s\d] | \$?[a-z]{1,3}\$?\d)*$
           )       )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def read(
    path: Place, needed: Sequence[str], encoding: str, errors: str, chunk_rows: int
) -> Iterator[pd.DataFrame]:
    head = list(islice(text_lines(path, encoding, errors), HEADER_SEARCH_ROWS))
    separator, (start, header) = _find_layout(head, needed)
    names = column_names(header, needed)

    def records(quoted: bool) -> Iterator[Row]:
        lines = islice(text_lines(path, encoding, errors), start - 1, None)
        return islice(_records(lines, start, separator, len(names), quoted), 1, None)

    # Tab-separated files often have no quoting at all, and then a quote mark is just text.
    tabbed = separator == "\t" or (separator == NO_SEPARATOR and not path.suffix.startswith(".csv"))
    quoted = not tabbed or _parses(records(quoted=True))
    rows = without_empty_rows(records(quoted), len(names))
    yield from frames(_fitted(rows, header), names, chunk_rows, "str")


def _find_layout(head: list[str], needed: Sequence[str]) -> tuple[str, Row]:
    """The separator under which the header comes first and is widest, and that header."""
    declared = re.match(r'"?sep=(.)"?\W*$', head[0], re.IGNORECASE)
    tried = {sep: _loose_rows(head, sep) for sep in (declared[1] if declared else SEPARATORS)}
    if declared:
        del tried[declared[1]][0]
    found = [(sep, row) for sep, rows in tried.items() if (row := find_header(rows, needed))]
    if not any(tried.values()):  # Nothing parsed: let the strict reader say why.
        list(_records(head, 1, ",", 1, quoted=True))
    if not found:
        raise missing_header([row for rows in tried.values() for row in rows], needed)
    separator, header = min(found, key=lambda layout: (layout[1][0], -len(layout[1][1])))
    return separator if len(header[1]) > 1 else NO_SEPARATOR, header


def _loose_rows(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator)
    rows, number = [], 1
    with suppress(csv.Error):  # Under the right separator, `_records` meets it again and explains.
        for cells in reader:
            rows.append((number, cells))
            number = reader.line_num + 1
    return rows


def _records(
    lines: Iterable[str], start: int, separator: str, width: int, quoted: bool
) -> Iterator[Row]:
    quotechar = '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quotechar, strict=True)
    number = start
    try:
        for cells in reader:
            end = start + reader.line_num
            if end - number > 1 and _looks_like_rows(separator.join(cells), separator, width):
                raise csv.Error("swallowed rows")
            yield number, cells
            number = end
    except csv.Error as error:
        cause = "has a stray or unclosed quote mark"
        if "field limit" in str(error):
            cause = f"has a cell of over {MAX_CELL_CHARS:,} characters, or an unclosed quote mark"
        raise InputError(
            f'row {number} {cause}. Put quotes around the cell and double those inside it ("").'
            " If the row is right as it is, save the file as .xlsx."
        ) from None


def _looks_like_rows(record: str, separator: str, width: int) -> bool:
    """Whether each line is a full row by itself, as when two stray quotes happen to pair up."""
    # Prose has commas too, so those before a space don't count, and a single one proves nothing.
    boundary = "\t" if separator == "\t" else re.escape(separator) + "(?! )"
    counts = [len(re.findall(boundary, line)) for line in re.split("[\r\n]+", record)]
    return set(counts) == {width - 1} and sum(counts[1:]) >= (1 if separator == "\t" else 2)


def _parses(records: Iterator[Row]) -> bool:
    try:
        for _ in records:
            pass
    except InputError:
        return False
    return True


def _fitted(rows: Iterable[Row], header: list[str]) -> Iterator[Row]:
    """Rows of the header's width. Only separators that trail with nothing after them may differ."""
    width, named = len(header), used_width(header)
    for number, cells in rows:
        if len(cells) != width:
            if 0 < len(cells) < named or used_width(cells) > width:
                raise InputError(
                    f"row {number} has {len(cells)} cell(s) and the header has {width}. Add any "
                    "that are missing, and put quotes around a text with a separator or line break."
                )
            cells = (cells + [""] * width)[:width]
        yield number, cells


def write(chunks: Iterable[pd.DataFrame], path: Path, separator: str) -> None:
    with open_to_write(path) as file:
        write_stream(chunks, file, separator)


def write_stream(chunks: Iterable[pd.DataFrame], stream: TextIO, separator: str) -> None:
    # Told to end lines with \n, older versions of `csv` leave a cell that holds \r unquoted.
    unix_lines = SimpleNamespace(write=lambda line: stream.write(line[:-2] + "\n"))
    writer = csv.writer(unix_lines, delimiter=separator, lineterminator="\r\n")
    for position, chunk in enumerate(chunks):
        if position == 0:
            writer.writerow(map(_inert, chunk.columns))
        writer.writerows(zip(*(_written(cells) for _, cells in chunk.items()), strict=True))


def _written(cells: pd.Series) -> Iterable[object]:
    values = plain_values(cells)
    return values if cells.dtype.kind in "iuf" else map(_inert, values)


def _inert(cell: object) -> str:
    text = cell_text(cell)
    return "'" + text if FORMULA.match(text) and not NUMBER.fullmatch(text) else text
