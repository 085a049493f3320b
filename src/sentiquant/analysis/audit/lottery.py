"""Every row draws a lot, and a sheet takes the rows in an order that follows from their lots.

Filled in from the top it stays a fair sample, and a larger sheet begins with a smaller one. Lots
are exponential, and a heavier row's are lower. A text is as good as its copies' lowest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy

from sentiquant.analysis.audit.strata import Strata
from sentiquant.analysis.request import Request
from sentiquant.errors import InputError

_SPARE_LOTS = 20  # times the sheet's rows; a group's turn hardly ever comes to a higher lot
# With a plain seed, the lots would line up with a user's own split or shuffle of the same rows.
_SALT = int.from_bytes(b"sentiquant audit")


@dataclass(frozen=True)
class Lottery:
    """`lots` have each row's `lot`, its `group`, and its `question`, which its copies share."""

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
        """The rows that may still win once more have drawn."""
        ranked = _each_text_once(lots.sort_values("lot"), within=["group"])
        if self.focus == "overall" and self.total:
            return ranked.head(_SPARE_LOTS * self.total)
        # A group may lose texts to others that have them too.
        return ranked.groupby("group").head(self.total or _SPARE_LOTS * int(self.per_group or 0))

    def strata(self, groups: pd.DataFrame) -> Strata:
        if self.focus == "overall":
            return Strata.in_proportion(groups)
        return Strata.even(groups) if self.per_group else Strata.by_need(groups)

    def winners(self, contenders: pd.DataFrame, strata: Strata) -> pd.DataFrame:
        """The sheet's rows, in its order."""
        queue = strata.of_groups.loc[contenders["group"]].set_axis(contenders.index)
        # About when a row's turn would come, so that a text stays where it comes first.
        soon = contenders["lot"] * queue["queue_weight"] / queue["pace"]
        lots = _each_text_once(contenders.join(queue).loc[soon.sort_values().index], within=[])
        queues = lots.groupby("queue")
        turn = queues.cumcount()
        if self.per_group:
            lots, turn = lots[turn < self.per_group], turn[turn < self.per_group]
        # A queue that is paced by its size starts at random, as in systematic sampling.
        start = -np.expm1(-lots["queue_weight"] * queues["lot"].transform("min")[lots.index])
        due = (turn + start * lots["is_paced"]) / lots["pace"]
        return lots.assign(due=due).sort_values(["due", "lot"]).iloc[: self.total]


def rows_spoken_for(size: pd.Series, with_copies: pd.Series, among: int) -> pd.Series:
    """How many rows like its own each label of a stratum stands for, apart from its copies.

    A text's chance is 1 - exp(-rate · its size with its copies), at the rate for which the labels
    then speak for all `among` rows (Rosén, 1997).
    """

    def chances(rate: float) -> pd.Series:
        return -np.expm1(-rate * with_copies)

    def excess(rate: float) -> float:
        return (with_copies / chances(rate)).sum() - among

    undrawn = among - with_copies.sum()
    if undrawn < 0.5:  # as `among` is rounded
        return pd.Series(1.0, size.index)
    labels = len(size)
    rate = scipy.optimize.brentq(excess, labels / among / 2, 2 * labels / undrawn, xtol=1e-15)
    return 1 + with_copies / size * (1 / chances(rate) - 1)


def _each_text_once(lots: pd.DataFrame, within: list[str]) -> pd.DataFrame:
    return lots[(lots["question"] == 0) | ~lots.duplicated([*within, "question"])]
