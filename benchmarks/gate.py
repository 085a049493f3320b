"""How often `promote` says yes, on simulated labels where the true difference is known."""

import numpy as np

from benchmarks.publishing import BENCHMARKS, fill, table
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS, RowAnswers
from sentiquant.pipeline.promotion.gate import judge
from sentiquant.scales import OrderedScale
from sentiquant.storage import write_json

SCALE, ROWS, REPEATS = OrderedScale([1, 2, 3]), 600, 1000
ACCURACY, CLEAR_LEAD = 0.70, 0.10
GROUP_SPREAD = 0.04  # of a model's accuracy from group to group
CANDIDATES = 20  # as many equally good models as a small study chooses among
CASES = {"equal": (0.0, 1), "better": (CLEAR_LEAD, 1), "chosen_on_these_rows": (0.0, CANDIDATES)}


def promoted(rng: np.random.Generator, groups: int, lead: float, candidates: int) -> bool:
    """With too few groups to resample, the rows stand alone, as `promote` then assumes."""
    grouped = groups >= ENOUGH_GROUPS
    unit = np.arange(ROWS) % groups if grouped else np.arange(ROWS)
    gold, difficulty = rng.integers(len(SCALE), size=ROWS), rng.random(ROWS)

    def model(accuracy: float) -> np.ndarray:
        by_group = rng.normal(0, GROUP_SPREAD * grouped, ROWS)[unit]
        # Models tend to fail on the same rows.
        hardness = np.where(rng.random(ROWS) < 0.7, difficulty, rng.random(ROWS))
        return np.where(hardness < accuracy + by_group, gold, (gold + 1) % len(SCALE))

    challenger = max(
        (model(ACCURACY + lead) for _ in range(candidates)), key=lambda y: (y == gold).sum()
    )
    predicted = {"challenger": challenger, "holder": model(ACCURACY)}
    rows = np.arange(ROWS)
    answers = RowAnswers(SCALE, rows, gold, rows, "units", unit, np.zeros(ROWS, bool), predicted)
    tallies = {role: answers.tallies(role) for role in predicted}
    return judge(tallies, "accuracy", ROWS, answers.unit, seed=0).better


def main() -> None:
    rng, rates = np.random.default_rng(0), {}
    for name, groups in {"no groups": 0, "10 groups": 10, "30 groups": 30}.items():
        rates[name] = {
            case: float(np.mean([promoted(rng, groups, *settings) for _ in range(REPEATS)]))
            for case, settings in CASES.items()
        }
        print(name, rates[name])
    write_json(rates, BENCHMARKS / "gate.json")
    header = [
        f"{ROWS} rows in",
        "Equally good",
        f"{100 * CLEAR_LEAD:.0f} points more accurate",
        f"Equally good, but the best of {CANDIDATES} on these rows",
    ]
    rows = [[name, *(f"{rate:.1%}" for rate in found.values())] for name, found in rates.items()]
    fill("docs/results/reliability.md", "gate", table(header, rows))


if __name__ == "__main__":
    main()
