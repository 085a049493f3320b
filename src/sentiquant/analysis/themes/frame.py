"""A code frame: each theme's name, with any phrases or description."""

from collections.abc import Mapping, Sequence

from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

OTHER = "other"
MOST_THEMES, MOST_PHRASES = 200, 10_000
QUOTES = '"“”„«»'


class Themes:
    def __init__(self, phrases: Mapping[str, Sequence[str]], origin: str = "") -> None:
        self.phrases = {str(name): _as_list(own) for name, own in phrases.items()}
        self.origin = origin  # a sentence
        for name in [name for name in self.phrases if one_spelling(name) == OTHER]:
            if set(map(one_spelling, self.phrases.pop(name))) - {OTHER}:
                raise InputError(
                    f"{OTHER!r} is for the texts that fit no theme. Drop or rename it."
                )
        if len(self) > MOST_THEMES or sum(map(len, self.phrases.values())) > MOST_PHRASES:
            raise InputError(
                f"The limit is {MOST_THEMES} themes, with {MOST_PHRASES:,} phrases in all."
            )
        for name, own in self.phrases.items():
            if not "".join(map(unquoted, own or [name])):
                raise InputError(f"The theme {name!r} has no word to look for. Give it one.")

    def __len__(self) -> int:
        return len(self.phrases)

    @property
    def names(self) -> list[str]:
        """The themes' names, and then `other`."""
        return [*self.phrases, OTHER]

    def wordings(self, name: str) -> list[str]:
        """What gives a theme its meaning. One whose phrases are all exact has none."""
        own = self.phrases[name]
        if own and all(map(is_exact, own)):
            return []
        return list(dict.fromkeys([name, *map(unquoted, own)]))


def is_exact(phrase: str) -> bool:
    """Whether it stands in quotation marks."""
    return len(phrase) > 2 and phrase[0] in QUOTES and phrase[-1] in QUOTES


def unquoted(text: str) -> str:
    return text.strip().strip(QUOTES + "'").strip()


def _as_list(phrases: str | Sequence[str] | None) -> list[str]:
    listed = [phrases] if isinstance(phrases, str) else phrases or []
    return [str(phrase).strip() for phrase in listed if str(phrase).strip()]
