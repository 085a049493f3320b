"""What a chunk of rows adds to the shares. It is small, and any worker can make it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Basis
from sentiquant.analysis.periods import Period, Periods, Spellings
from sentiquant.analysis.reader import BLANK, NO_NAME, Answered, Reader
from sentiquant.errors import InputError
from sentiquant.scales import OrderedScale


@dataclass(frozen=True)
class Grouping:
    by: Sequence[str] = ()
    date: str | None = None
    every: Period | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        if bool(self.date) != bool(self.every) or self.every not in (None, "day", "week", "month"):
            raise InputError("--date COLUMN and --every day, week or month go together.")

    @property
    def periods(self) -> Periods | None:
        if not (self.date and self.every):
            return None
        return Periods(self.date, self.every, self.date_format)

    def columns(self, reader: Reader) -> list[str]:
        """The columns that a table must have."""
        date = [self.date] if self.date else []
        return [*reader.columns.values(), *reader.group_columns(self.by), *date]


@dataclass(frozen=True)
class Tally:
    groups: list[str]  # the names of the group columns
    sums: pd.DataFrame  # rows, blank texts and the basis's tallies, by group values and period
    spellings: Spellings
    statuses: Counter[str]
    examples: pd.DataFrame


@dataclass(frozen=True)
class Tallier:
    reader: Reader
    grouping: Grouping
    basis: Basis
    examples: int  # for each label

    def __call__(self, number: int, table: pd.DataFrame) -> Tally:
        result = self.reader.answer(table)
        named = self.reader.group_keys(result, self.grouping.by)
        if periods := self.grouping.periods:
            days, spellings = periods.keys(result.table)
        else:
            days, spellings = pd.Series("", index=result.table.index, dtype="str"), {}

        status, votes = result.rows["status"].to_numpy(), self.basis.tally(result, number)
        sums = np.zeros((len(status), votes.shape[1] + 2))
        sums[result.answered, 0], sums[:, 1], sums[result.answered, 2:] = 1, status == BLANK, votes
        index = pd.MultiIndex.from_arrays([*named.values(), days], names=range(len(named) + 1))
        counted = (status != NO_NAME) & ~(bool(self.reader.names) & (status == BLANK))
        summed = sum_by_index(pd.DataFrame(sums, index)[counted])
        examples = self.clearest(self._rated(result)) if self.examples else pd.DataFrame()
        return Tally(list(named), summed, spellings, result.statuses, examples)

    def clearest(self, rated: pd.DataFrame) -> pd.DataFrame:
        ranked = rated.sort_values("clarity", ascending=False, kind="stable")
        return ranked.drop_duplicates("text").groupby("rank").head(self.examples)

    def _rated(self, result: Answered) -> pd.DataFrame:
        scale, outputs = self.reader.predictor.scale, result.outputs
        if isinstance(scale, OrderedScale):
            rank = outputs.labels
            value = clarity = outputs.probabilities[np.arange(len(rank)), rank]
        else:
            value, centred = outputs.labels, scale.targets(outputs.labels)
            rank, clarity = (centred > 0).astype(int), np.abs(centred)
        return result.rows.iloc[result.answered].assign(rank=rank, clarity=clarity, value=value)


def sum_by_index(sums: pd.DataFrame) -> pd.DataFrame:
    summed = sums.groupby(level=list(range(sums.index.nlevels)), sort=False).sum()
    return summed.set_axis(pd.MultiIndex.from_frame(summed.index.to_frame()))
