"""The words and pairs of words in a sample that could tell a theme."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.analysis.themes.subjects import could_be_subjects
from sentiquant.analysis.themes.words import UNSPACED_RUN, Words, stem
from sentiquant.text.tokens import normalise

_FEWEST_TEXTS, _FEWEST_SHARE, _MOST_SHARE = 3, 0.0015, 0.6
_COMMON_HANDLE = 0.01  # of the texts
_SHORTEST_PART = 3  # letters that count as a part of a name


@dataclass(frozen=True, eq=False)
class Phrases:
    spellings: list[str]  # the commonest of each
    stems: list[frozenset[str]]
    present: sparse.csr_array  # (texts, phrases)
    names: list[str]  # the words that are names of groups, handles or links

    @classmethod
    def of(cls, words: Words, names: pd.DataFrame) -> Self:
        """`names` are those of each text's groups and aspect, which must not become themes."""
        whole_names = set(map(_squeezed, pd.unique(names.to_numpy().ravel())))
        name_stems = _name_stems(words, names, whole_names)
        is_a_name = np.array(
            [
                own in name_stems or spelling.startswith(("@", "<"))
                for spelling, own in zip(words.spellings, words.stems, strict=True)
            ],
            dtype=bool,
        )
        uses = _uses(words, could_be_subjects(words) & ~is_a_name)

        texts_with = uses.groupby("stems")["row"].transform("nunique")
        fewest = max(_FEWEST_TEXTS, _FEWEST_SHARE * len(words.texts))
        uses = uses[texts_with.between(fewest, _MOST_SHARE * len(words.texts))]
        commonest_first = (
            uses.groupby(["stems", "spelling"]).size().sort_values(ascending=False, kind="stable")
        )
        usual = commonest_first.reset_index().drop_duplicates("stems")
        usual = usual[~usual["spelling"].map(_squeezed).isin(whole_names)]

        uses = uses.assign(phrase=pd.Index(usual["stems"]).get_indexer(uses["stems"]))
        uses = uses[uses["phrase"] >= 0].drop_duplicates(["row", "phrase"])
        cells = (uses["row"].to_numpy(np.int32), uses["phrase"].to_numpy(np.int32))
        return cls(
            spellings=[_as_written(spelling) for spelling in usual["spelling"]],
            stems=[frozenset(stems.split()) for stems in usual["stems"]],
            present=sparse.csr_array((np.ones(len(uses)), cells), (len(words.texts), len(usual))),
            names=list(compress(words.spellings, is_a_name)),
        )

    def without(self, dropped: np.ndarray) -> Self:
        kept = np.flatnonzero(~dropped)
        return replace(
            self,
            spellings=[self.spellings[each] for each in kept],
            stems=[self.stems[each] for each in kept],
            present=self.present[:, kept],
        )

    @property
    def counts(self) -> np.ndarray:
        """How many texts have each phrase."""
        return self.present.sum(axis=0)


def _uses(words: Words, usable: np.ndarray) -> pd.DataFrame:
    """A row for each usable word in the texts, and for each two in a row."""
    spellings, stems = (np.array(each, dtype=object) for each in (words.spellings, words.stems))
    every = pd.DataFrame(
        {"row": words.rows, "spelling": spellings[words.ids], "stems": stems[words.ids]}
    ).astype({"spelling": "str", "stems": "str"})
    single = every[usable[words.ids]]
    following = single.reindex(single.index + 1).set_axis(single.index)
    pairs = single.assign(
        spelling=single["spelling"] + " " + following["spelling"],
        stems=single["stems"] + " " + following["stems"],
    )
    is_a_pair = (following["row"] == single["row"]) & (following["stems"] != single["stems"])
    return pd.concat([single, pairs[is_a_pair]], ignore_index=True)


def _name_stems(words: Words, names: pd.DataFrame, whole_names: set[str]) -> set[str]:
    """Whole names, common @handles, and the parts of names that mostly their own groups use."""
    uses = pd.DataFrame({"row": words.rows, "word": words.ids}).drop_duplicates()
    texts_with = np.bincount(uses["word"], minlength=len(words.spellings))
    found = {spelling for spelling in words.spellings if spelling in whole_names}
    for spelling, count in zip(words.spellings, texts_with, strict=True):
        if spelling.startswith("@") and count >= max(
            _COMMON_HANDLE * len(words.texts), _FEWEST_TEXTS
        ):
            found.add(spelling[1:])

    for _, column in names.items():
        own_names = column.map(_squeezed).to_numpy()[uses["row"]]
        by_own_group: Counter[int] = Counter()
        for (name, word), count in Counter(zip(own_names, uses["word"], strict=True)).items():
            spelling = words.spellings[word]
            shorter, longer = sorted([spelling, name], key=len)
            if len(shorter) >= _SHORTEST_PART and shorter in longer:
                by_own_group[word] += count
        found |= {words.spellings[w] for w, own in by_own_group.items() if 2 * own > texts_with[w]}
    return set(map(stem, found))


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", normalise(name))


def _as_written(phrase: str) -> str:
    """A phrase as it is written, with no space in a script that has none."""
    joined = phrase.replace(" ", "")
    return joined if UNSPACED_RUN.fullmatch(joined) else phrase
