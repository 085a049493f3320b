"""Themes as lines that a person can edit: `Luggage: bag, suitcase, baggage claim`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from sentiquant.analysis.themes.matching import Themes
from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic
from sentiquant.files.reading import read_lines
from sentiquant.spelling import one_spelling

_HOW_TO_WRITE = "Write a line for each theme, as in `Luggage: bag, suitcase, baggage claim`."
_AFTER_A_NAME = [re.compile(marks) for marks in ("[:：]", "[=|\t]", "[,;]")]  # the surest first
_BETWEEN_PHRASES = re.compile("[,;|\t，、]")
_COMMENT = re.compile(r"#(\s|$)")
_OF_NAMES, _OF_PHRASES = "(theme|name|topic)s?", "(keyword|word|phrase|term)s?"
_HEADER = re.compile(rf"\W*{_OF_NAMES}\W+{_OF_PHRASES}\W*", re.IGNORECASE)
_HEADER_REVERSED = re.compile(rf"\W*{_OF_PHRASES}\W+{_OF_NAMES}\W*", re.IGNORECASE)


def read_themes(given: str | Path | Mapping[str, Sequence[str]]) -> Themes:
    """A user's themes, from a file or from each name's phrases."""
    if isinstance(given, Mapping):
        return Themes(given, "The themes are your own.")
    return _read_file(Path(given))


def _read_file(path: Path) -> Themes:
    """Lines with one name are one theme. A name alone is its own phrase."""
    names: dict[str, str] = {}
    phrases: dict[str, list[str]] = {}
    for line in read_lines(path):
        if _COMMENT.match(line) or _HEADER.fullmatch(line) or not _phrases(line):
            continue
        if _HEADER_REVERSED.fullmatch(line):
            raise InputError(f"{path}: its phrases come before their names. Swap the two columns.")
        name, own = _parsed(line)
        if not name:
            raise InputError(f"{path}: the line {line[:60]!r} has no name. {_HOW_TO_WRITE}")
        name = names.setdefault(one_spelling(name).rstrip("."), name)
        phrases.setdefault(name, []).extend(own or [name])
    if not phrases:
        raise InputError(f"{path}: it has no themes. {_HOW_TO_WRITE}")
    try:
        return Themes(phrases, f"The themes are those in {path.name}.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_themes(themes: Themes, path: Path) -> None:
    lines = ["# A name, a colon, and phrases. A text has the theme of which it has most phrases."]
    lines += [f"{name}: {', '.join(phrases)}" for name, phrases in themes.phrases.items()]
    with atomic(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _parsed(line: str) -> tuple[str, list[str]]:
    mark = next((mark for mark in _AFTER_A_NAME if mark.search(line)), None)
    name, rest = mark.split(line, maxsplit=1) if mark else (line, "")
    return _unquoted(name), _phrases(rest)


def _phrases(text: str) -> list[str]:
    return list(filter(None, map(_unquoted, _BETWEEN_PHRASES.split(text))))


def _unquoted(text: str) -> str:
    return text.strip().strip("\"'“”").strip()
