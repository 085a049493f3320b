"""Words whose order is known, from the most negative to the most positive."""

from collections.abc import Iterable


def _graded(low: str, high: str) -> list[str]:
    strong, mild = ["extremely", "strongly", "very"], ["somewhat", "slightly"]
    below = [*(f"{how} {low}" for how in strong), low, *(f"{how} {low}" for how in mild)]
    above = [word.replace(low, high) for word in reversed(below)]
    return [*below, f"neither {high} nor {low}", f"neither {low} nor {high}", *_MIDDLE, *above]


_MIDDLE = ["neither", "neutral", "undecided"]
_POOR = ["terrible", "very bad", "very poor", "bad", "poor"]
_LADDERS = [
    _graded("negative", "positive"),
    _graded("disagree", "agree"),
    _graded("dissatisfied", "satisfied"),
    _graded("unsatisfied", "satisfied"),
    _graded("unhappy", "happy"),
    _graded("unlikely", "likely"),
    _graded("bearish", "bullish"),
    ["neg", "neu", "pos"],
    [*_POOR, "fair", "average", "neutral", "good", "very good", "excellent"],
]


def nearest_ladder(words: Iterable[object]) -> list[str]:
    found = set(words)
    return max(_LADDERS, key=lambda ladder: len(found.intersection(ladder)))


def side(word: str, ladder: list[str]) -> int:
    """-1 below the ladder's middle, 0 in it, and 1 above."""
    if _is_middle(word):
        return 0
    return 1 if any(map(_is_middle, ladder[: ladder.index(word)])) else -1


def _is_middle(word: str) -> bool:
    return word.split()[0] in (*_MIDDLE, "neu", "fair", "average")
