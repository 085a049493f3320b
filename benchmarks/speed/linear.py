"""A linear model from raw text to label, against scikit-learn and VADER."""

from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

from benchmarks import tweets, vader
from benchmarks.speed.ngrams import analyse
from benchmarks.speed.timing import in_turns
from sentiquant.files.cells import MAX_CELL_CHARS
from sentiquant.models.base import TextModel
from sentiquant.models.families import FAMILIES

SCALE = tweets.SCALES["BD"]
SETTINGS = {"C": 1.0, "n_features": 20_000, "class_weight": "balanced"}
FIXED = {"remove_stop_words": True, "remove_negations": True, "markers": False}
AWKWARD = ["so good " * 12_500, "a" * MAX_CELL_CHARS, "😀👍🏽" * 10_000, ":-" * 50_000]


def ours(settings: dict) -> TextModel:
    return FAMILIES["svm"].build(settings | FIXED, SCALE, range(1), None)


def peer(settings: dict) -> Pipeline:
    weights = settings["class_weight"]
    return make_pipeline(
        TfidfVectorizer(analyzer=analyse),
        SelectKBest(chi2, k=settings["n_features"]),
        Normalizer(),
        LinearSVC(C=settings["C"], class_weight=weights, dual=True, random_state=0),
    )


def measure(scratch: Path) -> dict:
    train, test = tweets.read(scratch, "BD"), tweets.read(scratch, "CE", ("test",))[["text"]]
    model = ours(SETTINGS).fit(train, train["y"].to_numpy())
    pipeline = peer(SETTINGS).fit(train["text"], train["y"])
    awkward = pd.concat([test, pd.DataFrame({"text": AWKWARD})])

    def label(rows: pd.DataFrame = test):
        return SCALE.decode(model.seed_scores(rows)[0])

    differing = int((label() != pipeline.predict(test["text"])).sum())
    found = {
        "linear": in_turns(label, lambda: pipeline.predict(test["text"]), 5)
        | {"predictions_that_differ": differing},
        "lexicon": in_turns(label, lambda: vader.compound(test), 5),
        "awkward": in_turns(lambda: label(awkward), label, 5),
    }
    return {name: figures | {"rows": len(test)} for name, figures in found.items()}
