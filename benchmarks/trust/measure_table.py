"""The last part of `make trust`: one table of the measures' coverage in the other three."""

import sys

import pandas as pd

from benchmarks.publishing import BENCHMARKS, fill, table
from benchmarks.trust.figures import ROUNDING
from benchmarks.trust.measures import COLUMNS
from benchmarks.trust.tables import COVERAGE
from sentiquant.storage import read_json

_NAMED_BY = {
    "trust.json": "{training}: {situation}",
    "trust-no-labels.json": "{source}, {labels} labels",
    "trust-lasting.json": "{situation}; {scorer}",
}


def main() -> str | None:
    found = pd.DataFrame(
        {"name": name.format(**each), **each}
        for file, name in _NAMED_BY.items()
        for each in read_json(BENCHMARKS / file)["situations"]
    )
    rows, missed = [], False
    for column, figure in COLUMNS.items():
        judged = found.dropna(subset=column)
        worst = judged.loc[judged[column].idxmin()]
        short = int((judged[column] < COVERAGE - ROUNDING).sum())
        rows.append(
            [figure, len(judged), judged[column].mean(), worst[column], worst["name"], short]
        )
        missed |= short > 0 and column != "all_pairs_coverage"  # which rests on too few draws
    header = ["Intervals of", "Situations", "Mean coverage", "Worst", "Where", f"Below {COVERAGE}"]
    fill("docs/results/answers.md", "measures", table(header, rows))
    return (
        "Some measures' intervals hold too seldom. See docs/results/answers.md." if missed else None
    )


if __name__ == "__main__":
    sys.exit(main())
