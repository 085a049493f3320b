"""Columns named `theme: NAME`. A cell has the label toward that theme, or is empty."""

import re
from collections.abc import Iterable, Sequence

from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

_THEME_COLUMN = re.compile(r"\s*theme\s*[:：]\s*(\S.*?)\s*", re.IGNORECASE | re.DOTALL)


def theme_column(name: str) -> str:
    return f"theme: {name}"


def theme_columns(columns: Iterable[object]) -> dict[str, str]:
    """Those of some columns that hold a theme, by the theme's name."""
    found = (_THEME_COLUMN.fullmatch(str(column)) for column in columns)
    return {each[1]: each.string for each in found if each}


def columns_like(names: Sequence[str], columns: Iterable[object], table_name: str) -> list[str]:
    """The columns that `--theme-column` names. In a name, `*` stands for any letters."""
    spellings, found = {str(column): one_spelling(str(column)) for column in columns}, []
    for name in names:
        pattern = re.compile(".*".join(map(re.escape, one_spelling(name).split("*"))))
        if not (own := [column for column in spellings if pattern.fullmatch(spellings[column])]):
            raise InputError(f"--theme-column: {table_name} has no column like {name!r}.")
        found += own
    return list(dict.fromkeys(found))
