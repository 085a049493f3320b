"""A million rows with weights and respondents, beside the same rows with neither."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.trust.surveys import samples
from benchmarks.usage import cost

ROWS, RESPONDENTS, ROUNDS = 1_000_000, 250_000, 3
MOST_TIMES, MOST_GIGABYTES = 1.5, 1


def measure(scratch: Path) -> Iterator[dict]:
    rng = np.random.default_rng(0)
    rows = samples.plain(samples.corpus("airlines"), ROWS, rng).rows[["text"]]
    rows = rows.assign(
        score=rng.integers(11, size=ROWS),
        region=rng.integers(20, size=ROWS),
        weight=rng.lognormal(size=ROWS).round(4),
        person=rng.integers(RESPONDENTS, size=ROWS),
    )
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=ROWS), "D")
    for name, file, periods in [
        ("Ratings", rows.drop(columns="text"), []),
        ("Ratings and texts", rows, []),
        ("Ratings and texts, by week too", rows.assign(day=days), ["--date=day", "--every=week"]),
    ]:
        file.to_csv(scratch / "in.csv", index=False)
        plain = ["quantify", "in.csv", "--label=score", "--measure=nps", "--by=region", *periods]
        commands = [plain, [*plain, "--weight=weight", "--respondent=person"]]
        rounds = [[cost(scratch, "sentiquant", *each) for each in commands] for _ in range(ROUNDS)]
        without, with_both = np.median([[each.seconds for each in pair] for pair in rounds], axis=0)
        gigabytes = max(pair[1].gigabytes for pair in rounds)
        yield {"file": name, "times": with_both / without, "gigabytes": gigabytes}
