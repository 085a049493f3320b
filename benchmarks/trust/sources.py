"""The corpora as tables of `text`, `label` and `group`, some with `aspect` or `day` too."""

import csv
from functools import cache

import pandas as pd

from benchmarks import corpora
from benchmarks.publishing import ROOT

_FOLDER = ROOT / ".cache"


@cache
def airlines() -> pd.DataFrame:
    tweets = pd.read_csv(corpora.fetch("airline-tweets.csv", _FOLDER), dtype=str)
    names = {"text": "text", "airline_sentiment": "label", "airline": "group"}
    days = tweets["tweet_created"].str.extract(r"^(2015-02-\d\d)", expand=False)
    return tweets[list(names)].rename(columns=names).assign(day=days)


def airline_reasons() -> pd.Series:
    """Of the negative tweets, with the index of `airlines`."""
    return pd.read_csv(corpora.fetch("airline-tweets.csv", _FOLDER), dtype=str)["negativereason"]


@cache
def reviews() -> pd.DataFrame:
    table = pd.read_csv(corpora.fetch("PRDECT-ID.csv", _FOLDER))
    names = {"Customer Review": "text", "Customer Rating": "label", "Category": "group"}
    return table[list(names)].rename(columns=names)


@cache
def headlines() -> pd.DataFrame:
    rows = corpora.read_sentfin(corpora.fetch("SEntFiN.csv", _FOLDER))
    return rows.assign(group=rows["aspect"].str.lower())


@cache
def tweets() -> pd.DataFrame:
    """Task C's training tweets. Its test tweets have no part in this benchmark."""
    parts = [
        pd.read_csv(
            corpora.fetch(f"twitter-2016{part}-CE.tsv", _FOLDER),
            sep="\t",
            names=["group", "label", "text"],
            usecols=[1, 2, 3],
            quoting=csv.QUOTE_NONE,
        )
        for part in ("train", "dev", "devtest")
    ]
    return pd.concat(parts, ignore_index=True)
