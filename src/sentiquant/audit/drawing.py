"""A seeded random sample of a file's rows, for a person to label."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import Reader, free_name
from sentiquant.audit.sheet import ID, LABEL, Census, row_marks, write_ids
from sentiquant.data.keys import text_keys
from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling


class SheetDrawer:
    """Feed it tables with `add`, then ask for the `sheet`.

    Every row draws a lot. The sheet has each group's lowest lot, then each group's second, and so
    on: filled in from the top it stays a fair sample, and a larger sheet begins with a smaller one.
    """

    def __init__(
        self, reader: Reader, by: Sequence[str], per_group: int | None, total: int | None, seed: int
    ) -> None:
        if (per_group is None) == (total is None) or (per_group or total or 0) < 1 or seed < 0:
            raise InputError("Give --per-group N or --total N, from 1 up, and no negative seed.")
        self.reader, self.by, self.per_group, self.total = reader, by, per_group, total
        self._rng, self._census = np.random.default_rng(seed), Census()
        self._sizes, self._trained_on = Counter[str](), 0
        self._lots, self._rows = pd.DataFrame(), pd.DataFrame()  # both indexed by position

    def add(self, table: pd.DataFrame) -> None:
        read = self.reader.read(table)
        rows, keys = read.rows.iloc[read.answered], self.reader.group_keys(read, self.by)
        group = np.full(len(rows), "", dtype=object)
        for key in keys.values():
            group += "\x1f" + fold_case(key).to_numpy(object)[read.answered]
        lots = self._census.add(rows["text"]).assign(group=group, lot=self._rng.random(len(rows)))
        lots.index = pd.Index(lots["position"].to_numpy())
        fresh = ~self.reader.predictor.has_trained_on(text_keys(rows))
        self._trained_on += int((~fresh).sum())
        self._sizes.update(group[fresh])

        ranked = pd.concat([self._lots, lots[fresh]]).sort_values("lot")
        ranked["turn"] = ranked.groupby("group").cumcount()
        ranked = ranked[ranked["turn"] < (self.per_group or np.inf)]
        self._lots = ranked.sort_values(["turn", "lot"]).iloc[: self.total].drop(columns="turn")
        # As objects, so that joining chunks can't turn an id such as 7 into 7.0.
        cells = read.table.iloc[read.answered].set_axis(lots.index).astype(object)
        self._rows = pd.concat([self._rows, cells]).loc[self._lots.index]

    def sheet(self) -> pd.DataFrame:
        if self._lots.empty:
            raise InputError(
                f"No row can be audited: {self._census.rows:,} have a text, and the model trained "
                f"on {self._trained_on:,} of them. Use a file of new texts."
            )
        groups = self._lots["group"]
        marks = row_marks(self._rows, self._lots).assign(
            drawn=groups.map(groups.value_counts()).to_numpy(),
            among=groups.map(self._sizes).to_numpy(),
        )
        rows = self._rows.reset_index(drop=True).infer_objects()
        if {"prediction", "status"} <= set(rows):  # `predict` wrote it, and the guess would sway
            rows = rows.drop(columns=rows.filter(regex="^(prediction|explanation|p_.+)$").columns)
        ours = [name for name in rows if one_spelling(str(name)) in (ID, LABEL)]
        rows = rows.rename(columns={name: free_name(f"{name} (file)", rows) for name in ours})
        rows.insert(0, ID, write_ids(self._census, marks))
        return rows.assign(**{LABEL: None})

    def summary(self) -> str:
        groups = self._lots["group"].nunique()
        drawn = f"Drew {len(self._lots):,} of {self._census.rows:,} rows"
        drawn += f", from {groups:,} of {len(self._sizes):,} groups" * (len(self._sizes) > 1)
        return drawn + f"; skipped {self._trained_on:,} that the model trained on" * (
            self._trained_on > 0
        )
