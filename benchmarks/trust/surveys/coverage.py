"""How often the intervals of a sample hold its corpus's shares, and its mean."""

import numpy as np
import pandas as pd

from benchmarks.trust.figures import inside
from benchmarks.trust.surveys import samples

DESIGNS = {"Plain": samples.plain, "Weighted": samples.weighted, "Clustered": samples.clustered}
LABELS = {10: 5, 50: 25, 500: 120}  # in an audit, by the sample's rows
DRAWS, AUDITED_DRAWS = 1000, 200
LOWEST = 0.85


def measure(name: str, design: str, size: int, *, audited: bool) -> dict:
    rows, scale = samples.corpus(name), samples.SCALES[name]
    rng = np.random.default_rng([size, len(name), len(design)])
    draws = [DESIGNS[design](rows, size, rng) for _ in range(AUDITED_DRAWS if audited else DRAWS)]
    if audited:
        calls = [samples.scorer_for(name, each, LABELS[size], n) for n, each in enumerate(draws)]
        by = None
    else:  # nothing passes between the groups of true labels, so each draw can be one
        together = pd.concat(each.rows.assign(draw=n) for n, each in enumerate(draws))
        calls, by = [samples.scorer_for(name, draws[0]._replace(rows=together), 0, 0)], "draw"
    shares = pd.concat(call("quantify", by=by) for call in calls)
    means = pd.concat(call("quantify", by=by, measure="mean") for call in calls)

    true_shares = shares["label"].map(rows["label"].value_counts(normalize=True))
    true_mean = rows["rank"].mean() + (1 if isinstance(scale[0], str) else scale[0])
    held = inside(true_shares, shares["low"], shares["high"])
    return {
        "corpus": name,
        "design": design,
        "rows": size,
        "audited": audited,
        "shares": held.mean(),
        "worst_label": held.groupby(shares["label"].to_numpy()).mean().min(),
        "mean": inside(true_mean, means["low"], means["high"]).mean(),
    }
