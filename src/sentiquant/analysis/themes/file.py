"""Themes as lines that a person can edit: `Luggage: bag, suitcase, baggage claim`."""

import csv
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sentiquant.analysis.themes.frame import Themes, is_exact, unquoted
from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column
from sentiquant.files.reading import read_lines, read_table
from sentiquant.spelling import one_spelling

Frame = str | Path | Mapping[str, Sequence[str]] | Sequence[str]

_HOW_TO_WRITE = "Write a line for each theme, as in `Luggage: bag, suitcase, baggage claim`."
_AFTER_A_NAME = [re.compile(marks) for marks in ("[:：\t]", "[=|]", "[,;]")]  # the surest first
_ONLY_WORDS = re.compile(r"([^:：\t=|,;]|, )*")  # as in `Listening, and involving patients`
_BETWEEN_PHRASES = re.compile("[,;|\t，、]")
_UNNAMED = "column "  # as a table's reader calls a column with no header
_COMMENT = re.compile(r"#(\s|$)")
_NAME_COLUMNS = ("theme", "name", "topic", "category", "code")
_OF_NAMES = f"({'|'.join(_NAME_COLUMNS)})s?"
_OF_PHRASES = "(keyword|word|phrase|term|description|definition|example)s?"
_HEADER = re.compile(rf"\W*{_OF_NAMES}(\W+{_OF_NAMES})?(\W+{_OF_PHRASES})*\W*", re.IGNORECASE)
_HEADER_REVERSED = re.compile(rf"\W*{_OF_PHRASES}\W+{_OF_NAMES}\W*", re.IGNORECASE)


def read_themes(given: Frame) -> Themes:
    """A user's themes: from a file, from each name's phrases, or from a list of names."""
    if isinstance(given, str | Path):
        return _read_file(Path(given))
    phrases = given if isinstance(given, Mapping) else {name: [] for name in given}
    return Themes(phrases, "The themes are your own.")


def write_themes(themes: Themes, path: Path) -> None:
    lines = ["# A name, a colon, and phrases. A phrase in quotation marks is matched exactly."]
    lines += [f"{name}: {', '.join(phrases)}" for name, phrases in themes.phrases.items()]
    with atomic(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _read_file(path: Path) -> Themes:
    """Lines with one name are one theme. A name alone is its own phrase."""
    lines = [line for line in _lines(path) if _phrases(line) and not _COMMENT.match(line)]
    if any(map(_HEADER_REVERSED.fullmatch, lines)):
        raise InputError(f"{path}: its phrases come before their names. Swap the two columns.")
    lines = [line for line in lines if not _HEADER.fullmatch(line)]
    # Where most lines are names alone, a comma is a part of a name.
    lists_names = 2 * sum(not re.search("[,;]", line) for line in lines) > len(lines)

    names: dict[str, str] = {}
    phrases: dict[str, list[str]] = {}
    for line in lines:
        name, own = (line, []) if lists_names and _ONLY_WORDS.fullmatch(line) else _parsed(line)
        if not unquoted(name):
            raise InputError(f"{path}: the line {line[:60]!r} has no name. {_HOW_TO_WRITE}")
        known = names.setdefault(one_spelling(unquoted(name)).rstrip("."), unquoted(name))
        phrases.setdefault(known, []).extend(own or [name.strip() if is_exact(name) else known])
    if not phrases:
        raise InputError(f"{path}: it has no themes. {_HOW_TO_WRITE}")
    try:
        return Themes(phrases, f"The themes are those in {path.name}.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _lines(path: Path) -> list[str]:
    """A table's rows have a tab after each cell, and lose the quotation marks of its format."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx") and (rows := _rows_under_a_header(path)):
        return rows
    if suffix == ".xlsx":
        table = read_table(path, [])
        header = [name for name in table if not name.startswith(_UNNAMED)]
        return [_row(cells) for cells in [header, *table.apply(as_text).to_numpy()]]
    lines = read_lines(path)
    if suffix != ".csv":
        return lines
    separator = ";" if all(";" in line for line in lines) else ","
    return [
        _row(next(csv.reader([line], delimiter=separator))) if '"' in line else line
        for line in lines
    ]


def _rows_under_a_header(path: Path) -> list[str]:
    """The names and the phrases of a table whose header tells those from its other columns."""
    for name in _NAME_COLUMNS:
        with suppress(InputError):
            table = read_table(path, [name]).apply(as_text)
            if phrases := [each for each in table if re.search(_OF_PHRASES, each, re.IGNORECASE)]:
                unnamed = [each for each in table if each.startswith(_UNNAMED)]
                columns = [find_column(table.columns, name), *phrases, *unnamed]
                return list(map(_row, table[columns].to_numpy()))
    return []


def _row(cells: Sequence[str]) -> str:
    return "".join(" ".join(cell.split()) + "\t" for cell in cells)


def _parsed(line: str) -> tuple[str, list[str]]:
    mark = next((mark for mark in _AFTER_A_NAME if mark.search(line)), None)
    name, rest = mark.split(line, maxsplit=1) if mark else (line, "")
    return name, _phrases(rest)


def _phrases(text: str) -> list[str]:
    pieces = [piece.strip() for piece in _BETWEEN_PHRASES.split(text) if unquoted(piece)]
    return [f'"{unquoted(piece)}"' if is_exact(piece) else unquoted(piece) for piece in pieces]
