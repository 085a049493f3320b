"""`--where`: the part of a table that is looked at."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.console import first_few, listed
from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.reading import find_column

# What a format may add to a whole number or a day.
_PADDING = r"^(-?\d+)[.,]00?$|^(\d{4}-\d\d-\d\d)[ t]00:00:00$"
_DECIMAL_COMMA = r"^(-?\d+),(\d\d?)$"
_VALUES_KEPT, _VALUES_SHOWN = 1000, 10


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
    """A row has one of each column's wanted values, and no unwanted one. By default, any row."""

    conditions: tuple[Condition, ...] = ()

    @classmethod
    def of(cls, written: Iterable[str] | None) -> Self:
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

    def check(self, tables: Iterable[pd.DataFrame], name: str) -> list[str]:
        """Notes on values that no row has, which may be mistyped. It stops once it has seen all."""
        unseen = {condition: Counter[str]() for condition in self.conditions}
        any_kept = False
        for table in tables:
            any_kept = any_kept or bool(self.keeps(table).any())
            unseen = {c: seen for c, seen in unseen.items() if not c.has_the_value(table).any()}
            if any_kept and not unseen:
                break
            for condition, seen in unseen.items():
                if len(seen) < _VALUES_KEPT:
                    seen.update(as_text(table[find_column(table.columns, condition.column)]))
        notes = [_never_seen(condition, seen.most_common()) for condition, seen in unseen.items()]
        if not any_kept:
            raise InputError(" ".join([f"{name}: no row has {self}. Change --where.", *notes]))
        return notes


def spellings(cells: pd.Series) -> pd.Series:
    """The same for cells that hold one value, however it was saved."""
    folded = fold_case(as_text(cells)).astype("str")
    unpadded = folded.str.replace(_PADDING, r"\1\2", regex=True)
    return unpadded.str.replace(_DECIMAL_COMMA, r"\1.\2", regex=True)


def _never_seen(condition: Condition, counted: Sequence[tuple[str, int]]) -> str:
    values = first_few([repr(value[:40]) for value, _ in counted], _VALUES_SHOWN)
    return f"No row's {condition.column} is {condition.value!r}. It holds {values or 'nothing'}."
