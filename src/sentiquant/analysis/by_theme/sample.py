"""A random sample of a table's distinct texts, from which the matcher learns their words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.sampling import lowest_hashes
from sentiquant.analysis.scorers.llm.scorer import LlmScorer
from sentiquant.analysis.themes.encoder import choose_encoder
from sentiquant.analysis.themes.frame import OTHER, Themes
from sentiquant.analysis.themes.matching import Matcher
from sentiquant.analysis.themes.parts import Parts
from sentiquant.analysis.themes.subjects import is_english
from sentiquant.analysis.themes.vectors import WordVectors
from sentiquant.analysis.themes.words import Words
from sentiquant.spelling import one_spelling
from sentiquant.text.masking import without_addresses

_CHARACTERS_READ = 2000  # of each text
_MOST_TEXTS, _MOST_CHARACTERS = 20_000, 2_000_000


@dataclass(frozen=True)
class TextSample(Collector[pd.DataFrame]):
    """Collects texts with their aspects and groups, indexed by their hashes."""

    def collect(self, chunk: RawChunk) -> pd.DataFrame:
        kept = chunk.kept
        keys = enumerate(chunk.reader.group_keys(kept, chunk.grouping.by).values())
        rows = kept.rows.filter(["text", "aspect", "cell"])
        rows = rows.assign(**{f"key_{n}": key.array for n, key in keys}).iloc[kept.answered]
        rows = rows.assign(text=rows["text"].str[:_CHARACTERS_READ].str.strip())
        rows = rows[rows["text"] != ""]
        hashes = pd.util.hash_array(rows["text"].to_numpy(object), categorize=False)
        return _lowest(rows.set_axis(hashes))

    def add(self, earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
        return _lowest(pd.concat([earlier, later]))


def _lowest(rows: pd.DataFrame) -> pd.DataFrame:
    rows = lowest_hashes(rows, _MOST_TEXTS)
    return rows[rows["text"].str.len().cumsum() <= _MOST_CHARACTERS]


def make_matcher(
    sample: pd.DataFrame,
    themes: Themes | None,
    request: Request,
    reader: Reader,
    llm: LlmScorer | None,
) -> tuple[Matcher, str]:
    """A matcher of these themes, or else of those that it finds; and how it matches, in words."""
    column = reader.answers
    if column and not (column.is_true or reader.is_audited):  # refusals are known only now
        sample = sample[~np.isnan(column.answers(sample["cell"]))]
    parts = Parts.of(sample["text"].map(without_addresses))
    words = Words.of(parts.texts)
    encoder, why_none = choose_encoder(
        request.encoder, is_english=is_english(words), cached=not request.no_cache
    )
    vectors = WordVectors.fit(words, encoder)
    if themes is None:
        from sentiquant.analysis.themes.finding import find_themes  # scikit-learn is slow to import

        names = sample.drop(columns=["text", "cell"], errors="ignore")
        found = find_themes(parts, words, names, vectors, encoder, request.count)
        origin = f"Themes were found in {len(sample):,} different texts."
        if llm and found:
            found = _renamed(found, llm.names_for(found))
            origin += f" {llm.description.name} was asked to name them."
        themes = Themes(found, origin if found else "The texts are too few to find themes in.")

    how = f"They are matched by their phrases alone{why_none}."
    if encoder:
        how = f"They are matched by their phrases, and by meaning, as {encoder.name} has it."
    return Matcher.of(themes, words, vectors, encoder), how


def _renamed(found: dict[str, list[str]], proposed: list[str]) -> dict[str, list[str]]:
    """A theme keeps its own name if the proposed one is empty or taken."""
    renamed, taken = {}, {"", OTHER, *map(one_spelling, found)}
    for (own, phrases), name in zip(found.items(), proposed, strict=True):
        renamed[own if one_spelling(name) in taken else name] = phrases
        taken.add(one_spelling(name))
    return renamed
