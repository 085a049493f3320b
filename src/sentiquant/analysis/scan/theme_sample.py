"""A random sample of a table's distinct texts, in which themes are found."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.passes import Collector, RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.sampling import lowest_hashes
from sentiquant.analysis.themes.matching import MOST_THEMES, Themes
from sentiquant.analysis.themes.vectors import Vectors, choose_vectors
from sentiquant.errors import InputError
from sentiquant.text.masking import without_addresses

_CHARACTERS_READ = 2000  # of each text


@dataclass(frozen=True)
class ThemeFinder(Collector[pd.DataFrame]):
    """Collects texts with their aspects and groups, indexed by their hashes."""

    vectors: Vectors
    count: int  # the most themes to find

    @classmethod
    def of(cls, request: Request) -> Self:
        if not isinstance(request.count, Integral) or not 1 <= request.count <= MOST_THEMES:
            raise InputError(f"--count is a number of themes, from 1 to {MOST_THEMES}.")
        return cls(choose_vectors(request.encoder, cached=not request.no_cache), request.count)

    def collect(self, chunk: RawChunk) -> pd.DataFrame:
        kept = chunk.kept
        keys = enumerate(chunk.reader.group_keys(kept, chunk.grouping.by).values())
        rows = kept.rows.filter(["text", "aspect", "cell"])
        rows = rows.assign(**{f"key_{n}": key.array for n, key in keys}).iloc[kept.answered]
        rows = rows.assign(text=rows["text"].str[:_CHARACTERS_READ].str.strip())
        rows = rows[rows["text"] != ""]
        hashes = pd.util.hash_array(rows["text"].to_numpy(object), categorize=False)
        return lowest_hashes(rows.set_axis(hashes), self.vectors.most_texts)

    def add(self, earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
        return lowest_hashes(pd.concat([earlier, later]), self.vectors.most_texts)

    def find(self, sample: pd.DataFrame, reader: Reader) -> Themes:
        from sentiquant.analysis.themes.finding import find_themes  # scikit-learn is slow to import

        column = reader.answers
        if column and not (column.is_true or reader.is_audited):  # refusals are known only now
            sample = sample[~np.isnan(column.answers(sample["cell"]))]
        texts = sample["text"].map(without_addresses).astype("str")
        names = sample.drop(columns=["text", "cell"], errors="ignore")
        return find_themes(texts, names, self.vectors, self.count)
