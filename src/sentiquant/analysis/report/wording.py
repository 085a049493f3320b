"""Small pieces of a sentence."""

from sentiquant.console import shortened

_LONGEST_NAME = 60


def short(name: str) -> str:
    return shortened(name, _LONGEST_NAME)


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def share_text(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:z.0%}"
