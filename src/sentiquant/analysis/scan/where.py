"""`--where`: the part of a table that is looked at."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.option import as_list
from sentiquant.console import listed
from sentiquant.data.rows import one_spelling_each
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column

# What a format may add to a whole number or a day.
_PADDING = r"^(-?\d+)[.,]00?$|^(\d{4}-\d\d-\d\d)[ t]00:00:00$"
_DECIMAL_COMMA = r"^(-?\d+),(\d\d?)$"


class Condition(NamedTuple):
    column: str
    value: str
    wanted: bool = True

    def __str__(self) -> str:
        return f"{self.column}{'=' if self.wanted else '!='}{self.value}"

    @classmethod
    def parse(cls, written: str) -> Self:
        column, sign, value = written.partition("=")
        name = column.removesuffix("!").strip()
        if not (sign and name) or name.endswith(("<", ">")):
            raise InputError(f"--where is COLUMN=VALUE or COLUMN!=VALUE, not {written!r}.")
        return cls(name, value.strip(), wanted=not column.endswith("!"))

    def has_the_value(self, table: pd.DataFrame) -> np.ndarray:
        (value,) = spellings(pd.Series([self.value]))
        return (spellings(table[find_column(table.columns, self.column)]) == value).to_numpy()


@dataclass(frozen=True)
class Where:
    """Keeps a row that has one of each column's wanted values, and no unwanted one."""

    conditions: tuple[Condition, ...] = ()

    @classmethod
    def of(cls, written: Iterable[str] | Mapping[str, Any] | None) -> Self:
        """Read conditions as `--where` spells them, or each column's wanted values."""
        if isinstance(written, Mapping):
            written = _as_conditions(written)
        return cls(tuple(dict.fromkeys(map(Condition.parse, written or ()))))

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __str__(self) -> str:
        return listed([str(condition) for condition in self.conditions])

    @property
    def columns(self) -> list[str]:
        return [condition.column for condition in self.conditions]

    def keeps(self, table: pd.DataFrame) -> np.ndarray:
        kept = np.ones(len(table), dtype=bool)
        choices = defaultdict(list)
        for condition in self.conditions:
            found = condition.has_the_value(table)
            if condition.wanted:
                choices[find_column(table.columns, condition.column)].append(found)
            else:
                kept &= ~found
        for found_each in choices.values():
            kept &= np.any(found_each, axis=0)
        return kept


def spellings(cells: pd.Series) -> pd.Series:
    """One spelling for all cells that hold the same value, however it was saved."""
    spelt = one_spelling_each(as_text(cells)).astype("str")
    unpadded = spelt.str.replace(_PADDING, r"\1\2", regex=True)
    return unpadded.str.replace(_DECIMAL_COMMA, r"\1.\2", regex=True)


def _as_conditions(wanted: Mapping[str, Any]) -> list[str]:
    conditions = []
    for column, values in wanted.items():
        if not (values := as_list(values)):
            raise InputError(f"`where` lists no value for {column!r}.")
        conditions += [f"{column}={value}" for value in as_text(pd.Series(values))]
    return conditions
