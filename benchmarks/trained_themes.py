"""`python -m benchmarks.trained_themes`: the theme models that `init` trains by default."""

import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.answers import coded
from benchmarks.publishing import BENCHMARKS, fill, plain, table
from sentiquant.data.themes import theme_tasks
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.predictor import Predictor
from sentiquant.storage import write_json
from tests.workspaces import run_stages, without_starting_dvc

LABELLED, JUDGED = (200, 1000), 800
HEADER = {
    "f1": "Mentions, F1",
    "share_error": "Error in a share",
    "accuracy": "Sentiment, accuracy",
    "commonest": "Always the commonest",
    "mixed": "In mixed texts",
}
_FEWEST_MIXED = 100  # pairs


def main() -> None:
    figures = {}
    for name, load in coded.CORPORA.items():
        corpus = load()
        rows = corpus.rows.sample(frac=1, random_state=1)
        for count in LABELLED:
            labelled, judged = rows[:count], rows[-JUDGED:]
            judged = judged[~judged["text"].isin(labelled["text"])]
            figures[f"{name}, {count:,}"] = measure(*train(labelled), judged, corpus)
    write_json(plain(figures), BENCHMARKS / "trained-themes.json")
    lines = [[name, *map(found.get, HEADER)] for name, found in figures.items()]
    fill("docs/how-to/train.md", "themes", table(["Labelled texts", *HEADER.values()], lines))


def train(rows: pd.DataFrame) -> list[Predictor]:
    """The best model of mentions, and that of sentiment."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "coded")
        with without_starting_dvc():
            sentiquant.init(root, rows, text="text", label="label", scale=coded.WORDS)
        with chdir(root):
            run_stages(root, last="select")
        predictors = []
        for task in theme_tasks("coded").values():
            folder = root / "outputs" / task / "selection"
            predictors.append(Predictor.load(folder / task / load_boards(folder)[0].best))
        return predictors


def measure(
    mentions: Predictor, sentiment: Predictor, rows: pd.DataFrame, corpus: coded.Corpus
) -> dict[str, float]:
    cells = rows[corpus.columns].to_numpy()
    texts, themes = np.meshgrid(rows["text"], list(corpus.frame), indexing="ij")
    pairs = pd.DataFrame({"text": texts.ravel(), "aspect": themes.ravel()})
    mentioned, answers = cells != "", mentions.answer(pairs)
    found = answers.labels.reshape(cells.shape) == 1
    shares = answers.probabilities[:, -1].reshape(cells.shape).mean(axis=0)

    gold = cells[mentioned]
    right = sentiment.scale.display(sentiment.answer(pairs[mentioned.ravel()]).labels) == gold
    has_both = (cells == "positive").any(axis=1) & (cells == "negative").any(axis=1)
    mixed = has_both[np.nonzero(mentioned)[0]]
    return {
        "f1": float(2 * (found & mentioned).sum() / (found.sum() + mentioned.sum())),
        "share_error": float(np.abs(shares - mentioned.mean(axis=0)).mean()),
        "accuracy": float(right.mean()),
        "commonest": float(pd.Series(gold).value_counts(normalize=True).max()),
    } | ({"mixed": float(right[mixed].mean())} if mixed.sum() >= _FEWEST_MIXED else {})


if __name__ == "__main__":
    main()
