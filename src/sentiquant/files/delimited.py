"""Reading CSV and TSV.

Arrow does the parsing, because the standard `csv` module takes over twice as long. But Arrow
silently joins rows after a stray quote, and reports no line numbers. So the file is cut into blocks
of whole rows, whose quotes are checked and whose lines are counted first. A block that Arrow
refuses goes to `csv`, which pads its rows or finds the bad one.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from sentiquant.errors import InputError
from sentiquant.files.cells import MAX_CELL_CHARS
from sentiquant.files.chunks import frames
from sentiquant.files.decoding import BYTE_ORDER_MARK, MAX_ROW_SIZE, ROW_TOO_LONG, open_as_utf8
from sentiquant.files.header import Row, used_width
from sentiquant.files.layout import HEAD_CHARACTERS, NO_SEPARATOR, Layout
from sentiquant.files.places import Place

_BLOCK_BYTES = 4 * HEAD_CHARACTERS  # so that the first block always includes the header
_STAND_IN = "\x1d"  # replaces a separator of several bytes, such as §, which Arrow can't use
_STR = pd.StringDtype("pyarrow", np.nan)  # what pandas calls "str"
_MOST_CELLS = 2 * _BLOCK_BYTES  # in a block, as Arrow makes a full row of each empty line
_LONG_ROWS_CHECKED = 20  # in a block; more rows of several lines must be intended


class _Block(NamedTuple):
    data: bytes  # whole rows
    first_line: int
    lines: int


class _StrayQuoteError(InputError):
    def __init__(self, row: int) -> None:
        super().__init__(
            f"row {row} has a stray or unclosed quote mark. Put quotes around the cell and double "
            'those inside it (""). If the row is right as it is, save the file as .xlsx.'
        )


@dataclass(frozen=True)
class DelimitedFile:
    """A CSV or TSV file whose layout is known."""

    path: Place
    layout: Layout
    names: list[str]
    encoding: str
    errors: str
    quoted: bool = True
    block_bytes: int = _BLOCK_BYTES

    def read(self, note: Callable[[str], None]) -> Iterator[pd.DataFrame]:
        # Tab-separated files often have no quoting at all, and then a quote mark is just text.
        single_column = self.layout.separator == NO_SEPARATOR
        tabbed = self.layout.separator == "\t" or (single_column and ".csv" not in self.path.suffix)
        file = replace(self, quoted=self._quotes_work()) if tabbed else self
        for number, table in enumerate(file._tables()):
            if self._separator == _STAND_IN:  # restore the separator inside quoted cells
                table = table.replace(_STAND_IN, self.layout.separator, regex=True)
            if row := self._joined_row(table):
                note(
                    f"row {row} is read as one row, though its lines look like several. If they "
                    "are, look for a stray quote mark."
                )
            yield table if number else table.iloc[1:]

    def _quotes_work(self) -> bool:
        try:
            return not any(map(self._joined_row, self._tables()))
        except _StrayQuoteError:
            return False

    def _tables(self) -> Iterator[pd.DataFrame]:
        """The parsed blocks, header included, indexed by the line where each row starts."""
        with (
            open_as_utf8(self.path, self.encoding, self.errors) as file,
            ThreadPoolExecutor(1) as parser,
        ):
            parsing = (parser.submit(self._frames, block) for block in self._blocks(file))
            previous = next(parsing)
            for following in parsing:  # checks one block while Arrow parses the one before
                yield from previous.result()
                previous = following
            yield from previous.result()

    def _blocks(self, file: IO[bytes]) -> Iterator[_Block]:
        line, rest = self.layout.header_line, b""
        for more in self._bytes(file):
            data = rest + more
            if self._separator == _STAND_IN:
                data = data.replace(self.layout.separator.encode(), _STAND_IN.encode())
            data = self._unpadded(data)
            end = self._end_of_rows(data)
            rows, rest = data[:end], data[end:]
            if rows:
                block = _Block(rows, line, int(np.count_nonzero(_line_ends(rows))))
                yield block
                line += block.lines
            if len(rest) > MAX_ROW_SIZE:
                break
        if b"\n" in rest or b"\r" in rest:
            raise _StrayQuoteError(line)
        if rest:
            raise InputError(f"row {line} {ROW_TOO_LONG}")

    def _bytes(self, file: IO[bytes]) -> Iterator[bytes]:
        """The file's bytes from the header on, with a line end after the last row."""
        data = file.read(self.block_bytes).removeprefix(BYTE_ORDER_MARK.encode())
        line_starts = np.r_[0, np.flatnonzero(_line_ends(data)) + 1]
        data = data[line_starts[self.layout.header_line - 1] :]
        while following := file.read(self.block_bytes):
            yield data
            data = following
        yield data if data.endswith(b"\n") else data + b"\n"

    def _unpadded(self, data: bytes) -> bytes:
        if not self.layout.padded_quotes:
            return data
        return re.sub(rb'(?<!%b) +"(?!"%b)' % (self._in_a_cell, self._in_a_cell), b'"', data)

    def _end_of_rows(self, data: bytes) -> int:
        """Where the last whole row ends, before any stray quote or unfinished quoted cell."""
        text_quote = rb'(?<=%b)"' % self._in_a_cell  # as in: a 5" screen
        quoted_cell = rb'"[^"]*+(?:""[^"]*+)*+"(?!%b)' % self._in_a_cell
        sound = re.compile(rb'[^"]*+(?:(?:%b|%b)[^"]*+)*+' % (text_quote, quoted_cell))
        end = len(data) - data.endswith(b"\r")  # its \n may be still to come
        while True:
            last_newline = data.rfind(b"\n", 0, end)
            end = max(last_newline, data.rfind(b"\r", last_newline + 1, end)) + 1
            match = sound.match(data, 0, end) if self.quoted else None
            if not match or match.end() == end:
                return end
            end = match.end()

    @property
    def _in_a_cell(self) -> bytes:
        """A pattern for any byte that doesn't end a cell."""
        return rb"[^%b\r\n]" % re.escape(self._separator).encode()

    @property
    def _separator(self) -> str:
        return self.layout.separator if self.layout.separator.isascii() else _STAND_IN

    def _frames(self, block: _Block) -> Iterable[pd.DataFrame]:
        if block.lines * len(self.names) <= _MOST_CELLS:
            with suppress(pa.ArrowInvalid):
                return [self._parse(block)]
        return frames(self._uneven_rows(block), self.names, "str")

    def _parse(self, block: _Block) -> pd.DataFrame:
        table = arrow_csv.read_csv(
            pa.py_buffer(block.data),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=len(block.data) + 1, column_names=self.names
            ),
            arrow_csv.ParseOptions(
                delimiter=self._separator,
                quote_char='"' if self.quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.large_string())),
        )
        heights = np.ones(len(table), dtype=int)
        if len(table) < block.lines:
            heights += sum(_line_breaks(column.combine_chunks()) for column in table.columns)
        starts = block.first_line + np.cumsum(heights) - heights
        columns = {name: pd.arrays.ArrowStringArray(table[name], dtype=_STR) for name in self.names}
        return pd.DataFrame(columns, starts, copy=False)

    def _uneven_rows(self, block: _Block) -> Iterator[Row]:
        """Parse with `csv`. A row's width may differ from the header's only by empty end cells."""
        width, named = len(self.names), used_width(self.layout.header)
        quote = '"' if self.quoted else None
        lines = io.StringIO(block.data.decode(), newline="")
        reader = csv.reader(lines, delimiter=self._separator, quotechar=quote)
        number = block.first_line
        try:
            for cells in reader:
                if used_width(cells) and (len(cells) < named or used_width(cells) > width):
                    raise InputError(
                        f"row {number} has {len(cells)} cell(s) and the header has {width}. Add "
                        "any that are missing, and put quotes around a text with a separator or "
                        "line break."
                    )
                if cells or width == 1:
                    yield number, (cells + [""] * width)[:width]
                number = block.first_line + reader.line_num
        except csv.Error:
            raise InputError(
                f"row {number} has a cell of over {MAX_CELL_CHARS:,} characters. Shorten it."
            ) from None

    def _joined_row(self, table: pd.DataFrame) -> int | None:
        """The first row whose lines each look like a whole row, as when stray quotes pair up."""
        separator, width = self.layout.separator, len(self.names)
        # In prose a space follows a comma, and in a number three digits do.
        boundary = "\t" if separator == "\t" else re.escape(separator) + r"(?! |\d{3}\b)"
        long_rows = np.flatnonzero(np.diff(table.index, append=np.inf) > 1)
        for position in long_rows[:_LONG_ROWS_CHECKED] if width > 1 else ():
            lines = re.split("[\r\n]+", separator.join(table.iloc[position]))
            if len(lines) > 1 and all(len(re.findall(boundary, s)) == width - 1 for s in lines):
                return int(table.index[position])
        return None


def _line_ends(data: bytes) -> np.ndarray:
    """For each byte, whether it ends a line."""
    values = np.frombuffer(data, np.uint8)
    ends = values == ord("\n")
    if b"\r" in data:
        ends |= (values == ord("\r")) & ~np.r_[ends[1:], False]
    return ends


def _line_breaks(cells: pa.Array) -> np.ndarray:
    """The number of line breaks in each cell."""
    _, offsets, data = cells.buffers()
    edges = np.frombuffer(offsets, np.int64, len(cells) + 1)
    breaks = np.flatnonzero(_line_ends(data.to_pybytes()))
    return np.diff(np.searchsorted(breaks, edges))
