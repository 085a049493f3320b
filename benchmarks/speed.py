"""`make speed`: a study against plain scikit-learn, and the LSTM's cell against torch's."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

from benchmarks import corpora
from benchmarks.publishing import BENCHMARKS, fill, machine, table
from sentiquant.config.schema import Range
from sentiquant.crossval import CrossValidation, Watcher
from sentiquant.data.rows import assign_folds, units
from sentiquant.data.semeval import read_tweets
from sentiquant.metrics.base import HIGHER
from sentiquant.metrics.rows import score_rows
from sentiquant.models.network import BiLSTM
from sentiquant.models.registry import FAMILIES
from sentiquant.scales import OrderedScale
from sentiquant.storage import write_json
from sentiquant.text.tokens import normalise, tokenise
from sentiquant.tuning.study import Search, distribution

SCALE, TRIALS, FOLDS = OrderedScale(["negative", "positive"]), 30, 5
START = {"C": 1.0, "n_features": 20_000, "class_weight": "balanced"}
SPACES = {
    "C": distribution(Range(low=0.01, high=3, log=True), float),
    "n_features": distribution(Range(low=5000, high=100_000, log=True), int),
    "class_weight": distribution(["balanced", None], str),
}


def analyse(text: str) -> list[str]:
    """The same n-grams as ours, the usual way: a Python function for scikit-learn to call."""
    text = normalise(text)
    words = [word for word in tokenise(text) if word not in ENGLISH_STOP_WORDS]
    grams = [" ".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1)]
    return grams + [f"chars:{text[i : i + 4]}" for i in range(len(text) - 3)]


def study(scratch: Path) -> dict:
    files = [
        corpora.fetch(f"twitter-2016{part}-BD.tsv", scratch) for part in ("train", "dev", "devtest")
    ]
    rows = pd.concat([read_tweets(path, SCALE) for path in files], ignore_index=True)
    rows["fold"] = assign_folds(units(rows, "group"), FOLDS)

    started, crossval = time.perf_counter(), CrossValidation(rows)

    def objective(settings: dict, watch: Watcher) -> dict[str, float]:
        fixed = {"remove_stop_words": True, "markers": False}
        model = FAMILIES["svm"].build(settings | fixed, SCALE, range(1), None)
        y, predicted = rows["y"].to_numpy(), SCALE.decode(crossval.run(model).scores)
        # As `cross_val_score` does it: the mean over folds, and not one score of all rows.
        folds = [rows.index[rows["fold"] == fold] for fold in range(FOLDS)]
        recalls = [score_rows(SCALE, y[fold], predicted[fold])["macro_recall"] for fold in folds]
        return {"macro_recall": float(np.mean(recalls))}

    search = Search(objective, START, SPACES, "macro_recall", HIGHER, seed=0)
    trials = list(search.run(f"sqlite:///{scratch}/studies.db", "speed", TRIALS))
    ours, started, differences = time.perf_counter() - started, time.perf_counter(), []
    for trial in trials:
        settings = trial["settings"]
        svm = LinearSVC(
            C=settings["C"], class_weight=settings["class_weight"], dual=True, random_state=0
        )
        steps = [
            TfidfVectorizer(analyzer=analyse),
            SelectKBest(chi2, k=settings["n_features"]),
            Normalizer(),
            svm,
        ]
        peer = Pipeline([(type(step).__name__, step) for step in steps])
        folds = PredefinedSplit(rows["fold"])
        scores = cross_val_score(peer, rows["text"], rows["y"], cv=folds, scoring="recall_macro")
        differences.append(abs(scores.mean() - trial["scores"]["macro_recall"]))
        print(f"peer trial {len(differences)}/{TRIALS}: scores differ by {differences[-1]:.1e}")
    peer_seconds = time.perf_counter() - started
    return _ratio(ours, peer_seconds) | {"largest_score_difference": max(differences)}


def cell(activation: str, recurrent_dropout: float) -> dict:
    """Forwards and backwards through the poster's first layer: 32 rows of 21 words, 21 units."""
    inputs, lengths = torch.randn(21, 32, 300), torch.full((32,), 21)
    ours, peer = (
        BiLSTM(300, 21, activation, recurrent_dropout),
        torch.nn.LSTM(300, 21, bidirectional=True),
    )
    steps = [
        lambda: ours(inputs, lengths).sum().backward(),
        lambda: peer(inputs)[0].sum().backward(),
    ]
    # Taken in turns, so that whatever else the machine does slows both alike.
    return _ratio(*np.median([[_seconds(step) for step in steps] for _ in range(300)], axis=0))


def _seconds(work: Callable[[], None]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _ratio(ours: float, peer: float) -> dict:
    return {
        "ratio": round(peer / ours, 2),
        "seconds": round(ours, 5),
        "peer_seconds": round(peer, 5),
    }


def main() -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        found = {"study": study(Path(scratch))}
    found |= {"lstm_tanh": cell("tanh", 0), "lstm_softsign_dropout": cell("softsign", 0.2)}
    write_json(found, BENCHMARKS / "speed.json")
    rows = [
        [f"`{name}`", f"{f['seconds']:.3g} s", f"{f['peer_seconds']:.3g} s", f"{f['ratio']:.2f}"]
        for name, f in found.items()
    ]
    difference = found["study"]["largest_score_difference"]
    note = f"The largest difference between a trial's two scores was {difference:.1g}."
    header = ["Name", "sentiquant", "Peer", "Times the peer's speed"]
    fill(
        "docs/performance.md",
        "speed",
        f"{table(header, rows)}\n\nOne thread, on {machine()}. {note}",
    )


if __name__ == "__main__":
    main()
