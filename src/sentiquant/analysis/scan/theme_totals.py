"""What a chunk of rows adds to each theme's figures, and to its typical texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.grouping import Groups
from sentiquant.analysis.scan.reader import Reader, free_name
from sentiquant.analysis.themes.matching import Themes
from sentiquant.text.masking import quotation

# Columns beside the keys. No group column can be named so, as those are stripped.
THEME, TEXT, TYPICALITY = " theme", " text", " typicality"

TYPICAL_TEXTS = 3
_LINK = r"https?://\S+"


@dataclass(frozen=True)
class ThemeCounts:
    themes: Themes
    groups: Groups  # with one more key, `THEME`: a position in `themes.names`
    texts: pd.DataFrame  # those keys, `TEXT` and `TYPICALITY`

    def __len__(self) -> int:
        return len(self.groups)


@dataclass(frozen=True)
class Theming:
    themes: Themes
    texts_a_theme: int

    def count(self, scored: Groups, texts: pd.Series, weights: np.ndarray) -> ThemeCounts:
        """Each scored row stands for `weights` rows, which are taken to have its theme.

        A rating with no text has no theme, and is left out.
        """
        written = np.flatnonzero(texts != "")
        scored, texts, weights = scored[written], texts.iloc[written], weights[written]
        matches = self.themes.match(texts)
        keys = scored.keys.assign(**{THEME: matches.theme})
        groups = replace(scored, keys=keys, counts=replace(scored.counts, rows=weights))
        typical = self._most_typical(
            keys.assign(**{TEXT: texts.array, TYPICALITY: matches.typicality})
        )
        typical[TEXT] = typical[TEXT].map(quotation).astype("str")
        return ThemeCounts(self.themes, groups.merged(), typical)

    def total(self, parts: Sequence[ThemeCounts]) -> ThemeCounts:
        groups = Groups.concatenate([part.groups for part in parts]).merged()
        texts = self._most_typical(pd.concat([part.texts for part in parts]))
        return ThemeCounts(self.themes, groups, texts)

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
    chunk = replace(reader, answers_all=True).read(table)
    names = np.full(len(chunk.table), "", dtype=object)
    written = chunk.answered[chunk.answered_rows["text"] != ""]
    names[written] = np.take(themes.names, themes.match(chunk.rows["text"].iloc[written]).theme)
    return chunk.table.assign(**{free_name("theme", chunk.table.columns): pd.array(names, "str")})
