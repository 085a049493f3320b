"""For each corpus, the texts that teach a student, and other rows that judge it."""

from typing import NamedTuple

import pandas as pd

from benchmarks import corpora
from benchmarks.publishing import ROOT
from benchmarks.trust import sources, stars

TEACHER, TAUGHT = "off-the-shelf", 3000
_WORDS = ["negative", "neutral", "positive"]
_JUDGED_SENTENCES = 1000
TITLES = {
    "airlines": "Airline tweets",
    "reviews": "PRDECT-ID",
    "headlines": "SEntFiN",
    "tweets": "SemEval tweets",
    "movies": "Movie sentences",
}
SCALES = {
    "airlines": _WORDS,
    "reviews": [1, 2, 3, 4, 5],
    "headlines": _WORDS,
    "tweets": [-2, -1, 0, 1, 2],
    "movies": ["negative", "positive"],
}


class Corpus(NamedTuple):
    teaching: pd.DataFrame  # `text` and the people's `label`
    judged: pd.DataFrame  # the same with `group`; none of its texts teaches


def corpus(name: str) -> Corpus:
    if name == "movies":
        rows = _movies().sample(TAUGHT + _JUDGED_SENTENCES, random_state=0, ignore_index=True)
        return Corpus(rows[:TAUGHT], rows[TAUGHT:].assign(group="all").reset_index(drop=True))
    rows, judged = getattr(sources, name)(), stars.corpora()[name]
    others = rows[~rows["text"].isin(judged["text"])].drop_duplicates("text")
    teaching = others.sample(frac=1, random_state=1)[:TAUGHT]
    return Corpus(teaching[["text", "label"]], judged[["text", "label", "group"]])


def _movies() -> pd.DataFrame:
    rows = []
    for label, suffix in (("negative", "neg"), ("positive", "pos")):
        path = corpora.fetch(f"rt-polarity.{suffix}", ROOT / ".cache")
        lines = path.read_bytes().decode("cp1252").split("\n")
        rows += [{"text": line.strip(), "label": label} for line in lines if line.strip()]
    return pd.DataFrame(rows).drop_duplicates("text")
