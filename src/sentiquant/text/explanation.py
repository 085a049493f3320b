"""The words and phrases behind a linear model's answers."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.text import tokens

_SHOWN = 5

NgramCounter = Callable[[pd.DataFrame], sparse.csr_array]


def telling_words(
    rows: pd.DataFrame,
    answers: np.ndarray,
    count: NgramCounter,
    names: np.ndarray,
    weights: np.ndarray,
) -> list[str]:
    """For each row, the words and phrases that add most to its answer.

    `weights` has a row for each possible answer, and a column for each n-gram in `names`.
    """
    weights = weights * np.array([not name.startswith("aspect:") for name in names])
    words = _words(rows, answers, count, weights)
    found = pd.concat([words, _phrases(count(rows).tocoo(), answers, names, weights)])
    found = found.drop_duplicates(["row", "name"]).query("weight > 0")
    strongest_first = found.sort_values("weight", ascending=False, kind="stable")
    shown = strongest_first.groupby("row").head(_SHOWN)
    joined = shown.groupby("row")["name"].agg(" | ".join)
    return joined.reindex(range(len(rows)), fill_value="").tolist()


def _words(
    rows: pd.DataFrame, answers: np.ndarray, count: NgramCounter, weights: np.ndarray
) -> pd.DataFrame:
    """Each word is weighed as a text of its own, so that its character n-grams count too."""
    words = tokens.split_texts(rows["text"]).tokens
    alone = pd.DataFrame({"text": [f" {word} " for word in words.names], "aspect": ""})
    word_weights = count(alone) @ weights.T
    return pd.DataFrame(
        {
            "row": words.rows,
            "name": np.array(words.names, dtype=object)[words.ids],
            "weight": word_weights[words.ids, answers[words.rows]],
        }
    )


def _phrases(
    counts: sparse.coo_array, answers: np.ndarray, names: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    is_phrase = np.array([" " in name and not name.startswith("chars:") for name in names])
    weight = weights[answers[counts.row], counts.col]
    ngrams = pd.DataFrame({"row": counts.row, "name": names[counts.col], "weight": weight})
    return ngrams[is_phrase[counts.col]]
