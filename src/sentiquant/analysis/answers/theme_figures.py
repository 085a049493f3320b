"""Each theme's share, measure and pull, within each group or over all rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.bases.counted import TRUE_LABELS
from sentiquant.analysis.scan.grouping import beside_keys
from sentiquant.analysis.scan.theme_totals import TEXT, THEME, TYPICAL_TEXTS, most_typical
from sentiquant.analysis.scan.views import View
from sentiquant.analysis.themes.matching import OTHER
from sentiquant.console import first_few
from sentiquant.inference.estimate import Estimate, z_score

_NAMES_SHOWN = 10


@dataclass(frozen=True)
class ThemeFigures:
    """A line for each group's theme, the most harmful first and `other` last."""

    view: View
    keys: pd.DataFrame
    lines: pd.DataFrame  # the columns of `table`, with the measure as `value` and `texts` as lists
    clearly_worse: np.ndarray  # than its group as a whole, beyond chance and model error
    notes: list[str]  # what the intervals rest on

    @classmethod
    def of(cls, result: Result, columns: Sequence[str]) -> Self:
        view, by = result.views.measure, [*columns, THEME]
        groups = result.by_theme.groups.merged(by, sort=True)
        finding = result.find(groups)
        estimate = view.of_estimate(finding.estimate)
        rows, values = groups.counts.rows, view.values(estimate.shares)

        group = np.cumsum(~groups.keys[list(columns)].assign(one=1).duplicated().to_numpy()) - 1
        shares = rows / np.bincount(group, rows)[group]
        pulls = shares * (values - np.bincount(group, shares * values)[group])
        typical = most_typical(result.by_theme.texts, by, TYPICAL_TEXTS)
        texts = groups.keys.join(typical.groupby(by)[TEXT].agg(list).astype(object), on=by)[TEXT]
        lines = pd.DataFrame(
            {
                "theme": pd.array(np.take(result.themes.names, groups.keys[THEME]), "str"),
                "share": shares,
                "value": values,
                "low": view.values(estimate.low),
                "high": view.values(estimate.high),
                "pull": pulls,
                "rows": rows.round().astype(int),
                "basis": pd.array(finding.bases, "str"),
                "texts": [own if isinstance(own, list) else [] for own in texts],
            }
        )
        harm = pulls if view.higher_is_better else -pulls
        order = np.lexsort((-shares, harm.round(9), lines["theme"] == OTHER, group))
        beyond_chance = np.abs(pulls / shares) > _margins(view, estimate)
        clearly_worse = (harm < 0) & beyond_chance
        keys = groups.keys[list(columns)]
        return cls(view, keys.iloc[order], lines.iloc[order], clearly_worse[order], finding.notes)

    def table(self) -> pd.DataFrame:
        lines = self.lines.rename(columns={"value": self.view.name}).reset_index(drop=True)
        lines["texts"] = lines["texts"].map(" | ".join).astype("str")
        return beside_keys(self.keys, dict(lines.items()))


def _margins(view: View, estimate: Estimate) -> np.ndarray:
    """With each line's rows taken as a sample, and allowing for the number of lines."""
    as_samples = estimate.widened(estimate.sampling_variance)
    value, low, high = map(view.values, (as_samples.shares, as_samples.low, as_samples.high))
    toward_better = high - value if view.higher_is_better else value - low
    stricter = z_score(estimate.level, comparisons=len(value)) / z_score(estimate.level)
    return stricter * toward_better


def rows_without_text(result: Result) -> int:
    """Ratings with no review, which are in the overall figures but have no theme."""
    if result.basis != TRUE_LABELS:
        return 0
    return round(result.breakdown().rows.sum() - result.by_theme.groups.counts.rows.sum())


def about_themes(result: Result) -> list[str]:
    themes, groups = result.themes, result.by_theme.groups
    notes = [themes.origin]
    seen = set(groups.keys[THEME])
    if unused := [name for number, name in enumerate(themes.phrases) if number not in seen]:
        notes.append(
            f"No text has these themes: {first_few(unused, _NAMES_SHOWN)}. A phrase is looked for "
            "as a whole, so put commas between single words."
        )
    if without_text := rows_without_text(result):
        notes.append(
            f"The themes leave out the {without_text:,} rows that have a label and no text."
        )
    if (groups.counts.scored < groups.counts.rows).any():
        notes.append("The themes' shares are those of the sample that was scored.")
    return notes
