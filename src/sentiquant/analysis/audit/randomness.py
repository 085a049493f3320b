"""Whether a user's own sample is plainly not random, and what it can speak for if it isn't."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy

from sentiquant.analysis.audit.labels import Population
from sentiquant.analysis.scan.where import Condition, Where, spellings
from sentiquant.spelling import one_spelling

_CHANCE = 1e-4  # that one test doubts a random sample
_LARGE_GAP = 0.15  # between a part's share of the labels, and its share of the rows
_MOST_VALUES = 200  # a column with more holds no groups
_ADVICE = "Draw a sheet with `sentiquant audit`."


@dataclass(frozen=True)
class ValueCounts:
    """Tables of `rows` and `labels`, with a line for each value."""

    groups: pd.DataFrame
    columns: dict[str, pd.DataFrame]
    group_columns: Sequence[str]

    @classmethod
    def of(
        cls, table: pd.DataFrame, groups: pd.Series, chosen: np.ndarray, by: Sequence[str]
    ) -> Self:
        def count(values: pd.Series) -> pd.DataFrame:
            return pd.DataFrame({"rows": 1, "labels": chosen}).groupby(values.array).sum()

        columns = {}
        for name, cells in table.items():
            head = cells.iloc[: 10 * _MOST_VALUES]  # a column of texts is ruled out quickly
            if spellings(head).nunique() <= _MOST_VALUES:
                columns[str(name)] = count(spellings(cells))
        return cls(count(groups), columns, by)

    def __add__(self, later: Self) -> Self:
        columns = {
            name: counts.add(later.columns[name], fill_value=0)
            for name, counts in self.columns.items()
            if name in later.columns and len(counts) <= _MOST_VALUES
        }
        return type(self)(self.groups.add(later.groups, fill_value=0), columns, self.group_columns)


class Judgement(NamedTuple):
    population: Population  # the rows that the sample speaks for
    weights: np.ndarray
    doubt: str | None = None


def judge_randomness(
    rows: pd.DataFrame, values: ValueCounts, written: int, answered: int
) -> Judgement:
    """`rows` are the labelled ones, each with its `rank` among the answered and its `stratum`."""
    labels, ranks = len(rows), rows["rank"].to_numpy()
    everywhere = Population([range(written)])

    def even(rows_spoken_for: float) -> np.ndarray:
        return np.full(labels, rows_spoken_for / labels)

    if labels == answered:
        return Judgement(everywhere, even(answered))
    rest = f"So they speak for those alone, and the others count as not audited. {_ADVICE}"
    grouped_by = set(map(one_spelling, values.group_columns))
    for name, counts in values.columns.items():
        labelled = counts[counts["labels"] > 0]
        # A column that only marks the sample, as with the labeller's name, is no group.
        is_group = one_spelling(name) in grouped_by or (labelled["rows"] > labelled["labels"]).any()
        if len(labelled) == 1 and is_group and _is_lopsided(counts):
            part = Where((Condition(name, labelled.index[0]),))
            population = Population([range(written)], part)
            return Judgement(population, even(labelled["rows"].item()), f"all have {part}. {rest}")

    stretch = ranks[-1] - ranks[0] + 1
    covered = stretch / answered
    if labels * covered ** (labels - 1) < _CHANCE and 1 - covered > _LARGE_GAP:
        span = range(rows["position"].min(), rows["position"].max() + 1)
        among = f"texts {ranks[0] + 1:,} to {ranks[-1] + 1:,} of {answered:,}"
        return Judgement(Population([span]), even(stretch), f"all are among {among}. {rest}")

    if _is_lopsided(values.groups):
        weights = rows["stratum"].map(values.groups["rows"] / values.groups["labels"])
        doubt = (
            "some groups have far more than their share of them. Each group's labels stand for "
            "that group, which is right only if they were chosen at random within it."
        )
        return Judgement(everywhere, weights.to_numpy(), doubt)
    return Judgement(everywhere, even(answered), _other_doubt(ranks, values, answered))


def _other_doubt(ranks: np.ndarray, values: ValueCounts, answered: int) -> str | None:
    wrong = f"The shares may be wrong, and their intervals too narrow. {_ADVICE}"
    for name, counts in values.columns.items():
        marks_the_sample = counts["labels"][counts["rows"] == counts["labels"]].sum() == len(ranks)
        if not marks_the_sample and _is_lopsided(counts.drop(index="", errors="ignore")):
            return f"some values of {name!r} have far more than their share of them. {wrong}"
    spread = scipy.stats.kstest((ranks + 0.5) / answered, "uniform")
    if spread.pvalue < _CHANCE and spread.statistic > _LARGE_GAP:
        return f"they are bunched in some parts of the file. {wrong}"
    return None


def _is_lopsided(counts: pd.DataFrame) -> bool:
    """Whether some values have far more than their share of labels, beyond chance (Bonferroni)."""
    labels = counts["labels"].sum()
    if not labels:
        return False
    expected = counts["rows"] / counts["rows"].sum()
    gap = (counts["labels"] / labels - expected).clip(lower=0).sum()
    by_chance = scipy.stats.binom(int(labels), expected)
    tails = np.minimum(by_chance.cdf(counts["labels"]), by_chance.sf(counts["labels"] - 1))
    return bool(gap > _LARGE_GAP and tails.min() < _CHANCE / len(counts))
