"""Reading and writing JSON: an array of objects, one object a line, or one object of columns."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.files.cells import as_json, cell_text, plain_rows, whole_characters
from sentiquant.files.chunks import frames
from sentiquant.files.decoding import MAX_ROW_SIZE, ROW_TOO_LONG, open_text
from sentiquant.files.header import EMPTY_FILE, column_names, find_column, find_header, no_column
from sentiquant.files.places import Place, open_to_write

Record = dict[str, Any]
Way = tuple[str, ...]  # the keys that lead to a list of objects, such as ("feed", "entry")

_TOP: Way = ()  # to the objects that are in no other
_BLOCK_CHARACTERS = 1_000_000
ASSIGNMENT = r"[\w.$ ]++="  # a script may hold its data as in `window.posts = [{...}];`
_BETWEEN_OBJECTS = re.compile(rf"(?:[\s,;\[\]\ufeff]|{ASSIGNMENT})++")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_MAX_DEPTH = 8  # of nesting, for a list of rows or a field with a dotted name


def read(
    path: Place, needed: Sequence[str], encoding: str, note: Callable[[str], None]
) -> Iterator[pd.DataFrame]:
    # A key may first appear in the last record, so finding the columns takes a pass of its own.
    # For each list, `keys` has its objects' keys, and `fields` their nested ones too.
    keys, fields = defaultdict[Way, Record](dict), defaultdict[Way, Record](dict)
    depth = _MAX_DEPTH if "." in "".join(needed) else 1
    previous_line, share_a_line, only_record, is_a_row = 0, False, None, False
    for line, record in _objects(path, encoding):
        only_record = None if previous_line else record
        is_a_row = is_a_row if previous_line else _has(_flat(record, depth), needed)
        previous_line, share_a_line = line, share_a_line or line == previous_line
        for way, each in [(_TOP, record), *([] if is_a_row else _listed(record))]:
            # The first object's nested fields are enough for an error to list.
            fields[way] |= dict.fromkeys(_flat(each, depth if keys[way] else _MAX_DEPTH))
            keys[way] |= dict.fromkeys(each)
    if not fields[_TOP]:
        raise InputError(EMPTY_FILE)
    if only_record and (rows_of_columns := _rows_of_columns(only_record, needed)):
        names = column_names([*only_record], needed)
        yield from frames(enumerate(rows_of_columns, 1), names, "object")
        return

    to_rows = _way_to_rows(fields, needed, note)
    columns = [*keys[to_rows] | {find_column(fields[to_rows], name): None for name in needed}]
    by_line = to_rows == _TOP and not share_a_line and path.format not in ("json", "js")
    positions = count(1)
    rows = (
        (line if by_line else next(positions), list(map(_flat(each, depth).get, columns)))
        for line, record in _objects(path, encoding)
        for way, each in (_listed(record) if to_rows else [(_TOP, record)])
        if way == to_rows
    )
    yield from frames(rows, column_names(columns, []), "object")


def _rows_of_columns(record: Record, needed: Sequence[str]) -> list[list[Any]] | None:
    """The rows of an object whose values are columns (lists, or dicts by row), or else None."""
    columns = [
        dict(enumerate(each)) if isinstance(each, list) else each for each in record.values()
    ]
    if not all(isinstance(each, dict) and each.keys() == columns[0].keys() for each in columns):
        return None
    holds_records = all(isinstance(cell, dict) for cell in columns[0].values())
    if holds_records or not _has(record, needed):
        return None
    return [[each[row] for each in columns] for row in columns[0]]


def _way_to_rows(
    fields: dict[Way, Record], needed: Sequence[str], note: Callable[[str], None]
) -> Way:
    """The way to the outermost objects that have the needed fields, as in {"data": [...]}."""
    found = sorted((way for way, own in fields.items() if _has(own, needed)), key=len)
    if not found:
        every = {name: None for own in fields.values() for name in own}
        advice = "Export each row as one flat object, as Label Studio's JSON-MIN does."
        if _has(every, needed):
            raise InputError(f"these columns are in different lists. {advice}")
        raise InputError(no_column(every, needed) + (f" {advice}" if len(fields) > 2 else ""))
    first, *others = lists = [repr(".".join(way)) for way in found]
    if others and len(found[0]) == len(found[1]):
        raise InputError(f"several lists have these columns: {first_few(lists, 5)}. Keep only one.")
    if others and found[0] != _TOP:
        note(f"the rows are those of {first}, and those of {first_few(others, 3)} are left out.")
    return found[0]


def _has(names: Iterable[str], needed: Sequence[str]) -> bool:
    return bool(find_header([(0, [*names])], needed))


def _listed(record: Record, above: Way = _TOP) -> Iterator[tuple[Way, Record]]:
    """The objects in the record's lists, at any depth, each with the way to its list."""
    for key, value in record.items() if len(above) < _MAX_DEPTH else ():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                yield from [((*above, key), each)] if isinstance(value, list) else []
                yield from _listed(each, (*above, key))


def _flat(record: Record, depth: int) -> Record:
    """The record, with its nested values under dotted names such as `author.name` too."""
    nested: Record = {}
    for key, value in record.items() if depth > 1 else ():
        if isinstance(value, dict):
            nested |= {f"{key}.{name}": inner for name, inner in _flat(value, depth - 1).items()}
    return record | nested | record if nested else record  # a key of its own wins


def _objects(path: Place, encoding: str) -> Iterator[tuple[int, Record]]:
    """Stream the top-level objects, each with the line where it starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    text, start, line, open_brackets = "", 0, 1, 0
    with open_text(path, encoding) as file:
        while True:
            gap = found[0] if (found := _BETWEEN_OBJECTS.match(text, start)) else ""
            start, line = start + len(gap), line + gap.count("\n")
            open_brackets += gap.count("[") - gap.count("]")
            try:
                record, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                fault = line + text.count("\n", start, error.pos)
                text, start = text[start:], 0
                if len(text) > MAX_ROW_SIZE:
                    raise InputError(
                        f"line {line} is not valid JSON, or {ROW_TOO_LONG} From pandas, write it "
                        'with to_json(orient="records").'
                    ) from None
                if more := file.read(max(_BLOCK_CHARACTERS, len(text) // 2)):
                    text += more
                    continue
                if text or open_brackets:
                    cause = f"{error.msg}, in line {fault}" if text else "the file is cut short"
                    raise _invalid(line, cause) from None
                return
            except (ValueError, RecursionError) as error:
                raise _invalid(line, error) from None
            if not isinstance(record, dict):
                raise _invalid(line, "it doesn't start with {")
            if _SURROGATE.search(text, start, end):
                record = json.loads(whole_characters(cell_text(record)))
            yield line, record
            start, line = end, line + text.count("\n", start, end)


def _invalid(line: int, cause: object) -> InputError:
    return InputError(
        f"line {line} is not a valid JSON object ({cause}). Write one object a line, or an array "
        "of objects."
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return record


def write(chunks: Iterable[pd.DataFrame], path: Path, *, as_array: bool = False) -> None:
    rows = (zip(chunk.columns, row, strict=True) for chunk in chunks for row in plain_rows(chunk))
    with open_to_write(path) as file:
        file.write("[" if as_array else "")
        for position, record in enumerate(map(as_json, map(dict, rows))):
            file.write((f",\n{record}" if position else record) if as_array else f"{record}\n")
        file.write("]\n" if as_array else "")
