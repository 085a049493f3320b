"""The columns of a labelled table, for `evaluate` and `promote`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.header import find_column


@dataclass(frozen=True)
class LabelledColumns:
    """Columns by role. Those that are not needed may be missing from the table."""

    needed: dict[str, str]
    optional: dict[str, str]

    @classmethod
    def of(cls, usual: Mapping[str, str], *, uses_aspect: bool, **named: str | None) -> Self:
        """The usual columns, unless others are named."""
        given = {role: name for role, name in named.items() if name}
        needed = {"text", "label", *given}
        if uses_aspect:
            needed.add("aspect")
        known = {"text": "text", "aspect": "aspect", **usual, **given}
        return cls(
            needed={role: name for role, name in known.items() if role in needed},
            optional={role: name for role, name in known.items() if role not in needed},
        )

    def pick(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = dict(self.needed)
        for role, name in self.optional.items():
            with suppress(InputError):
                columns[role] = find_column(table.columns, name)
        return pick_columns(table, columns)
