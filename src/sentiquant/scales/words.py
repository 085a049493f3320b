"""English words for opinions: their order, and which side of the middle they are on."""

import re
from collections.abc import Iterable

_OPPOSITES = [
    ("negative", "positive"),
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unsatisfied", "satisfied"),
    ("unhappy", "happy"),
    ("unlikely", "likely"),
    ("bearish", "bullish"),
]
_MIDDLE = ["neither", "neutral", "undecided"]
_STRONG, _MILD = ["extremely", "strongly", "very"], ["somewhat", "slightly"]


def _graded(low: str, high: str) -> list[str]:
    below = [*(f"{how} {low}" for how in _STRONG), low, *(f"{how} {low}" for how in _MILD)]
    above = [word.replace(low, high) for word in reversed(below)]
    return [*below, f"neither {high} nor {low}", f"neither {low} nor {high}", *_MIDDLE, *above]


# A ladder lists words that go together, from the most negative to the most positive.
NPS_BANDS = [["detractor", "passive", "promoter"], ["detractors", "passives", "promoters"]]
_TRIPLES = [["neg", "neu", "pos"], *NPS_BANDS]
_SYMMETRIC_LADDERS = [*(_graded(*pair) for pair in _OPPOSITES), *_TRIPLES]
_POOR = ["terrible", "very bad", "very poor", "bad", "poor"]
_LADDERS = [
    *_SYMMETRIC_LADDERS,
    [*_POOR, "fair", "average", "neutral", "good", "very good", "excellent"],
]

_STRENGTHS = {
    **dict.fromkeys(["worst", "terrible", "awful"], -3),
    **dict.fromkeys([*(low for low, _ in _OPPOSITES), "bad", "poor"], -1),
    **dict.fromkeys([*_MIDDLE, "fair", "average", "ok", "okay", "mixed"], 0),
    **dict.fromkeys([*(high for _, high in _OPPOSITES), "good"], 1),
    **dict.fromkeys(["best", "excellent"], 3),
    **{word: side for triple in _TRIPLES for side, word in enumerate(triple, -1)},
}
_DEGREES = {
    **{"completely": 3, "extremely": 3, "strongly": 2, "very": 2, "": 1},
    **{"somewhat": 0.5, "slightly": 0.25, "not": -1, "not very": -1, "not so": -1},
    "not at all": -3,
}
_GRADED_WORD = re.compile(r"(?:(.*) )?(\w+)")


def nearest_ladder(words: Iterable[object]) -> list[str]:
    found = set(words)
    return max(_LADDERS, key=lambda ladder: len(found.intersection(ladder)))


def with_opposites(words: list[str]) -> list[str]:
    """The words in order, with their opposites added: `very happy` brings `very unhappy`."""
    ladder, found = nearest_ladder(words), set(words)
    if ladder in _SYMMETRIC_LADDERS:
        found |= {ladder[-1 - ladder.index(word)] for word in words if strength(word)}
    return [word for word in ladder if word in found]


def is_good_or_bad(words: str) -> bool:
    """Whether the words are good or bad in themselves. `agree` and `likely` could be either."""
    return bool(strength(words)) and not words.endswith(("agree", "likely"))


def strength(words: str) -> float | None:
    """Below 0 for negative words, 0 for neutral ones, and None if their meaning is not known."""
    if words.startswith("neither "):
        return 0
    if not (found := _GRADED_WORD.fullmatch(words)):
        return None
    degree, word = found[1] or "", found[2]
    if degree not in _DEGREES or word not in _STRENGTHS or (degree and not _STRENGTHS[word]):
        return None
    return _DEGREES[degree] * _STRENGTHS[word]
