"""The words and phrases behind a linear model's answers."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentiquant.text import tokens

if TYPE_CHECKING:
    from sentiquant.text.ngram_features import NgramFeatures

_SHOWN = 5


def telling_words(
    features: "NgramFeatures", rows: pd.DataFrame, directions: np.ndarray, answers: np.ndarray
) -> list[str]:
    """Those that add most to each answer, which is the number of a row of `directions`."""
    pull = directions * features.idf_ if features.weighting == "tfidf" else directions
    from_text = np.array([not name.startswith("aspect:") for name in features.names_])
    pull = pull * from_text
    found = pd.concat(
        [_words(features, rows, pull, answers), _phrases(features, rows, pull, answers)]
    )
    found = found.drop_duplicates(["row", "name"]).query("pull > 0")
    strongest_first = found.sort_values("pull", ascending=False, kind="stable")
    shown = strongest_first.groupby("row").head(_SHOWN)
    joined = shown.groupby("row")["name"].agg(" | ".join)
    return joined.reindex(range(len(rows)), fill_value="").tolist()


def _words(
    features: "NgramFeatures", rows: pd.DataFrame, pull: np.ndarray, answers: np.ndarray
) -> pd.DataFrame:
    """A word's pull is that of a text of it alone, so it counts its character n-grams."""
    words = tokens.split_texts(rows["text"]).tokens
    alone = pd.DataFrame({"text": [f" {word} " for word in words.names], "aspect": ""})
    word_pull = features.count(alone) @ pull.T
    return pd.DataFrame(
        {
            "row": words.rows,
            "name": np.array(words.names, dtype=object)[words.ids],
            "pull": word_pull[words.ids, answers[words.rows]],
        }
    )


def _phrases(
    features: "NgramFeatures", rows: pd.DataFrame, pull: np.ndarray, answers: np.ndarray
) -> pd.DataFrame:
    counts = features.count(rows).tocoo()
    names = features.get_feature_names_out()
    is_phrase = np.array([" " in name and not name.startswith("chars:") for name in names])
    ngrams = pd.DataFrame(
        {
            "row": counts.row,
            "name": names[counts.col],
            "pull": pull[answers[counts.row], counts.col],
        }
    )
    return ngrams[is_phrase[counts.col]]
