"""Counting a model's labels, beside correcting them with an audit."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy.stats import norm

import sentiquant
from benchmarks.answers import airlines
from benchmarks.trust import stars
from benchmarks.trust.figures import inside

DRAWS, LABELS = 40, 120


def measure(scratch: Path) -> Iterator[dict]:
    model, new = airlines.trained(scratch)
    column = sentiquant.load(predicted="prediction", scale=airlines.WORDS)
    scorers = {"`off-the-shelf`": (column, stars.with_scores("airlines")), "Trained": (model, new)}
    for name, (scorer, rows) in scorers.items():
        true = airlines.net_of(rows["label"]).groupby(rows["group"]).mean()
        corrected = [
            scorer.quantify(file, "group", measure="net", audit=sheet, census=True).set_index(
                "group"
            )
            for file, sheet in (airlines.audited(scorer, rows, LABELS, s) for s in range(DRAWS))
        ]
        ways = {"Counted": [_counted(scorer, rows)], f"Audit of {LABELS}": corrected}
        for way, tables in ways.items():
            errors = pd.concat([(table["net"] - true).abs() for table in tables], axis="columns")
            held = pd.concat(inside(true, table["low"], table["high"]) for table in tables)
            yield {
                "Model": name,
                "Its labels": way,
                "Error in an airline's net score, points": f"{100 * errors.mean(axis=None):.1f}",
                "Worst airline": f"{100 * errors.mean(axis='columns').max():.1f}",
                "90% intervals that hold": f"{held.mean():.0%}",
            }


def _counted(model: sentiquant.Model, rows: pd.DataFrame) -> pd.DataFrame:
    """With the usual interval of a mean."""
    answers = model.predict(rows).filter(regex="prediction$").iloc[:, -1]
    by_airline = airlines.net_of(answers).groupby(rows["group"])
    net, margin = by_airline.mean(), norm.isf(0.05) * by_airline.sem()
    return pd.DataFrame({"net": net, "low": net - margin, "high": net + margin})
