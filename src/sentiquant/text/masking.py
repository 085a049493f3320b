"""Texts as they may be quoted: without the details by which a writer could be reached or charged.

Names and street addresses in running text remain, as no pattern finds them.
"""

import re

from sentiquant.console import shortened

WHAT_IS_MASKED = (
    "In quoted texts, e-mail addresses, phone and card numbers, handles and links are masked. "
    "Names and street addresses in running text remain."
)

LONGEST_QUOTATION = 280
_FEWEST_DIGITS = 7  # of a phone number

_LINK = re.compile(
    r"(?:\b(?:https?|ftp)://|\bwww\.(?=\w))\S+"
    r"|(?<![\w.-])(?:[a-z0-9-]++\.)+(?:[a-z]{2,}/\S+|(?:com|org|net|edu|gov|io|co\.uk)\b)",
    re.IGNORECASE,
)
_EMAIL = re.compile(
    r"(?<![\w.+'%-])[\w.+'%-]++(?:[@＠]| [@＠] | ?[\[(]at[\])] ?)[\w-]+(?:\.[\w-]+)+", re.IGNORECASE
)
_HANDLE = re.compile(r"(?<![A-Za-z0-9])[@＠]\w+(?:[.-]\w+)*|(?<![\w/])/?u/[\w-]+")
_DATE = (
    r"\d{4}([-/.])\d\d?\1\d\d?(?!\d)|\d\d?([-/.])\d\d?\2\d{4}|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d"
)
# A date comes first, so that it is kept. The letters are those that begin a bank account's number.
_NUMBER = re.compile(
    rf"(?:{_DATE})(?![-/.]?\d)"
    r"|(?P<digits>(?:\b[A-Z]{2}(?=\d\d ?\w{4}))?[+(]{0,2}\d(?:[\s()./‐-―－−-]{0,3}\d)+)"
)


def masked(text: str) -> str:
    text = _EMAIL.sub("[e-mail]", text)
    text = _LINK.sub("[link]", text)
    text = _HANDLE.sub("[handle]", text)
    return _NUMBER.sub(_masked_number, text)


def without_addresses(text: str) -> str:
    """The text without e-mail addresses, whose parts could otherwise name a theme."""
    return _EMAIL.sub(" ", text)


def quotation(text: str) -> str:
    """The text masked and then shortened: half a phone number would not be recognised."""
    return shortened(masked(" ".join(text.split())), LONGEST_QUOTATION)


def _masked_number(found: re.Match[str]) -> str:
    digits = sum(map(str.isdigit, found["digits"] or ""))
    return "[number]" if digits >= _FEWEST_DIGITS else found[0]
