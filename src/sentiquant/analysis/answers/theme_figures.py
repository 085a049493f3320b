"""Each theme's share, measure and pull, within each group or over all rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.analysis.scan.grouping import beside_keys
from sentiquant.analysis.scan.theme_totals import (
    TEXT,
    THEME,
    TYPICAL_TEXTS,
    ThemeTotals,
    most_typical,
)
from sentiquant.analysis.scan.views import View
from sentiquant.analysis.themes.matching import OTHER
from sentiquant.console import first_few

_NAMES_SHOWN = 10


@dataclass(frozen=True)
class ThemeFigures:
    """A line for each group's theme, the most harmful first and `other` last."""

    view: View
    keys: pd.DataFrame
    lines: pd.DataFrame  # the columns of `table`, with the measure as `value` and `texts` as lists
    clearly_worse: np.ndarray  # than its group as a whole, beyond chance and model error
    notes: Sequence[str]  # what the intervals rest on

    @classmethod
    def of(cls, result: Result, by_theme: ThemeTotals, columns: Sequence[str]) -> Self:
        view, by = result.views.measure, [*columns, THEME]
        totals = by_theme.totals.merged(by, sort=True)
        found = result.estimate(totals)
        estimate = result.in_view(view, found, result.evidence(view, totals))
        weights, values = totals.sizes.weight, view.values(estimate.shares)

        group = np.cumsum(~totals.keys[list(columns)].assign(one=1).duplicated().to_numpy()) - 1
        shares = weights / np.bincount(group, weights)[group]
        pulls = shares * (values - np.bincount(group, shares * values)[group])
        typical = most_typical(by_theme.texts, by, TYPICAL_TEXTS)
        texts = totals.keys.join(typical.groupby(by)[TEXT].agg(list).astype(object), on=by)[TEXT]
        lines = pd.DataFrame(
            {
                "theme": pd.array(np.take(by_theme.themes.names, totals.keys[THEME]), "str"),
                "share": shares,
                "value": values,
                "low": view.values(estimate.low),
                "high": view.values(estimate.high),
                "pull": pulls,
                "rows": totals.sizes.rows.round().astype(int),
                "basis": pd.array(found.bases, "str"),
                "texts": [own if isinstance(own, list) else [] for own in texts],
            }
        )
        harm = pulls if view.higher_is_better else -pulls
        order = np.lexsort((-shares, harm.round(9), lines["theme"] == OTHER, group))
        together, of_the_group = estimate.holding_together(len(totals)), values - pulls / shares
        if view.higher_is_better:
            clearly_worse = view.values(together.high) < of_the_group
        else:
            clearly_worse = view.values(together.low) > of_the_group
        keys = totals.keys[list(columns)]
        return cls(view, keys.iloc[order], lines.iloc[order], clearly_worse[order], found.notes)

    def table(self) -> pd.DataFrame:
        lines = self.lines.rename(columns={"value": self.view.name}).reset_index(drop=True)
        lines["texts"] = lines["texts"].map(" | ".join).astype("str")
        return beside_keys(self.keys, dict(lines.items()))


def rows_without_text(result: Result) -> int:
    """Ratings with no review, which are in the overall figures but have no theme."""
    if result.basis.name != TRUE_LABELS or not result.by_theme:
        return 0
    return round(result.breakdown().rows.sum() - result.by_theme.totals.sizes.rows.sum())


def about_themes(result: Result, by_theme: ThemeTotals) -> list[str]:
    themes, totals = by_theme.themes, by_theme.totals
    notes = [themes.origin]
    seen = set(totals.keys[THEME])
    if unused := [name for number, name in enumerate(themes.phrases) if number not in seen]:
        notes.append(
            f"No text has these themes: {first_few(unused, _NAMES_SHOWN)}. A phrase is looked for "
            "as a whole, so put commas between single words."
        )
    if without_text := rows_without_text(result):
        notes.append(
            f"The themes leave out the {without_text:,} rows that have a label and no text."
        )
    if (totals.sizes.count < totals.sizes.rows).any():
        notes.append("The themes' shares are those of the sample that was scored.")
    return notes
