"""Each situation's figures, the targets that it misses, and the table in the docs."""

import pandas as pd

from benchmarks.publishing import BENCHMARKS, fill, table
from sentiquant.storage import read_json

COVERAGE, COVERAGE_ALONE = 0.85, 0.80
ERROR_RATIO = {"no audit": 1.1, "audit": 1}  # the most, to the peer's


def summarise(draws: pd.DataFrame) -> list[dict]:
    """Means over the splits and draws, with the coverage of the worst split."""
    names = ["training", "situation", "kind"]
    means = draws.drop(columns="split").groupby(names, sort=False).mean()
    by_split = draws.groupby([*names, "split"], sort=False)["coverage"].mean()
    means["worst_split_coverage"] = by_split.groupby(names).min()
    return [row.dropna().to_dict() for _, row in means.reset_index().iterrows()]


def misses(figures: dict) -> list[str]:
    """The names of the targets that a situation's figures miss."""
    coverage, alone = figures["coverage"], figures.get("coverage_alone", 1)
    missed = {
        "coverage": coverage < COVERAGE or alone < COVERAGE_ALONE,
        "error": figures["emd"] > ERROR_RATIO[figures["kind"]] * figures["peer_emd"],
        "width": figures["width"] > figures["widest"],
    }
    return [target for target, is_missed in missed.items() if is_missed]


def publish() -> str | None:
    """Write the table, and return what to say if any situation misses a target."""
    situations = read_json(BENCHMARKS / "trust.json")["situations"]

    def worst_first(each: dict) -> tuple[bool, float]:
        return not misses(each), min(each["coverage"], each.get("coverage_alone", 1))

    header = ["Situation", "`emd`", "Peer's", "Coverage", "Width", "Misses"]
    rows = [
        [
            _name(each),
            each["emd"],
            each["peer_emd"],
            _coverage(each),
            each["width"],
            ", ".join(misses(each)),
        ]
        for each in sorted(situations, key=worst_first)
    ]
    fill("docs/results/trust.md", "trust", table(header, rows))
    failing = [_name(each) for each in situations if misses(each)]
    return f"A target is missed in: {'; '.join(failing)}" if failing else None


def _name(situation: dict) -> str:
    return f"{situation['training']}: {situation['situation']}"


def _coverage(figures: dict) -> str:
    alone = f" ({figures['coverage_alone']:.2f})" if "coverage_alone" in figures else ""
    return f"{figures['coverage']:.2f}{alone}"
