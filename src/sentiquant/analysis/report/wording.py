"""Small pieces of a sentence."""

from sentiquant.analysis.answers.theme_figures import PART_VIEW
from sentiquant.console import shortened

_LONGEST_NAME = 60

VERBS = {"up": "rose", "down": "fell"}
NOUNS = {"up": "rise", "down": "fall"}

share_text = PART_VIEW.text


def short(name: str) -> str:
    return shortened(name, _LONGEST_NAME)


def group_in_words(name: str) -> str:
    """A name with no letter is quoted, or it would pass for a figure."""
    return short(name) if any(map(str.isalpha, name)) else f"“{short(name)}”"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
