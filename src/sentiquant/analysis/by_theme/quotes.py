"""The parts of texts that show best what is said of each theme."""

import numpy as np
import pandas as pd

from sentiquant.analysis.by_theme.scores import ThemeScorer, ThemeScores
from sentiquant.analysis.by_theme.tones import Tones
from sentiquant.analysis.themes.parts import Parts
from sentiquant.text.masking import LONGEST_QUOTATION, quotation

# Columns beside the keys. No group column can have such a name, as those are stripped.
THEME, SIDE, TEXT, TYPICALITY = " theme", " side", " text", " typicality"
CONTEXT, ROW, DATE = " context", " row", " date"
_ABOUT_A_QUOTE = [TEXT, TYPICALITY, CONTEXT, ROW, DATE]

QUOTES_A_THEME = 3


def quotes_of(
    keys: pd.DataFrame, scores: ThemeScores, scorer: ThemeScorer, tones: Tones, count: int
) -> pd.DataFrame:
    """Up to `count` parts, not yet masked, for each of the keys, each `THEME` and each `SIDE`.

    `ROW` is each one's position among the keys. If the sentiments are of whole texts, a part of a
    long text may well say the opposite, so short texts are preferred.
    """
    parts, likeness = scores.matches.parts, scores.matches.likeness
    likeness = np.c_[likeness, np.zeros(len(likeness))]  # any part is as like `other` as the next
    plainness = scorer.matcher.familiar.plainness(scores.matches.words)
    merit = (1 + likeness.clip(0)) * plainness[:, None]
    # The part is the one that is most like the theme or, of those alike, the plainest.
    rank = np.c_[likeness[:, :-1], merit[:, -1]]
    is_best = rank == parts.most(rank)[parts.rows]
    first_best = -parts.most(np.where(is_best, -np.arange(len(likeness))[:, None], -len(likeness)))
    row, theme = np.nonzero(scores.mentioned)
    part = first_best[row, theme]

    sides = tones.classes(scores.toward[row, theme]) @ tones.by_side
    sureness = sides.max(axis=1) / (parts.counts[row] if scorer.gives_whole_texts_labels else 1)
    about = {
        THEME: theme,
        SIDE: sides.argmax(axis=1),
        TEXT: pd.array(parts.texts, "str")[part],
        TYPICALITY: merit[part, theme] * sureness,
        CONTEXT: part,
        ROW: row,
    }
    quotes = most_typical(keys.iloc[row].assign(**about), count)
    return quotes.assign(**{CONTEXT: _contexts(parts, quotes[CONTEXT].to_numpy())})


def most_typical(quotes: pd.DataFrame, count: int) -> pd.DataFrame:
    keys = list(quotes.columns.difference(_ABOUT_A_QUOTE, sort=False))
    ranked = quotes.sort_values(TYPICALITY, ascending=False, kind="stable")
    return ranked.drop_duplicates([*keys, TEXT]).groupby(keys).head(count)


def choose_quotes(quotes: pd.DataFrame, line: np.ndarray, sides: np.ndarray) -> pd.Series:
    """Each line's quotations, shared among its sides by their sizes.

    `line` is that of each quotation, and `sides` is shaped (lines, sides).
    """
    ranked = most_typical(quotes[[SIDE, TEXT, TYPICALITY]].assign(line=line), QUOTES_A_THEME)
    chosen = in_turns(ranked, ["line", SIDE], sides[ranked["line"], ranked[SIDE]])
    chosen = chosen.groupby("line").head(QUOTES_A_THEME)
    found: list[dict[str, None]] = [{} for _ in sides]  # masks may make two of them the same
    for own, text in zip(chosen["line"], chosen[TEXT], strict=True):
        found[own][quotation(text)] = None
    return pd.Series(list(map(list, found)), dtype=object)


def in_turns(ranked: pd.DataFrame, kinds: list[str], sizes: np.ndarray) -> pd.DataFrame:
    """The quotes in an order in which each kind has turns by its size (Sainte-Laguë's method)."""
    turn = ranked.groupby(kinds).cumcount().to_numpy()
    return ranked.iloc[np.argsort(-sizes / (turn + 0.5), kind="stable")]


def _contexts(parts: Parts, chosen: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """Each part's whole text if that is short, and else the part with dots for what is left out."""
    rows = parts.rows[chosen]
    starts, ends = parts.starts[rows], (parts.starts + parts.counts)[rows]
    is_short = parts.total(parts.lengths + 1)[rows] <= LONGEST_QUOTATION
    contexts = [
        " ".join(parts.texts[start:end])
        if whole
        else "… " * (part > start) + parts.texts[part] + " …" * (part < end - 1)
        for part, start, end, whole in zip(
            *(x.tolist() for x in (chosen, starts, ends, is_short)), strict=True
        )
    ]
    return pd.array(contexts, "str")
