"""The n-grams of the scikit-learn peer.

A script that unpickles the peer imports this module, so it imports as little as it can.
"""

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sentiquant.text.tokens import normalise, tokenise


def analyse(text: str) -> list[str]:
    """The same n-grams as ours, the usual way: a Python function for scikit-learn to call."""
    text = normalise(text)
    words = [word for word in tokenise(text) if word not in ENGLISH_STOP_WORDS]
    grams = [" ".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1)]
    return grams + [f"chars:{text[i : i + 4]}" for i in range(len(text) - 3)]
