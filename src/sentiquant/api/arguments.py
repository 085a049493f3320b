"""From what a program passes, to what the package works with."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.analysis.scan.periods import BadDates
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.views import Combined
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.dates import Period
from sentiquant.files.source import InMemory
from sentiquant.inference.estimate import LEVEL, WIDTH
from sentiquant.scales import Label

Sheets: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame]
# As `--where` spells them, or each column's wanted value or values.
Conditions: TypeAlias = str | Sequence[str] | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Those that `Model.quantify`, `compare` and `themes` share."""

    date: str | None = None
    every: Period | None = None
    date_format: str | None = None
    bad_dates: BadDates = "stop"
    text: str | None = None
    aspect: str | None = None
    aspects: Iterable[str] | None = None
    non_answers: Iterable[str] | None = None
    where: Conditions | None = None
    measure: str | None = None
    combine: str | Combined = ()
    level: float = LEVEL
    audit: Sheets | None = None
    audit_column: str | None = None
    width: float = WIDTH
    sample: int | None = None
    seed: int = 0


def pair_of(pair: Sequence[object]) -> list[str]:
    """Spelled as a frame's cells are, so that the group 5 is found as 5.0 too."""
    return (
        [pair] if isinstance(pair, str) else as_text(pd.Series(list(pair), dtype=object)).tolist()
    )


def reader_of(
    scorer: Scorer | None,
    text: str | None,
    aspect: str | None,
    aspects: Iterable[str] | None,
    non_answers: Iterable[str] | None,
    where: Conditions | None,
) -> Reader:
    names, conditions = list_of(aspects), conditions_of(where)
    reader = Reader.of(scorer, text, aspect, names, list_of(non_answers), conditions)
    if reader.names and (warning := reader.names.warning()):
        warnings.warn(warning, stacklevel=3)
    return reader


def conditions_of(where: Conditions | None) -> list[str] | None:
    if not isinstance(where, Mapping):
        return list_of(where)
    conditions = []
    for column, wanted in where.items():
        values = pd.Series(list(wanted) if pd.api.types.is_list_like(wanted) else [wanted])
        if values.empty:
            raise InputError(f"`where` lists no value for {column!r}.")
        conditions += [f"{column}={value}" for value in as_text(values)]
    return conditions


def sheets_of(sheets: Sheets | None) -> list[Sheet]:
    if sheets is None:
        return []
    if not isinstance(sheets, list | tuple):
        return [Sheet(_checked(sheets), "the audit")]
    return [Sheet(_checked(each), f"sheet {number}") for number, each in enumerate(sheets, 1)]


def codes_of(missing: Label | Sequence[Label]) -> Sequence[Label]:
    return [missing] if isinstance(missing, Label) else missing


def table_of(frame: pd.DataFrame) -> InMemory:
    return InMemory(_checked(frame))


def list_of(names: str | Iterable[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else list(names)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    return frame
