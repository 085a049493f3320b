"""Weighted means and their standard errors, beside statsmodels' on the same rows."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

import sentiquant
from benchmarks.trust.surveys import samples

MOST_APART = 0.02


def measure() -> Iterator[dict]:
    rng, reviews = np.random.default_rng(0), samples.corpus("reviews")
    rows = samples.clustered(reviews, 2000, rng).rows
    rows = rows.assign(y=rows["label"], w=rng.lognormal(rows["rank"] / 4), part=rows.index % 3)
    yield _compared("Reviews, with weights and respondents", rows, "1..5", "person", "part")

    if not (folder := os.environ.get("SENTIQUANT_ORACLES")):
        return
    for name, cluster, by in [
        ("apistrat", None, None),
        ("apiclus1", "dnum", None),
        ("apiclus1", "dnum", "stype"),
    ]:
        rows = pd.read_csv(Path(folder, f"{name}.csv")).rename(columns={"api00": "y", "pw": "w"})
        title = f"`{name}`" + (f", by `{by}`" if by else "")
        yield _compared(title, rows, "200..1000", cluster, by)


def _compared(
    name: str, rows: pd.DataFrame, scale: str, cluster: str | None, by: str | None
) -> dict:
    model = sentiquant.load(label="y", scale=scale)
    ours = model.quantify(rows, by, weight="w", respondent=cluster)
    in_group = pd.get_dummies(rows[by] if by else np.zeros(len(rows)), dtype=float)
    units = pd.factorize(rows[cluster] if cluster else rows.index)[0]
    fit = sm.WLS(rows["y"], in_group, rows["w"]).fit(cov_type="cluster", cov_kwds={"groups": units})
    return {
        "file": name,
        "means": ours["mean"].tolist(),
        "standard_errors": ours["standard_error"].tolist(),
        "means_equal": bool(np.allclose(ours["mean"], fit.params, rtol=1e-10)),
        "errors_apart": np.abs(ours["standard_error"].to_numpy() / fit.bse.to_numpy() - 1).max(),
    }
