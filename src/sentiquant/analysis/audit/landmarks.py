"""Where a file's rows have moved to since a sheet was drawn, as the sheet's own rows show."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

_VOTERS = 50  # each is compared with every copy of its text
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Landmarks:
    """The positions of drawn rows that can be told from all others, in their old order."""

    then: np.ndarray
    now: np.ndarray

    @classmethod
    def find(cls, drawn: pd.DataFrame, candidates: pd.DataFrame) -> Self:
        """Pair drawn rows with candidates. Both have `text_mark`, `cells_mark` and `position`."""
        marks = ["text_mark", "cells_mark", "position"]
        then = drawn[marks].rename(columns={"position": "then"})
        now = candidates[marks].rename(columns={"position": "now"})
        pairs = pd.concat(
            [_alone(then, now, by) for by in (["text_mark", "cells_mark"], ["text_mark"])]
        )
        has_copies = ~then["then"].isin(pairs["then"]) & then["text_mark"].isin(now["text_mark"])
        if has_copies.any():
            pairs = pd.concat([pairs, _moved_together(then, now)])
        pairs = pairs.drop_duplicates("then").drop_duplicates("now").sort_values("then")
        return cls(pairs["then"].to_numpy(int), pairs["now"].to_numpy(int))

    def __len__(self) -> int:
        return len(self.then)

    def in_order(self) -> Self | None:
        """The landmarks without the few that have changed places, or None in a re-sorted file."""
        kept = _longest_rising(self.now)
        if not kept or len(kept) < _NEARLY_ALL * len(self):
            return None
        return type(self)(self.then[kept], self.now[kept])

    def moved(self, positions: np.ndarray) -> np.ndarray:
        """Where rows would be now, if they moved as far as the landmarks around them."""
        return positions + np.interp(positions, self.then, self.now - self.then).round().astype(int)

    def moved_span(self, span: range, file_rows: int) -> range:
        """Beyond the outermost landmarks, rows are taken to be deleted as often as between them."""
        ends = np.array([span.start, span.stop])
        moved = self.moved(ends)
        deleted = np.diff(self.then - self.now).clip(0).sum() / max(np.ptp(self.then), 1)
        beyond = ends - ends.clip(self.then[0], self.then[-1])
        has_rows_past_it = (moved > 0) & (moved < file_rows)
        moved -= (deleted * beyond * has_rows_past_it).round().astype(int)
        return range(*moved.clip(0, file_rows))

    @property
    def inserted(self) -> int:
        """How many rows have come between the landmarks."""
        return int(np.diff(self.now - self.then).clip(0).sum())


def _alone(then: pd.DataFrame, now: pd.DataFrame, marks: list[str]) -> pd.DataFrame:
    """The pairs that share these marks with no other row."""
    pairs = then.drop_duplicates(marks, keep=False).merge(
        now.drop_duplicates(marks, keep=False), on=marks
    )
    return pairs[["then", "now"]]


def _moved_together(then: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """For texts with copies: the pairs that fit the shift which most rows agree on."""
    places = now.groupby("text_mark").indices
    voters = then[then["text_mark"].isin(places)]
    copies = voters["text_mark"].map(now["text_mark"].value_counts())
    votes = pd.Series(dtype=float)
    for voter in voters.loc[copies.astype(int).nsmallest(_VOTERS).index].itertuples():
        same_text = now.iloc[places[voter.text_mark]]
        strength = 1 + (same_text["cells_mark"] == voter.cells_mark)
        votes = votes.add(strength.set_axis(same_text["now"] - voter.then), fill_value=0)
    shift = min(votes.index[votes == votes.max()], key=abs)
    shifted = then.assign(now=then["then"] + int(shift))
    return shifted.merge(now, on=["text_mark", "now"])[["then", "now"]]


def _longest_rising(values: np.ndarray) -> list[int]:
    """The indices of a longest increasing subsequence, by patience sorting."""
    ends: list[int] = []  # for each length, the index of the lowest value to end such a run
    before: dict[int, int | None] = {}
    for index, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        before[index] = ends[length - 1] if length else None
        ends[length : length + 1] = [index]
    run = ends[-1:]
    while run and (previous := before[run[-1]]) is not None:
        run.append(previous)
    return run[::-1]
