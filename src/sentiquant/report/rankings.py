"""How the systems rank under each metric, and which of the differences hold up."""

from dataclasses import dataclass

from sentiquant.metrics.bootstrap import Difference, compare
from sentiquant.metrics.leaderboard import Answers, rank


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

    def reversals(self, metric: str) -> list[Difference]:
        """Pairs that this metric and the deciding one put in opposite orders."""
        leads = [d for d in self.differences if d.lead > 0]
        decided = {(d.better, d.worse) for d in leads if d.metric == self.deciding}
        return [d for d in leads if d.metric == metric and (d.worse, d.better) in decided]
