"""Finding listed names in texts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sentiquant.errors import InputError
from sentiquant.text.tokens import LETTER, name_pattern, normalise

_PIECE = re.compile(rf"{LETTER}+|\S")


class _Mention(NamedTuple):
    name: str
    start: int
    end: int


class NameList:
    """Indexed by each name's first word, so that a long list costs little more than a short one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_first_word: dict[str, dict[str, str]] = defaultdict(dict)
        for name in names:
            if first_word := _PIECE.match(normalise(name)):
                self._by_first_word[first_word[0]].setdefault(normalise(name), name.strip())
        if not self._by_first_word:
            raise InputError("The list of aspects is empty. Give one name a line.")

    def mentioned(self, text: str) -> list[str]:
        """In the order that they occur. `America` inside a listed `Bank of America` is not one."""
        text = normalise(text)
        found = [
            _Mention(name, match.start(), match.end())
            for first_word in self._by_first_word.keys() & set(_PIECE.findall(text))
            for name in self._by_first_word[first_word].values()
            for match in name_pattern(name).finditer(text)
        ]
        found.sort(key=lambda mention: (mention.start, -mention.end, mention.name))
        names, reached = [], 0
        for mention in found:
            if mention.end > reached:
                names.append(mention.name)
                reached = mention.end
        return list(dict.fromkeys(names))
