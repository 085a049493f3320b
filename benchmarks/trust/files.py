"""Files to quantify, made of rows that the model never saw. The column `by` holds their groups."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

MakeFile = Callable[[pd.DataFrame, Generator], pd.DataFrame]

LARGE = "large"
_FEWEST_ROWS = 10


def by(*columns: str) -> MakeFile:
    """Without the groups of a few rows, whose wide intervals are easy to get right."""

    def make(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        rows = rows.dropna(subset=list(columns))
        groups = rows[list(columns)].astype(str).agg(" ".join, axis=1)
        return rows.assign(by=groups)[groups.map(groups.value_counts()) >= _FEWEST_ROWS]

    return make


def whole(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return rows.assign(by="all")


def seen_groups(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return by("group")(rows[rows["seen"]], rng)


def new_groups(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return by("group")(rows[~rows["seen"]], rng)


def mixed(
    rows: pd.DataFrame, labels: list, share: float, size: int, rng: Generator
) -> pd.DataFrame:
    """Rows of which these labels have about this share."""
    among = rows["label"].isin(labels).to_numpy()
    chances = np.where(among, share / among.sum(), (1 - share) / (~among).sum())
    return rows.iloc[rng.choice(len(rows), size, p=chances)]


def swinging(labels: list, shares: tuple[float, ...], *, within_groups: bool) -> MakeFile:
    """Periods of 300 rows, in which these labels have each of these shares in turn."""

    def make(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        groups = rows.groupby("group") if within_groups else [("all", rows)]
        return pd.concat(
            mixed(own, labels, share, 300, rng).assign(by=f"{group} {share}")
            for group, own in groups
            for share in shares
        )

    return make


def large_among_small(strangers: Callable[[], pd.DataFrame] | None = None) -> MakeFile:
    """1,000 rows that are 70% positive, perhaps of another corpus, and 40 ordinary groups of 20."""

    def make(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        large = mixed(strangers() if strangers else rows, ["positive"], 0.7, 1000, rng)
        small = rows.sample(800, random_state=rng)
        names = [f"small {number % 40}" for number in range(len(small))]
        return pd.concat([large.assign(by=LARGE), small.assign(by=names)])

    return make


def with_rare(label: str, share: float, size: int) -> MakeFile:
    def make(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        return mixed(rows, [label], share, size, rng).assign(by="all")

    return make


def with_copies(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """A third of the file is one text, in the group that it came from."""
    rows = rows.sample(2000, random_state=rng)
    return by("group")(pd.concat([rows, rows.iloc[[0] * 1000]], ignore_index=True), rng)


def sampled(size: int) -> MakeFile:
    def make(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        return by("group")(rows.sample(size, random_state=rng), rng)

    return make
