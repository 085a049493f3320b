"""Finding listed names in texts."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.text.common_words import COMMON_WORDS
from sentiquant.text.tokens import LETTER, normalise

_PIECE = re.compile(rf" ?(?:{LETTER}+|\S)")  # with its space, so that `a-b` is not `a - b`
_TICKER = re.compile(r"\$[A-Za-z][A-Za-z\d.-]{0,9}")


class Mention(NamedTuple):
    name: str  # the first on its line of the list
    alias: str  # what the text calls it


class _Occurrence(NamedTuple):
    start: int
    end: int
    mention: Mention


@dataclass
class _Trie:
    """A step for each piece of a name, so that the time to search doesn't grow with the list."""

    following: dict[str, "_Trie"] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # that end here, by their names

    def add(self, pieces: list[str], mention: Mention) -> None:
        node = self
        for piece in pieces:
            node = node.following.setdefault(piece, _Trie())
        node.aliases.setdefault(mention.name, mention.alias)

    def search(self, pieces: list[str]) -> Iterator[_Occurrence]:
        for start, piece in enumerate(pieces):
            node, end = self.following.get(piece.lstrip()), start + 1
            while node:
                for name, alias in node.aliases.items():
                    yield _Occurrence(start, end, Mention(name, alias))
                node = node.following.get(pieces[end]) if end < len(pieces) else None
                end += 1


class NameList:
    """A line is a name, or several for one thing: `Zentra Motors | $ZTM`."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)
        self._plain, self._tickers = _Trie(), _Trie()
        self._names: dict[str, str] = {}  # as first spelt
        self._common: dict[str, None] = {}
        for line in self._lines:
            aliases = [alias.strip() for alias in line.split("|") if normalise(alias)]
            for alias in aliases:
                self._add(self._names.setdefault(normalise(aliases[0]), aliases[0]), alias)
        if not self._names:
            raise InputError("The list of aspects is empty. Give one name a line.")

    def __reduce__(self) -> tuple[type["NameList"], tuple[list[str]]]:
        """A long name makes a trie too deep to pickle."""
        return NameList, (self._lines,)

    def mentioned(self, text: str) -> list[Mention]:
        """The text's names, in order. `America` inside a listed `Bank of America` is not one."""
        pieces = _pieces(text)
        found = [*self._plain.search([piece.lower() for piece in pieces])]
        found += self._tickers.search(pieces) if self._tickers.following else []
        mentions: dict[str, Mention] = {}
        kept_start = kept_end = 0
        for start, end, mention in sorted(found, key=lambda f: (f.start, -f.end, f.mention)):
            if end > kept_end or (start, end) == (kept_start, kept_end):
                mentions.setdefault(mention.name, mention)
                kept_start, kept_end = start, end
        return list(mentions.values())

    def warning(self) -> str | None:
        if not self._common:
            return None
        return (
            f"These names are common words, and match in any letter case: "
            f"{first_few(list(self._common), 10)}. List a fuller name, or a ticker with its $, "
            "which matches only in capitals."
        )

    def never_found(self, found: Collection[str]) -> str | None:
        missing = [name for name in self._names.values() if name not in found]
        if not missing:
            return None
        count = f"{len(missing):,} {'names were' if len(missing) > 1 else 'name was'}"
        return f"{count} never found: {first_few(missing, 50)}"

    def _add(self, name: str, alias: str) -> None:
        if _TICKER.fullmatch(alias):
            for spelling in (alias.upper(), alias.upper().removeprefix("$")):
                self._tickers.add(_pieces(spelling), Mention(name, spelling))
            return
        self._plain.add([piece.lower() for piece in _pieces(alias)], Mention(name, alias))
        if normalise(alias) in COMMON_WORDS:
            self._common[alias] = None


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(normalise(text, keep_case=True))
