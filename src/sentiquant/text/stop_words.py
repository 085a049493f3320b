"""The English words that `remove_stop_words` drops."""

# These are on scikit-learn's list, but a text can mean the opposite without them.
_NEGATING = {
    *("no", "not", "nor", "neither", "never", "none", "nobody", "noone", "nothing", "nowhere"),
    *("cannot", "cant", "couldnt", "hasnt", "without", "except", "against", "un"),
    *("but", "yet", "however", "although", "though", "nevertheless", "almost"),
}
_GIVING_DIRECTION = {
    *("up", "down", "above", "below", "over", "under", "top", "bottom", "behind", "beyond"),
    *("back", "off", "out", "more", "less", "most", "least", "few", "many", "much", "than"),
    *("too", "very", "enough", "only", "well", "full", "empty"),
}


def stop_words(*, with_negations: bool) -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    kept = set() if with_negations else _NEGATING | _GIVING_DIRECTION
    return sorted(ENGLISH_STOP_WORDS - kept)
