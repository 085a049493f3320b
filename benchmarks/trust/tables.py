"""Each situation's figures, the targets that it misses, and the table in the docs."""

import pandas as pd

from benchmarks.publishing import BENCHMARKS, fill, table
from sentiquant.storage import read_json

RELEASE = "de4ffd3"
COVERAGE, COVERAGE_ALONE = 0.85, 0.80
ERROR_RATIO = 1.3  # to the better of PCC and the release
WIDTH_RATIO = 4 / 3  # to the release, where its intervals held


def summarise(draws: pd.DataFrame) -> list[dict]:
    """Means over the splits and draws, with the coverage of the worst split."""
    names = ["training", "situation", "kind"]
    means = draws.drop(columns="split").groupby(names, sort=False).mean()
    by_split = draws.groupby([*names, "split"], sort=False)["coverage"].mean()
    means["worst_split_coverage"] = by_split.groupby(names).min()
    return [row.dropna().to_dict() for _, row in means.reset_index().iterrows()]


def misses(ours: dict, released: dict | None = None) -> list[str]:
    best_peer = ours["peer_emd"]
    if released and ours["kind"] == "real":
        best_peer = min(best_peer, released["emd"])
    allowed_ratio = {"real": ERROR_RATIO, "audit": 1, "made up": float("inf")}[ours["kind"]]
    held_before = released and released["coverage"] >= COVERAGE
    missed = {
        "coverage": ours["coverage"] < COVERAGE or ours.get("coverage_alone", 1) < COVERAGE_ALONE,
        "error": ours["emd"] > allowed_ratio * best_peer,
        "width": held_before and ours["width"] > WIDTH_RATIO * released["width"],
    }
    return [target for target, is_missed in missed.items() if is_missed]


def publish() -> str | None:
    """Writes the table. Returns what to say if any intervals don't hold."""
    results = read_json(BENCHMARKS / "trust.json")
    released = {
        _name(each): each for each in read_json(BENCHMARKS / f"trust-{RELEASE}.json")["situations"]
    }
    missed = {_name(each): misses(each, released[_name(each)]) for each in results["situations"]}

    def worst_first(each: dict) -> tuple[bool, float]:
        return not missed[_name(each)], min(each["coverage"], each.get("coverage_alone", 1))

    rows = []
    for ours in sorted(results["situations"], key=worst_first):
        before = released[_name(ours)]
        rows.append(
            [
                _name(ours),
                *(ours["emd"], ours["peer_emd"], _coverage(ours), ours["width"]),
                f"{before['emd']:.3f}, {_coverage(before)}, {before['width']:.3f}",
                ", ".join(missed[_name(ours)]),
            ]
        )
    header = [
        "Situation",
        "`emd`",
        "Peer's",
        "Coverage",
        "Width",
        f"All three at {RELEASE}",
        "Misses",
    ]
    took = f"It took {results['minutes']} minutes on {results['machine']}."
    fill("docs/results/trust.md", "trust", f"{table(header, rows)}\n\n{took}")
    failing = [name for name, targets in missed.items() if "coverage" in targets]
    return f"The intervals hold too seldom in: {'; '.join(failing)}" if failing else None


def _name(situation: dict) -> str:
    return f"{situation['training']}: {situation['situation']}"


def _coverage(figures: dict) -> str:
    alone = f" ({figures['coverage_alone']:.2f})" if "coverage_alone" in figures else ""
    return f"{figures['coverage']:.2f}{alone}"
