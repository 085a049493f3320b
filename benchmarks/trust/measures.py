"""How often the intervals of `net`, `mean` and differences hold, in any situation."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

import sentiquant
from benchmarks.trust.figures import inside

COLUMNS = {
    "net_coverage": "`net`",
    "mean_coverage": "`mean`",
    "pair_coverage": "A pair's difference",
    "all_pairs_coverage": "All pairs at once",
}
LEVEL = 0.9


def judged_measures(
    model: sentiquant.Model,
    file: pd.DataFrame,
    by: Sequence[str],
    ranks: pd.Series,
    scale: Sequence[object] | None,
    **options: Any,
) -> dict[str, float]:
    """`ranks` are the true labels' of the rows that are judged; with no `scale`, their values."""
    values = {"mean": ranks}
    if scale:
        values = {"net": np.sign(ranks - (len(scale) - 1) / 2)}
    if scale and len(scale) > 3:  # with three labels, the mean is the net score plus 2
        values["mean"] = ranks.map(dict(enumerate(map(float, scale))))
    names = _names(file.loc[ranks.index], by)
    truths = {measure: own.groupby(names).mean() for measure, own in values.items()}

    found = {}
    with warnings.catch_warnings(action="ignore"):
        for measure, true in truths.items():
            table = model.quantify(file, by, measure=measure, census=True, **options)
            table = table.set_axis(_names(table, by)).loc[true.index]
            found[f"{measure}_coverage"] = inside(true, table["low"], table["high"]).mean()
        true = next(iter(truths.values()))  # of the measure that `compare` takes by default
        if len(true) > 1:
            found |= _judged_pairs(model.compare(file, by, census=True, **options), true)
    return found


def _judged_pairs(pairs: pd.DataFrame, true: pd.Series) -> dict[str, float]:
    """Without its allowance for their number, each interval is the one that `pair` gives."""
    narrowing = norm.isf((1 - LEVEL) / 2) / norm.isf((1 - LEVEL) / 2 / len(pairs))
    pairs = pairs[pairs["a"].isin(true.index) & pairs["b"].isin(true.index)]
    apart = pairs["a"].map(true) - pairs["b"].map(true)
    middle, margin = (pairs["high"] + pairs["low"]) / 2, (pairs["high"] - pairs["low"]) / 2
    return {
        "pair_coverage": inside(
            apart, middle - narrowing * margin, middle + narrowing * margin
        ).mean(),
        "all_pairs_coverage": float(inside(apart, pairs["low"], pairs["high"]).all()),
    }


def _names(rows: pd.DataFrame, by: Sequence[str]) -> pd.Series:
    """As `compare` names groups."""
    if not by:
        return pd.Series("all", rows.index)
    first, *others = (rows[column].astype(str).str.strip() for column in by)
    return first.str.cat(others, sep=" · ") if others else first
