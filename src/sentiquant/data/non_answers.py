"""Non-answers: what people and programs write in place of a text, such as "N/A"."""

import html
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentiquant.spelling import one_spelling

EMPTY_CELLS = (
    *("N/A", "NA", "N.A.", "#N/A", "Not applicable", "No comment", "No comments"),
    *("None", "Nil", "Null", "NaN", "[deleted]", "[removed]", "-", "--", ".", "...", "?"),
)
NON_ANSWERS = (
    *EMPTY_CELLS,
    *("Did not answer", "Didn't answer", "Not answered", "No answer", "No response", "(blank)"),
    *("Don't know", "I don't know", "Do not know", "I do not know", "IDK", "Not sure", "Unsure"),
    *("No idea", "No opinion", "Prefer not to say", "Prefer not to answer"),
    *("Nothing", "Nothing at all", "Nothing really", "Nothing else", "Nothing to say"),
    *("Nothing to add", "No further comment", "No further comments", "Can't think of anything"),
)
_SPARE_CHARACTERS = 8  # spaces and a full stop
_LONGEST_WITH_MARKUP = 300
_TAG = re.compile(r"</?(?:br|hr|p|div|span|b|i|u|em|strong|ul|ol|li)\b[^<>]*>", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\w)[.! ]+$|[. ]+$")


def is_non_answer(texts: pd.Series, listed: Sequence[str] | None) -> np.ndarray:
    """Whether each whole text is listed, or is only HTML. None stands for `NON_ANSWERS`."""
    spellings = {_spelling(each) for each in (NON_ANSWERS if listed is None else listed)} - {""}
    lengths = texts.str.len().to_numpy()
    may_be = lengths <= max(map(len, spellings), default=0) + _SPARE_CHARACTERS
    for ending in (">", ";"):
        may_be |= texts.str.endswith(ending).to_numpy(bool) & (lengths <= _LONGEST_WITH_MARKUP)

    def is_one(text: str) -> bool:
        spelling = _spelling(text)
        return spelling in spellings if spelling else bool(text.strip())

    candidates = texts[may_be]
    found = np.zeros(len(texts), dtype=bool)
    found[may_be] = candidates.isin(list(filter(is_one, candidates.unique().tolist())))
    return found


def _spelling(text: str) -> str:
    spelling = one_spelling(_TAG.sub(" ", html.unescape(text)))
    spelling = spelling.replace("–", "-").replace("—", "-").replace("’", "").replace("'", "")
    return _ENDING.sub("", spelling) or spelling
