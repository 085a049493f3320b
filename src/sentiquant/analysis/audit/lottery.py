"""Every row draws a lot, and a sheet takes the rows in an order that follows from their lots.

Filled in from the top it stays a fair sample, and a larger sheet begins with a smaller one.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.errors import InputError

_SPARE_LOTS = 20  # times the sheet's rows; a group's turn hardly ever comes to a higher lot
# With a plain seed, the lots would line up with a user's own split or shuffle of the same rows.
_SALT = int.from_bytes(b"sentiquant audit")


@dataclass(frozen=True)
class Lottery:
    per_group: int | None
    total: int | None
    seed: int
    focus: str

    @classmethod
    def of(cls, request: Request) -> Self:
        sizes = [size for size in (request.per_group, request.total) if size is not None]
        if len(sizes) != 1 or sizes[0] < 1:
            raise InputError("Give --per-group N or --total N, from 1 up.")
        if request.focus == "overall" and request.per_group:
            raise InputError(
                "--focus overall spreads a --total. Give that in place of --per-group."
            )
        return cls(request.per_group, request.total, request.sheet_seed, request.focus)

    @property
    def stream(self) -> list[int]:
        """What seeds the lots. Sheets are one draw only if they share it."""
        return [int(self.seed), _SALT]

    def contenders(self, lots: pd.DataFrame) -> pd.DataFrame:
        """The rows, each with a `lot` and a `group`, that may still win once more have drawn."""
        if self.focus == "overall" and self.total:
            return lots.nsmallest(_SPARE_LOTS * self.total, "lot")
        ranked = _with_turns(lots)
        if self.per_group:
            ranked = ranked[ranked["turn"] < self.per_group]
        return ranked.sort_values(["turn", "lot"]).iloc[: self.total].drop(columns="turn")

    def winners(self, contenders: pd.DataFrame, sizes: Counter[str]) -> pd.DataFrame:
        """The sheet's rows, each with its `stratum`, that stratum's `drawn` rows and its size."""
        groups, among = contenders["group"], contenders["group"].map(sizes)
        if self.focus == "overall":  # every row had the same chance, so they stand for all alike
            contenders = _in_proportion(contenders, among).iloc[: self.total]
            groups, among = pd.Series("", contenders.index), sizes.total()
        drawn = groups.map(groups.value_counts())
        return contenders.assign(drawn=drawn, among=among, stratum=pd.factorize(groups)[0])


def _with_turns(lots: pd.DataFrame) -> pd.DataFrame:
    ranked = lots.sort_values("lot")
    return ranked.assign(turn=ranked.groupby("group").cumcount())


def _in_proportion(lots: pd.DataFrame, group_rows: pd.Series) -> pd.DataFrame:
    """A group's turns come at even steps from a random start, as in systematic sampling."""
    ranked = _with_turns(lots)
    lowest = ranked.groupby("group")["lot"].transform("min")
    start = -np.expm1(group_rows * np.log1p(-lowest))  # uniform, as the lowest of so many lots
    due = (start + ranked["turn"]) / group_rows
    return ranked.loc[due.sort_values().index]
