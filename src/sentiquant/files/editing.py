"""Changing some cells in a file, and leaving the rest of it as it is.

A workbook keeps its formats and comments, and a CSV its separator, title and bytes. That is also
many times faster than writing the whole table again.
"""

import io
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from openpyxl.utils import column_index_from_string, get_column_letter

from sentiquant.errors import InputError
from sentiquant.files import excel, layout
from sentiquant.files.cells import as_text
from sentiquant.files.decoding import text_lines
from sentiquant.files.delimited_writing import escape_formula
from sentiquant.files.places import Place
from sentiquant.files.writing import writer_for

Values = Mapping[int, Mapping[str, str | float]]  # the new cells, by row number and column
# Takes the file's bytes and its table as they are now, and writes the changed file to a path.
Editor = Callable[[bytes, pd.DataFrame, Values, Path], None]

_ROW = re.compile(rb'(<row\b[^>]*?\br="(\d+)"[^>]*(?<!/)>)(.*?)(?=</row>)', re.DOTALL)
_CELL = re.compile(rb'<c\b(?=[^>]*?\br="([A-Z]+)\d+")([^>]*?)(?:/>|>.*?</c>)', re.DOTALL)
_STYLE = re.compile(rb'\ss="\d+"')


def cell_editor(place: Place, needed: list[str]) -> Editor:
    """A reusable editor of a file that was read with the columns `needed`. "" empties a cell."""
    if place.suffix == ".xlsx":
        return partial(_edit_workbook, excel.worksheet_part(place, needed))
    if place.suffix in (".csv", ".tsv", ".txt"):
        head = layout.first_lines(text_lines(place, "utf-8", "replace"))
        if not layout.is_json(head) and (found := layout.find_layout(head, needed)):
            return partial(_edit_lines, found)
    write = writer_for(place)
    return lambda content, table, values, draft: write([with_values(table, values)], draft)


def with_values(table: pd.DataFrame, values: Values) -> pd.DataFrame:
    """The table with these cells changed. Their columns become text."""
    columns = {name: as_text(table[name]) for name in set().union(*values.values())}
    for number, row in values.items():
        for name, value in row.items():
            columns[name].loc[number] = str(value)
    return table.assign(**{name: cells.mask(cells == "") for name, cells in columns.items()})


def _edit_lines(
    found: layout.Layout, content: bytes, table: pd.DataFrame, values: Values, draft: Path
) -> None:
    separator = found.separator.encode()
    end = rb"(?=%b|[\r\n]|\Z)" % re.escape(separator)
    padding = b" *" if found.padded_quotes else b""
    any_cell = re.compile(rb'%b"(?:[^"]|"")*+"%b|[^\r\n]*?%b' % (padding, end, end))

    lines = content.splitlines(keepends=True)
    following = dict(zip(table.index, [*table.index[1:], len(lines) + 1], strict=True))
    for number in sorted(values, reverse=True):
        own_lines = slice(number - 1, following[number] - 1)
        row, cells, start = b"".join(lines[own_lines]), [], 0
        while cell := any_cell.match(row, start):
            cells.append(cell[0])
            if not row.startswith(separator, cell.end()):
                break
            start = cell.end() + len(separator)
        line_end = row[len(separator.join(cells)) :]
        for column, value in values[number].items():
            position = table.columns.get_loc(column)
            cells += [b""] * (position + 1 - len(cells))
            cells[position] = _as_written(value, found.separator)
        lines[own_lines] = [separator.join(cells) + line_end]
    draft.write_bytes(b"".join(lines))


def _as_written(value: str | float, separator: str) -> bytes:
    text = escape_formula(value)
    if separator in text or '"' in text:
        text = '"{}"'.format(text.replace('"', '""'))
    return text.encode()


def _edit_workbook(
    part: str, content: bytes, table: pd.DataFrame, values: Values, draft: Path
) -> None:
    left = dict(values)

    def edited(row: re.Match[bytes]) -> bytes:
        opening, number, cells = row[1], int(row[2]), row[3]
        for column, value in left.pop(number, {}).items():
            cells = _with_cell(cells, table.columns.get_loc(column) + 1, number, value)
        return opening + cells

    with (
        ZipFile(io.BytesIO(content)) as old,
        ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            stored = old.read(name)
            new.writestr(name, _ROW.sub(edited, stored) if name == part else stored)
    if left:
        raise _uneditable(min(left))


def _with_cell(cells: bytes, column: int, row: int, value: str | float) -> bytes:
    """A row's XML with one cell replaced or inserted. Cells must stay in column order."""
    found = {column_index_from_string(cell[1].decode()): cell for cell in _CELL.finditer(cells)}
    if not found or (column in found and b"<f" in found[column][0]):
        raise _uneditable(row)
    start = end = max((cell.end() for number, cell in found.items() if number < column), default=0)
    style = ""
    if old := found.get(column):
        start, end = old.span()
        style = b"".join(_STYLE.findall(old[2])).decode()
    opening = f'<c r="{get_column_letter(column)}{row}"{style}'
    new = f"{opening}><v>{value}</v></c>"
    if value == "":
        new = f"{opening}/>"
    elif isinstance(value, str):
        new = f'{opening} t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return cells[:start] + new.encode() + cells[end:]


def _uneditable(row: int) -> InputError:
    return InputError(
        f"Row {row} of the workbook holds a formula, or is stored in an unusual way, and can't be "
        "changed. Save it as .csv."
    )
