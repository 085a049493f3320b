"""How a sheet's labels are shared out among the groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.data.non_answers import NON_ANSWERS
from sentiquant.spelling import one_spelling

BETWEEN_KEYS = "\x1f"  # it comes before each of a group's values
_FEWEST_ROWS = 10  # with fewer, no number of labels makes a group's figures worth reading
_NO_NAMES = {"", "unknown", "missing", "unspecified", "not specified", "not stated", "(none)"}
_NO_NAMES |= set(map(one_spelling, NON_ANSWERS))
_UNNAMED, _TINY = "unnamed", "tiny"  # no group is so called, as it lacks `BETWEEN_KEYS`
_MOST_FOR_UNNAMED = 0.5  # of a named group's labels


@dataclass(frozen=True)
class Strata:
    """A group's rows wait in a `queue`, which gets `pace` turns in each round.

    All the rows of a `stratum` have the same chance, for their weight. The argument `groups` has
    each group's `rows` and `weight`.
    """

    of_groups: pd.DataFrame

    @classmethod
    def even(cls, groups: pd.DataFrame) -> Self:
        own = groups.index.to_series()
        return cls._of(groups.assign(queue=own, stratum=own, pace=1.0, is_paced=False))

    @classmethod
    def in_proportion(cls, groups: pd.DataFrame) -> Self:
        own = groups.index.to_series()
        return cls._of(groups.assign(queue=own, stratum="", pace=groups["weight"], is_paced=True))

    @classmethod
    def by_need(cls, groups: pd.DataFrame) -> Self:
        """Evenly, but for groups that matter only as a part of the whole: the unnamed and the tiny.

        Their rows get the chance that those of the largest other group have.
        """
        own = groups.index.to_series()
        is_unnamed = own.map(lambda key: not _NO_NAMES.isdisjoint(key.split(BETWEEN_KEYS)[1:]))
        queue = own.mask(groups["rows"] < _FEWEST_ROWS, _TINY).mask(is_unnamed, _UNNAMED)
        is_minor = queue != own
        if is_minor.all():
            return cls.even(groups)
        pace = groups["weight"].groupby(queue).transform("sum") / groups["weight"][~is_minor].max()
        pace = np.select([is_unnamed, is_minor], [pace.clip(upper=_MOST_FOR_UNNAMED), pace], 1.0)
        return cls._of(groups.assign(queue=queue, stratum=queue, pace=pace, is_paced=is_minor))

    @classmethod
    def _of(cls, groups: pd.DataFrame) -> Self:
        strata = groups.groupby("stratum")
        among = strata["rows"].transform("sum")
        sized = groups.assign(
            queue_weight=groups.groupby("queue")["weight"].transform("sum"),
            among=among,
            mean_weight=strata["weight"].transform("sum") / among,
        )
        return cls(sized.drop(columns=["rows", "weight"]))

    @property
    def minor_groups(self) -> pd.Index:
        return self.of_groups.index[self.of_groups["queue"].isin([_UNNAMED, _TINY])]
