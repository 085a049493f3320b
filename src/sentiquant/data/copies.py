"""Which texts are copies of each other, such as retweets, and so are one piece of evidence."""

import numpy as np
import pandas as pd

_SHORT = 30  # characters; many people write so little alike without copying
# A handle, a hashtag or a link marks a post. Chinese, Japanese and Korean say more in less.
_NO_STOCK_ANSWER = "[@#]|https?:|[\u3040-\u9fff\uac00-\ud7af].{14}"
_ADDED_BY_COPYING = r"^(rt @\w+:?\s*)+|\s*https?://\S+"


def copy_keys(texts: pd.Series) -> np.ndarray:
    """The same number for all copies of a text, and 0 for a stock answer such as "Good"."""
    is_stock = (texts.str.len() < _SHORT).to_numpy(copy=True)
    is_stock[is_stock] = ~texts[is_stock].str.contains(_NO_STOCK_ANSWER)
    written = texts[~is_stock].str.lower().str.strip()
    bare = written.str.replace(_ADDED_BY_COPYING, "", regex=True)
    keys = np.zeros(len(texts), dtype=np.uint64)
    keys[~is_stock] = keys_of(bare.where(bare != "", written))
    return keys


def question_keys(rows: pd.DataFrame) -> np.ndarray:
    """The same for copies that also have one aspect, and so need one label between them."""
    keys = copy_keys(rows["text"])
    return np.where(keys != 0, paired(keys, keys_of(rows["aspect"].str.lower().str.strip())), 0)


def keys_of(texts: pd.Series) -> np.ndarray:
    return pd.util.hash_array(texts.to_numpy(object), categorize=False)


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A key for each pair of keys."""
    return first ^ pd.util.hash_array(second)
