"""How the systems rank under each metric, and which of the differences hold up."""

from dataclasses import dataclass

from sentiquant.metrics.bootstrap import Difference, compare
from sentiquant.metrics.leaderboard import Answers, rank

_DECIMALS = 4  # as in the report


@dataclass(frozen=True)
class Rankings:
    deciding: str
    unit: str
    scores: dict[str, dict[str, float]]  # by system, then metric
    orders: dict[str, list[str]]  # by metric, the deciding one first; the best system first
    differences: list[Difference]

    @classmethod
    def of(cls, answers: Answers, deciding: str, seed: int) -> "Rankings":
        tallies = {system: answers.tallies(system) for system in answers.predicted}
        scores = {system: each.scores() for system, each in tallies.items()}
        metrics = dict.fromkeys([deciding, *next(iter(scores.values()))])
        orders = {metric: rank(answers, metric) for metric in metrics}
        return cls(deciding, answers.unit, scores, orders, compare(tallies, seed))

    def behind_leader(self, metric: str, system: str) -> Difference | None:
        pair = (metric, self.orders[metric][0], system)
        return next((d for d in self.differences if (d.metric, d.better, d.worse) == pair), None)

    def clearly_ahead_of(self, metric: str, system: str) -> list[str]:
        surviving = (d for d in self.differences if d.survives)
        return [d.worse for d in surviving if (d.metric, d.better) == (metric, system)]

    def place(self, metric: str, system: str) -> int:
        """The system's place, from 1. Scores that are shown as equal share a place."""
        shown = [round(self.scores[each][metric], _DECIMALS) for each in self.orders[metric]]
        return shown.index(round(self.scores[system][metric], _DECIMALS)) + 1

    def reversals(self, metric: str) -> list[Difference]:
        """Pairs that this metric and the deciding one put in opposite orders."""

        def is_ahead(by: str, first: str, second: str) -> bool:
            return self.place(by, first) < self.place(by, second)

        return [
            pair
            for pair in self.differences
            if pair.metric == metric
            and is_ahead(metric, pair.better, pair.worse)
            and is_ahead(self.deciding, pair.worse, pair.better)
        ]
