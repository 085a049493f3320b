"""The tables of docs/results/surveys.md, and the targets that their lines miss."""

import pandas as pd

from benchmarks.publishing import BENCHMARKS, fill, table
from benchmarks.trust.surveys import claims, coverage, million, peers
from sentiquant.storage import read_json

# What `claims.planted_found` gives with the release e9e5733 installed, which took all rows as
# independent: for true labels, and with an audit.
FOUND_BEFORE = {
    "A step, in 1,200 rows": (0.895, 0.62),
    "A step, in 240 rows": (0.78, 0.5),
    "A gap, in 1,200 rows": (0.9, 0.33),
    "A gap, in 120 rows": (0.745, 0.505),
}
_NEARLY_AS_OFTEN = 0.9
_SCORERS = {False: "True labels", True: "Audit"}

Lines = tuple[list[str], list[list[object]]]  # a header, and rows that end in whether they miss


def publish() -> str | None:
    """Write the tables, and return what to say if any line misses its target."""
    results, missed = read_json(BENCHMARKS / "trust-surveys.json"), []
    for part in (_peers, _coverage, _false_claims, _planted, _million):
        name = part.__name__.lstrip("_")
        header, rows = part(results[name])
        lines = [[*cells, "missed" if misses else "met"] for *cells, misses in rows]
        fill("docs/results/surveys.md", name, table([*header, "Target"], lines))
        missed += [name] * any(row[-1] for row in rows)
    return f"A target is missed in: {', '.join(missed)}" if missed else None


def _peers(found: list[dict]) -> Lines:
    def figures(values: list[float]) -> str:
        return ", ".join(f"{value:.3f}" for value in values)

    return ["File", "Means", "Standard errors", "Furthest from statsmodels'"], [
        [
            each["file"],
            figures(each["means"]),
            figures(each["standard_errors"]),
            f"{each['errors_apart']:.2%}",
            not each["means_equal"] or each["errors_apart"] > peers.MOST_APART,
        ]
        for each in found
    ]


def _coverage(found: list[dict]) -> Lines:
    def spanned(values: pd.Series) -> str:
        return f"{values.min():.2f} to {values.max():.2f}"

    lines = pd.DataFrame(found).groupby(["audited", "design", "rows"])
    return ["Scorer", "Sample", "Rows", "Shares", "Worst label", "Mean"], [
        [
            _SCORERS[audited],
            design,
            rows,
            spanned(own["shares"]),
            f"{own['worst_label'].min():.2f}",
            spanned(own["mean"]),
            own[["shares", "mean"]].min(axis=None) < coverage.LOWEST,
        ]
        for (audited, design, rows), own in lines
    ]


def _false_claims(found: list[dict]) -> Lines:
    return ["Files", "Scorer", "A change", "A gap", "Either", "The mix is named"], [
        [
            each["situation"],
            _SCORERS[each["audited"]],
            *(each.get(name) for name in ("change", "gap", "either", "mix_named")),
            each["either"] > claims.MOST_FALSE,
        ]
        for each in found
    ]


def _planted(found: list[dict]) -> Lines:
    rows = []
    for each in found:
        least = _NEARLY_AS_OFTEN * FOUND_BEFORE[each["situation"]][each["audited"]]
        scorer = _SCORERS[each["audited"]]
        rows.append([each["situation"], scorer, each["found"], least, each["found"] < least])
    return ["Files", "Scorer", "Found", "At least"], rows


def _million(found: list[dict]) -> Lines:
    return ["File", "Times the plain run's time", "Peak, GB"], [
        [
            each["file"],
            f"{each['times']:.2f}",
            f"{each['gigabytes']:.2f}",
            each["times"] > million.MOST_TIMES or each["gigabytes"] >= million.MOST_GIGABYTES,
        ]
        for each in found
    ]
