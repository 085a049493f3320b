"""From what a user asks of themes to the themes: their own, or those found in a sample."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.sampling import lowest_hashes
from sentiquant.analysis.scan.theme_totals import TYPICAL_TEXTS, Theming
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.themes.file import read_themes
from sentiquant.analysis.themes.matching import MOST_THEMES, Themes
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.text.masking import without_addresses

OwnThemes = str | Path | Mapping[str, Sequence[str]]  # a file, or each name's phrases

COUNT = 12
_CHARACTERS_READ = 2000  # of a text in the sample


@dataclass(frozen=True, kw_only=True)
class ThemeChoice:
    own: Themes | None = None
    count: int = COUNT
    encoder: str | None = None
    cache: bool = True
    texts_a_theme: int = TYPICAL_TEXTS
    optional: bool = False  # a report does without themes if there are no texts

    def __post_init__(self) -> None:
        if not isinstance(self.count, int | np.integer) or not 1 <= self.count <= MOST_THEMES:
            raise InputError(f"--count is a number of themes, from 1 to {MOST_THEMES}.")

    @classmethod
    def of(cls, own: OwnThemes | None, **settings: Any) -> Self:
        return cls(own=None if own is None else own_themes(own), **settings)

    def open(
        self, table: Table, reader: Reader, grouping: Grouping, workers: Workers
    ) -> Theming | None:
        if self.optional and self.own is None and "text" not in reader.columns:
            return None
        require_texts(reader)
        themes = self.own or self._found(table, reader, grouping.by, workers)
        return Theming(themes, self.texts_a_theme)

    def _found(self, table: Table, reader: Reader, by: Sequence[str], workers: Workers) -> Themes:
        from sentiquant.analysis.themes.finding import (
            find_themes,  # its libraries are slow to import
        )
        from sentiquant.analysis.themes.vectors import choose_vectors

        vectors = choose_vectors(self.encoder, cached=self.cache)
        job = partial(_sample, reader, by, vectors.most_texts)
        tasks = workers.run(job, table, reader.needed_columns(by), others=False)
        sample = _total((done.result for done in tasks), vectors.most_texts)
        texts = sample["text"].map(without_addresses).astype("str")
        return find_themes(texts, sample.drop(columns="text"), vectors, self.count)


def themes_for_a_report(
    report: str | Path | None,
    title: str | None,
    own: OwnThemes | None,
    encoder: str | None,
    examples: int,
    *,
    cache: bool,
) -> ThemeChoice | None:
    if report:
        texts = min(examples, TYPICAL_TEXTS)
        return ThemeChoice.of(own, encoder=encoder, cache=cache, texts_a_theme=texts, optional=True)
    if title or own or encoder:
        raise InputError("--title, --themes and --encoder are for a report. Add --report FILE.")
    return None


def own_themes(own: OwnThemes) -> Themes:
    if isinstance(own, Mapping):
        return Themes(own, "The themes are your own.")
    return read_themes(Path(own))


def require_texts(reader: Reader) -> None:
    if "text" not in reader.columns:
        raise InputError("Name the column with the texts, with --text, to look for themes in.")


def _sample(
    reader: Reader, by: Sequence[str], size: int, number: int, tables: Iterable[pd.DataFrame]
) -> pd.DataFrame:
    """Texts, with their aspects and groups, indexed by their hashes."""

    def hashed(table: pd.DataFrame) -> pd.DataFrame:
        chunk = reader.read(table)
        keys = enumerate(reader.group_keys(chunk, by).values())
        rows = chunk.rows[["text", "aspect"]].assign(**{f"key_{n}": k.array for n, k in keys})
        rows = rows.iloc[chunk.answered]
        rows = rows.assign(text=rows["text"].str[:_CHARACTERS_READ].str.strip())
        rows = rows[rows["text"] != ""]
        return rows.set_axis(pd.util.hash_array(rows["text"].to_numpy(object), categorize=False))

    return _total(map(hashed, tables), size)


def _total(parts: Iterable[pd.DataFrame], size: int) -> pd.DataFrame:
    lowest = None
    for part in parts:
        lowest = lowest_hashes(lowest, part, size)
    return lowest
