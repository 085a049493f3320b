"""The parts of texts that show best what is said of each theme."""

import numpy as np
import pandas as pd

from sentiquant.analysis.by_theme.scores import ThemeScores
from sentiquant.analysis.by_theme.tones import Tones
from sentiquant.text.masking import quotation

# Columns beside the keys. No group column can have such a name, as those are stripped.
THEME, SIDE, TEXT, _TYPICALITY = " theme", " side", " text", " typicality"

QUOTES_A_THEME = 3
_TELLING_LENGTH = 40  # characters; a shorter part says little more than the theme's name


def quotes_of(keys: pd.DataFrame, scores: ThemeScores, tones: Tones, count: int) -> pd.DataFrame:
    """Up to `count` parts, not yet masked, for each of the keys, each `THEME` and each `SIDE`."""
    parts, likeness = scores.matches.parts, scores.matches.likeness
    likeness = np.c_[likeness, np.zeros(len(likeness))]  # any part is as like `other` as the next
    is_best = likeness == parts.most(likeness)[parts.rows]
    first_best = -parts.most(np.where(is_best, -np.arange(len(likeness))[:, None], -len(likeness)))
    row, theme = np.nonzero(scores.mentioned)
    part = first_best[row, theme]

    sides = tones.classes(scores.toward[row, theme]) @ tones.by_side
    fullness = (parts.lengths[part] / _TELLING_LENGTH).clip(max=1)
    about = {
        THEME: theme,
        SIDE: sides.argmax(axis=1),
        TEXT: pd.array(parts.texts, "str")[part],
        _TYPICALITY: (1 + likeness[part, theme].clip(0)) * fullness * sides.max(axis=1),
    }
    return most_typical(keys.iloc[row].assign(**about), count)


def most_typical(quotes: pd.DataFrame, count: int) -> pd.DataFrame:
    keys = list(quotes.columns.drop([TEXT, _TYPICALITY]))
    ranked = quotes.sort_values(_TYPICALITY, ascending=False, kind="stable")
    return ranked.drop_duplicates([*keys, TEXT]).groupby(keys).head(count)


def choose_quotes(quotes: pd.DataFrame, line: np.ndarray, sides: np.ndarray) -> pd.Series:
    """Each line's quotations, shared among its sides by their sizes (Sainte-Laguë's method).

    `line` is that of each quotation, and `sides` is shaped (lines, sides).
    """
    ranked = most_typical(quotes[[SIDE, TEXT, _TYPICALITY]].assign(line=line), QUOTES_A_THEME)
    turn = ranked.groupby(["line", SIDE]).cumcount().to_numpy()
    claim = sides[ranked["line"], ranked[SIDE]] / (turn + 0.5)
    chosen = ranked.iloc[np.argsort(-claim, kind="stable")].groupby("line").head(QUOTES_A_THEME)
    found: list[dict[str, None]] = [{} for _ in sides]  # masks may make two of them the same
    for own, text in zip(chosen["line"], chosen[TEXT], strict=True):
        found[own][quotation(" ".join(text.split()))] = None
    return pd.Series(list(map(list, found)), dtype=object)
