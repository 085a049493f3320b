"""Reading and writing Excel workbooks (.xlsx).

openpyxl does both. python-calamine reads faster, but holds a whole sheet in memory and turns error
cells such as #N/A into blanks. XlsxWriter writes faster, but changes the date 1900-01-01 and texts
that contain Excel's own escapes.
"""

import datetime as dt
import re
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from zipfile import ZipFile

import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import DEFAULT_FONT, Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.properties import PageSetupProperties

from sentiquant.errors import InputError
from sentiquant.files.cells import (
    DROP_DOWNS,
    NUMBER_FORMATS,
    Worksheet,
    cell_text,
    plain_rows,
    whole_characters,
)
from sentiquant.files.chunks import frames
from sentiquant.files.decoding import MAX_ROW_SIZE
from sentiquant.files.header import (
    HEADER_SEARCH_ROWS,
    MAX_COLUMNS,
    Row,
    column_names,
    find_header,
    missing_header_error,
    used_width,
)
from sentiquant.files.places import Place

MAX_ROWS = 1_048_576
MAX_CHARS = 32_767
MAX_EXACT_NUMBER = 10**15  # Excel keeps 15 digits, which would ruin a long id.
_TOO_BIG = "An Excel sheet holds at most {}. Write .csv or .parquet instead."
_NARROWEST, _WIDEST, _PADDING = 8, 70, 3  # characters
_LONGEST_HEADING_LINE = 18
_ROWS_MEASURED = 200
_WRAPPED = Alignment(wrap_text=True, vertical="top")

# Real workbooks unpack to between 5 and 20 times their size. Far more could fill the memory.
_MOST_EXPANSION = 100
_HARMLESS_BYTES, _HARMLESS_LOADED_BYTES = 50_000_000, 2_000_000
_CELLS = re.compile("worksheets/|sharedStrings", re.IGNORECASE)
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")
_ROW_OR_LATER = re.compile(rb"row[ >]| (sq)?ref=")
_STRICT = re.compile(rb'="http://purl.oclc.org/ooxml/(\w+)/')
_PLAIN = rb'="http://schemas.openxmlformats.org/\1/2006/'

# XML can't hold control characters, so Excel spells them _x000B_, and some writers spell emoji so.
# openpyxl leaves that to us.
ESCAPED = re.compile("_x((?i:00[01][0-9A-F]|005F|FFF[EF]|D[89A-F][0-9A-F]{2}))_")
TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read(path: Place, needed: Sequence[str]) -> Iterator[pd.DataFrame]:
    with _visible_sheets(path) as visible:
        with _explaining_damage():
            merged = {sheet: _merged_ranges(sheet) for sheet in visible}
        sheet, head, (start, header) = _find_sheet(visible, needed)
        width = max(used_width(cells) for number, cells in head if number >= start)
        names = column_names((header + [None] * width)[:width], needed)
        rows = _fitted(islice(_rows(sheet), start, None), width)
        yield from frames(_filled_down(rows, merged[sheet]), names, "object")


def worksheet_part(path: Place, needed: Sequence[str]) -> str:
    """The path, inside the workbook's zip archive, of the sheet that `read` reads."""
    with _visible_sheets(path) as visible:
        return _find_sheet(visible, needed)[0]._worksheet_path


@contextmanager
def _visible_sheets(path: Place) -> Iterator[list[Any]]:
    with path.open() as file, SpooledTemporaryFile(_HARMLESS_BYTES) as copy:
        with _explaining_damage(), warnings.catch_warnings(action="ignore"):  # about styles
            _refuse_zip_bomb(file)
            book = load_workbook(file, read_only=True, data_only=True)
            if not book.worksheets:
                _copy_from_strict(file, copy)
                book = load_workbook(copy, read_only=True, data_only=True)
        yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _copy_from_strict(file: IO[bytes], copy: IO[bytes]) -> None:
    """Strict Open XML has namespaces of its own, in which openpyxl finds no sheet."""
    with ZipFile(file) as old, ZipFile(copy, "w") as new:
        for name in old.namelist():
            with old.open(name) as part, new.open(name, "w", force_zip64=True) as plain:
                plain.write(_STRICT.sub(_PLAIN, part.read(_HARMLESS_LOADED_BYTES)))
                shutil.copyfileobj(part, plain)


def _refuse_zip_bomb(file: IO[bytes]) -> None:
    parts = ZipFile(file).infolist()
    # Cells are streamed. Styles and the like are loaded whole, at many times their size.
    loaded = [part for part in parts if not _CELLS.search(part.filename)]
    for some, harmless in [(parts, _HARMLESS_BYTES), (loaded, _HARMLESS_LOADED_BYTES)]:
        unpacked = sum(part.file_size for part in some)
        if unpacked > max(harmless, _MOST_EXPANSION * sum(part.compress_size for part in some)):
            raise InputError(
                f"it unpacks to {unpacked // 10**6:,} MB, which is over the limit of "
                f"{_MOST_EXPANSION} times its size. Save it as .csv."
            )


def _merged_ranges(sheet: Any) -> list[CellRange]:
    """Search the XML for merged cells, which openpyxl finds only by loading the whole sheet."""
    found, tail = set(), b""
    with sheet._get_source() as xml:
        while block := xml.read(MAX_ROW_SIZE // 4):
            if len(block) == MAX_ROW_SIZE // 4 and not _ROW_OR_LATER.search(block):
                raise InputError(f"a row of {sheet.title!r} is far too long. Save it as .csv.")
            found.update(_MERGED.findall(tail + block))
            tail = block[-100:]
    return [CellRange(reference.decode()) for reference in found]


def _filled_down(rows: Iterable[Row], merged: list[CellRange]) -> Iterator[Row]:
    """Copy each merged cell's value from its first row to its other rows, unless they are empty."""
    starting = defaultdict(list)
    for cells_merged in merged:
        starting[cells_merged.min_row].append(cells_merged)
    above: dict[int, tuple[int, object]] = {}  # by column: the last row to fill, and the value
    for number, cells in rows:
        for column, (last_row, value) in above.items():
            if number <= last_row and used_width(cells):
                cells[column] = value
        for cells_merged in starting.get(number, ()):
            if (column := cells_merged.min_col - 1) < len(cells):
                above[column] = cells_merged.max_row, cells[column]
        yield number, cells


def _find_sheet(visible: list[Any], needed: Sequence[str]) -> tuple[Any, list[Row], Row]:
    """The one visible sheet that has the header, with its first rows and that header."""
    heads = {sheet: list(islice(_rows(sheet), HEADER_SEARCH_ROWS)) for sheet in visible}
    found = [(s, head, row) for s, head in heads.items() if (row := find_header(head, needed))]
    if not found:
        raise missing_header_error([row for head in heads.values() for row in head], needed)
    if len(found) > 1:
        titles = ", ".join(repr(sheet.title) for sheet, _, _ in found)
        raise InputError(f"several sheets have these columns: {titles}. Hide all but one.")
    return found[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, and openpyxl would stop there.
    with _explaining_damage():
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > MAX_ROWS:
                raise ValueError(f"it has over {MAX_ROWS:,} rows")
            yield number, [_unescaped(cell) if isinstance(cell, str) else cell for cell in cells]


def _unescaped(text: str) -> str:
    unescaped, escapes = ESCAPED.subn(lambda match: chr(int(match[1], 16)), text)
    return whole_characters(unescaped) if escapes else text


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Whatever zip, zlib or the XML parser raised comes through as is.
        raise InputError(
            f"the workbook is damaged, locked or not .xlsx ({error}). Save it again as .xlsx."
        ) from error


def _fitted(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for number, cells in rows:
        if used_width(cells) > width:
            raise InputError(f"row {number} has a cell beyond the last column. Give it a header.")
        if cells or width == 1:  # padding the rows that a sheet omits could take gigabytes
            yield number, (cells + [None] * width)[:width]


def write(chunks: Iterable[pd.DataFrame], path: Path, further: Sequence[Worksheet] = ()) -> None:
    book, chunks = Workbook(write_only=True), iter(chunks)
    first = next(chunks, pd.DataFrame())
    formats = [first.attrs.get(NUMBER_FORMATS, {}).get(name) for name in first.columns]
    rows = chain.from_iterable(map(plain_rows, chain([first], chunks)))
    with closing(book.create_sheet("Sheet1")) as sheet:
        _fill(sheet, Worksheet(sheet.title, list(first.columns), rows, formats), for_reading=False)
        _add_drop_downs(book, sheet, first)
    for table in further:  # their long texts wrap, and their headings are printed on every page
        with closing(book.create_sheet(table.name)) as sheet:
            sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
            sheet.print_title_rows, sheet.page_setup.fitToHeight = "1:1", 0
            _fill(sheet, table, for_reading=True)
    book.save(path)


def check_size(rows: int, columns: int = 1) -> None:
    if rows >= MAX_ROWS or columns > MAX_COLUMNS:  # the header takes a row
        raise InputError(_TOO_BIG.format(f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"))


def _fill(sheet: Any, table: Worksheet, *, for_reading: bool) -> None:
    rows, sheet.freeze_panes = iter(table.rows), "A2"
    head = list(islice(rows, _ROWS_MEASURED))
    for column, heading in enumerate(table.headings):
        texts = [] if table.number_formats[column] else [cell_text(row[column]) for row in head]
        first_line = str(heading)[: _LONGEST_HEADING_LINE if for_reading else None]
        width = min(max(_NARROWEST, len(first_line), *map(len, texts)), _WIDEST)
        sheet.column_dimensions[get_column_letter(column + 1)].width = width + _PADDING
    for number, values in enumerate(chain([table.headings], head, rows), 1):
        check_size(number - 1, len(values))
        pairs = zip(values, table.number_formats, strict=True)
        cells = [_cell(sheet, value, number, number_format) for value, number_format in pairs]
        styled = for_reading or number == 1
        sheet.append([_styled(sheet, c, number, for_reading) for c in cells] if styled else cells)


def _styled(sheet: Any, value: object, row: int, wraps: bool) -> Cell:
    cell = value if isinstance(value, Cell) else WriteOnlyCell(sheet, value)
    if wraps:
        cell.alignment = _WRAPPED
    if row == 1:
        cell.font = Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True)
    return cell


def _add_drop_downs(book: Workbook, sheet: Any, table: pd.DataFrame) -> None:
    """Give a drop-down list to each column for which the table's `attrs` have choices.

    The choices go on a hidden sheet, because a list inside a formula can't hold every character.
    """
    targets = defaultdict(list)
    for column, name in enumerate(table.columns, 1):
        if choices := table.attrs.get(DROP_DOWNS, {}).get(name):
            letter = get_column_letter(column)
            targets[tuple(choices)].append(f"{letter}2:{letter}{MAX_ROWS}")
    for number, (choices, ranges) in enumerate(targets.items(), 1):
        hidden = book.create_sheet(f"choices{number}")
        hidden.sheet_state = "hidden"
        for row, choice in enumerate(choices, 1):
            hidden.append([_cell(hidden, choice, row)])
        source = f"{hidden.title}!$A$1:$A${len(choices)}"
        rule = DataValidation("list", source, showErrorMessage=True, allow_blank=True)
        rule.sqref = " ".join(ranges)
        sheet.data_validations.append(rule)


def _cell(sheet: Any, value: object, row: int, number_format: str | None = None) -> object:
    if value is None or _is_native(value):
        if number_format and isinstance(value, int | float):
            cell = WriteOnlyCell(sheet, value)
            cell.number_format = number_format
            return cell
        return value
    text = TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
    if len(text) > MAX_CHARS:  # openpyxl would truncate it silently.
        raise too_long(row)
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Otherwise "=1+1" becomes a formula and "#N/A" an error.
    return cell


def _is_native(value: object) -> bool:
    if isinstance(value, int | float | Decimal):
        return -MAX_EXACT_NUMBER < value < MAX_EXACT_NUMBER
    is_time = isinstance(value, dt.date | dt.time | dt.timedelta)
    return is_time and getattr(value, "tzinfo", None) is None


def too_long(row: object) -> InputError:
    limit = f"{MAX_CHARS:,} characters in a cell, and row {row} has more"
    return InputError(_TOO_BIG.format(limit))
