"""The two tasks that learn themes. In both, a row is a text with a theme's name as its aspect.

Reading `params.yaml` imports this module, so it avoids pandas, which is slow to import.
"""

from collections.abc import Iterable

from sentiquant.scales import OrderedScale, Scale
from sentiquant.spelling import one_spelling

MENTIONS, SENTIMENT = THEME_PARTS = ("theme-mentions", "theme-sentiment")
MENTION_SCALE = OrderedScale(["not mentioned", "mentioned"])


def theme_tasks(name: str) -> dict[str, str]:
    """By part, the names of the tasks that go with a whole-text task.

    Their names are all that links them, so that a registry needs no workspace to find them.
    """
    return {part: f"{name}-{part}" for part in THEME_PARTS}


def is_of_mentions(scale: Scale) -> bool:
    return scale.labels == MENTION_SCALE.labels


def theme_names(spellings: Iterable[str]) -> list[str]:
    """Each theme once, as it was first spelt."""
    names: dict[str, str] = {}
    for name in spellings:
        names.setdefault(one_spelling(name), name)
    return list(names.values())
