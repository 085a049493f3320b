"""Finding listed names in texts."""

import re
from collections import defaultdict
from collections.abc import Iterable

from sentiquant.errors import InputError
from sentiquant.text.tokens import LETTER, name_pattern, normalise

_PIECE = re.compile(rf"{LETTER}+|\S")


class NameList:
    """Indexed by each name's first word, so that a long list costs little more than a short one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_start: dict[str, dict[str, str]] = defaultdict(dict)
        for name in names:
            if start := _PIECE.match(normalise(name)):
                self._by_start[start[0]].setdefault(normalise(name), name.strip())
        if not self._by_start:
            raise InputError("The list of aspects is empty. Give one name a line.")

    def mentioned(self, text: str) -> list[str]:
        """In the order that they occur. `America` inside a listed `Bank of America` is not one."""
        text = normalise(text)
        found = sorted(
            (match.start(), -match.end(), name)
            for start in self._by_start.keys() & set(_PIECE.findall(text))
            for name in self._by_start[start].values()
            for match in name_pattern(name).finditer(text)
        )
        names, reached = [], 0
        for _, minus_end, name in found:
            if -minus_end > reached:
                names.append(name)
                reached = -minus_end
        return list(dict.fromkeys(names))
