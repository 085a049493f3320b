"""What a chunk of rows adds to each theme's figures, and to its typical texts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.reader import Reader, free_name
from sentiquant.analysis.scan.totals import Totals
from sentiquant.analysis.themes.matching import Themes
from sentiquant.errors import InputError
from sentiquant.text.masking import quotation

# Columns beside the keys. No group column can have such a name, as those are stripped.
THEME, TEXT, TYPICALITY = " theme", " text", " typicality"

TYPICAL_TEXTS = 3
_LINK = r"https?://\S+"


@dataclass(frozen=True)
class ThemeTotals:
    themes: Themes
    totals: Totals  # with one more key, `THEME`: a position in `themes.names`
    texts: pd.DataFrame  # those keys, `TEXT` and `TYPICALITY`


@dataclass(frozen=True)
class ThemeMatcher:
    themes: Themes
    texts_a_theme: int

    def collect(self, scored: Totals, texts: pd.Series) -> ThemeTotals:
        """The rows that a scored row stands for are taken to have its theme.

        A rating with no text has no theme, and is left out.
        """
        written = np.flatnonzero(texts != "")
        scored, texts = scored[written], texts.iloc[written]
        matches = self.themes.match(texts)
        totals = scored.with_key(THEME, matches.theme)
        typical = self._most_typical(
            totals.keys.assign(**{TEXT: texts.array, TYPICALITY: matches.typicality})
        )
        typical[TEXT] = typical[TEXT].map(quotation).astype("str")
        return ThemeTotals(self.themes, totals.merged(), typical)

    def add(self, earlier: ThemeTotals, later: ThemeTotals) -> ThemeTotals:
        texts = self._most_typical(pd.concat([earlier.texts, later.texts]))
        return ThemeTotals(self.themes, earlier.totals + later.totals, texts)

    def _most_typical(self, texts: pd.DataFrame) -> pd.DataFrame:
        keys = list(texts.columns.drop([TEXT, TYPICALITY]))
        return most_typical(texts, keys, self.texts_a_theme)


def most_typical(texts: pd.DataFrame, keys: list[str], count: int) -> pd.DataFrame:
    ranked = texts.sort_values(TYPICALITY, ascending=False, kind="stable")
    # Copies of a post often differ in their links alone.
    wordings = ranked[keys].assign(**{TEXT: ranked[TEXT].str.replace(_LINK, "", regex=True)})
    return ranked[~wordings.duplicated().to_numpy()].groupby(keys).head(count)


def with_themes(table: pd.DataFrame, reader: Reader, themes: Themes) -> pd.DataFrame:
    """The table's own columns, and `theme`, which is empty for a row with no text to answer."""
    require_texts(reader)
    chunk = reader.read(table)
    names = np.full(len(chunk.table), "", dtype=object)
    has_a_text = chunk.has_an_opinion & (chunk.rows["text"] != "").to_numpy()
    names[has_a_text] = np.take(themes.names, themes.match(chunk.rows["text"][has_a_text]).theme)
    return chunk.table.assign(**{free_name("theme", chunk.table.columns): pd.array(names, "str")})


def require_texts(reader: Reader) -> None:
    if "text" not in reader.columns:
        raise InputError("Name the column with the texts, with --text, to look for themes in.")
