"""Finding the header among a file's first rows, and naming the columns."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

HEADER_SEARCH_ROWS = 200
MAX_COLUMNS = 16_384  # as in Excel
EMPTY_FILE = "the file is empty. Save it with a header row and data."

Row = tuple[int, list[Any]]  # The number that the user sees, and the cells.


def find_column(frame_columns: Iterable[Any], name: str) -> str:
    """The column called `name`, ignoring letter case and stray spaces."""
    columns = list(frame_columns)
    matches = [column for column in columns if _key(column) == _key(name)]
    if not matches:
        raise InputError(no_column(columns, [name]))
    if len(matches) > 1:
        raise InputError(
            f"{name!r} matches several columns: {_listed(matches)}. Rename all but one."
        )
    return matches[0]


def no_column(columns: Collection[Any], needed: Sequence[str], which: str = "") -> str:
    missing = [name for name in needed if _key(name) not in map(_key, columns)]
    return f"no column is named {_listed(missing)}. Use one of{which}: {_listed(columns)}."


def find_header(rows: Iterable[Row], needed: Sequence[str]) -> Row | None:
    """The first row that holds all the needed names."""
    wanted = set(map(_key, needed))
    return next((row for row in rows if wanted <= _keys(row) and _keys(row)), None)


def missing_header_error(rows: Sequence[Row], needed: Sequence[str]) -> InputError:
    """The error for rows that hold no header, listing the row that looks most like one."""
    if not any(map(_keys, rows)):
        return InputError(EMPTY_FILE)
    wanted = set(map(_key, needed))

    def likeness(row: Row) -> tuple[int, bool, int]:
        return len(wanted & _keys(row)), len(_keys(row)) > 1, -row[0]

    number, cells = max(filter(_keys, rows), key=likeness)
    return InputError(no_column(cells, needed, f" those in row {number}"))


def column_names(header: Sequence[object], needed: Sequence[str]) -> list[str]:
    """The header's own spellings, with a name made up for each blank or repeated one."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"it has over {MAX_COLUMNS:,} columns. Keep only those that you need.")
    given = [f"column {n}" if is_blank(cell) else str(cell) for n, cell in enumerate(header, 1)]
    for name in needed:
        find_column(given, name)
    names, taken, copies = [], set(given), Counter[str]()
    for name in given:
        unique = name
        while copies[name] and unique in taken:
            copies[name] += 1
            unique = f"{name} ({copies[name]})"
        copies[name] = copies[name] or 1
        taken.add(unique)
        names.append(unique)
    return names


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def used_width(cells: Sequence[object]) -> int:
    """How many cells a row has without its trailing blank ones."""
    return next((n for n in range(len(cells), 0, -1) if not is_blank(cells[n - 1])), 0)


def _key(name: object) -> str:
    return one_spelling(str(name))


def _keys(row: Row) -> set[str]:
    return {_key(cell) for cell in row[1] if not is_blank(cell)}


def _listed(names: Iterable[object]) -> str:
    return first_few([repr(str(name)[:80]) for name in names if not is_blank(name)], 200)
