"""Found themes, against the reasons that crowd workers gave for the negative airline tweets."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import sentiquant
from benchmarks.answers import airlines
from benchmarks.trust import sources
from sentiquant.text.encoders.frozen import SentenceVectors

ENCODERS = {"Sentence vectors": SentenceVectors.encoder, "N-grams": "none"}
REASONS = ("Lost Luggage", "Late Flight", "Cancelled Flight")
TRIALS, ROWS_A_PERIOD, RESAMPLES = 20, 1500, 5


def agreement(scratch: Path) -> Iterator[dict]:
    tweets = sources.airlines().assign(reason=sources.airline_reasons())
    negative = tweets[tweets["label"] == "negative"]
    # The method's constants were chosen on the first half.
    unseen = negative.sample(frac=1, random_state=0)[len(negative) // 2 :]
    files = {
        "The unseen half": ([unseen], "group"),
        f"{RESAMPLES} draws of 2,000 from it": (
            [unseen.sample(2000, random_state=seed) for seed in range(RESAMPLES)],
            "group",
        ),
        "All 9,178": ([negative], "group"),
        "All, with no `--by`": ([negative], None),
    }
    for (method, encoder), (name, (draws, by)) in product(ENCODERS.items(), files.items()):
        found = pd.DataFrame(_agreement(rows, by, encoder) for rows in draws)
        yield {
            "Found with": method,
            "Negative tweets": name,
            "With the reason": found["reason"].mean(),
            "Worst draw": found["reason"].min() if len(draws) > 1 else None,
            "With the airline": found["group"].mean(),
            "Share of `other`": found["other"].mean(),
        }


def _agreement(rows: pd.DataFrame, by: str | None, encoder: str) -> dict[str, float]:
    model = airlines.true_labels()
    themes = model.themes(rows, by, encoder=encoder).attrs["themes"]
    theme = model.with_themes(rows, themes)["theme"]
    found = {name: adjusted_mutual_info_score(rows[name], theme) for name in ("reason", "group")}
    return found | {"other": (theme == "other").mean()}


def tripled(scratch: Path) -> Iterator[dict]:
    model, new = airlines.trained(scratch)
    new = new.assign(reason=sources.airline_reasons())
    scorers = {"Trained": model, "True labels": airlines.true_labels()}
    for (method, encoder), (name, scorer) in product(ENCODERS.items(), scorers.items()):
        hits = {
            reason: np.mean([_is_named(scorer, new, reason, encoder, s) for s in range(TRIALS)])
            for reason in REASONS
        }
        yield {"Found with": method, "Scorer": name, "All": np.mean(list(hits.values())), **hits}


def _is_named(
    model: sentiquant.Model, rows: pd.DataFrame, reason: str, encoder: str, seed: int
) -> bool:
    """Whether the first theme had that as its commonest reason before the change."""
    shuffled = rows.sample(frac=1, random_state=seed)
    before, after, spare = (
        shuffled[:ROWS_A_PERIOD],
        shuffled[ROWS_A_PERIOD : 2 * ROWS_A_PERIOD],
        shuffled[2 * ROWS_A_PERIOD :],
    )
    more = spare[spare["reason"] == reason][: 2 * (after["reason"] == reason).sum()]
    after = pd.concat([after, more]).assign(day="2015-03-01")
    file = pd.concat([before.assign(day="2015-02-01"), after]).drop(columns="reason")
    parts = model.themes(file, date="day", every="month", encoder=encoder, explain=True)
    earlier = model.with_themes(before, parts.attrs["themes"])
    reasons = earlier["reason"][earlier["theme"] == parts["theme"].iloc[0]]
    return reason in set(reasons.mode())
