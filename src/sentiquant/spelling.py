"""When two labels, groups or column names are the same."""

import unicodedata


def one_spelling(text: str) -> str:
    """Blind to letter case, spacing, full-width forms and how an accent is encoded."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
