"""Which texts are copies of each other, such as retweets, and so are one piece of evidence."""

import numpy as np
import pandas as pd

_SHORT = 30  # characters; many people write so little alike without copying
# A handle, a hashtag or a link marks a post. Chinese, Japanese and Korean say more in less.
_NO_STOCK_ANSWER = "[@#]|https?:|[\u3040-\u9fff\uac00-\ud7af].{14}"
_ADDED_BY_COPYING = r"^(rt @\w+:?\s*)+|https?://\S+"
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # odd, so different numbers stay different


def copy_keys(texts: pd.Series) -> np.ndarray:
    """The same number for all copies of a text, and 0 for a stock answer such as "Good"."""
    is_stock = (texts.str.len() < _SHORT).to_numpy(copy=True)
    is_stock[is_stock] = ~texts[is_stock].str.contains(_NO_STOCK_ANSWER)
    written = texts[~is_stock].str.lower().str.strip()
    keys = np.zeros(len(texts), dtype=np.uint64)
    keys[~is_stock] = keys_of(_as_first_posted(written))
    return keys


def _as_first_posted(texts: pd.Series) -> pd.Series:
    """The texts without what copying adds or changes: a retweet's prefix, and links."""
    # Few have either, and plain searches for them are far faster than the pattern.
    may_have = texts.str.startswith("rt @") | texts.str.contains("://", regex=False)
    bare = texts[may_have].str.replace(_ADDED_BY_COPYING, "", regex=True).str.strip()
    cells = texts.to_numpy(object)
    cells[may_have] = np.where(bare == "", cells[may_have], bare)
    return pd.Series(cells, dtype=object)


def question_keys(rows: pd.DataFrame) -> np.ndarray:
    """The same for copies that also have one aspect, and so need one label between them."""
    keys = copy_keys(rows["text"])
    return np.where(keys != 0, paired(keys, keys_of(rows["aspect"].str.lower().str.strip())), 0)


def keys_of(texts: pd.Series) -> np.ndarray:
    return pd.util.hash_array(texts.to_numpy(object), categorize=False)


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A key for each pair of a key and a number."""
    return first ^ (second.astype(np.uint64) * _SCRAMBLER)
