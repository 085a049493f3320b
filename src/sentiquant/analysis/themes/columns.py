"""Columns named `theme: NAME`. A cell has the label toward that theme, or is empty."""

import re
from collections.abc import Iterable

_THEME_COLUMN = re.compile(r"\s*theme\s*[:：]\s*(\S.*?)\s*", re.IGNORECASE | re.DOTALL)


def theme_column(name: str) -> str:
    return f"theme: {name}"


def theme_columns(columns: Iterable[object]) -> dict[str, str]:
    """Those of some columns that hold a theme, by the theme's name."""
    found = (_THEME_COLUMN.fullmatch(str(column)) for column in columns)
    return {each[1]: each.string for each in found if each}
