"""The systems that compete on one question, and their answers on each split."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant import storage
from sentiquant.data.rows import count_groups, split_keys
from sentiquant.metrics.base import Metric, Tallies
from sentiquant.metrics.rows import score_rows, tally_rows
from sentiquant.metrics.shares import tally_shares
from sentiquant.scales import ContinuousScale, OrderedScale, Scale

Scores = dict[str, float]
BASELINE = "baseline"
ENOUGH_GROUPS = 10  # fewer can't be resampled


@dataclass(eq=False)
class RowAnswers:
    scale: Scale
    positions: np.ndarray  # among the split's rows
    gold: np.ndarray
    texts: np.ndarray  # equal numbers for equal texts
    unit: str  # what a bootstrap redraws: groups or texts
    units: np.ndarray
    several: np.ndarray  # rows whose text is also labelled for another aspect
    predicted: dict[str, np.ndarray] = field(default_factory=dict)
    probabilities: dict[str, np.ndarray] = field(default_factory=dict)
    by_seed: dict[str, np.ndarray] = field(default_factory=dict)
    by_scheme: dict[str, dict[str, Scores]] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: pd.DataFrame, scale: Scale, *others: pd.DataFrame) -> "RowAnswers":
        """The true answers of these rows. `others` may hold their texts with other aspects."""
        aspects = pd.concat([rows, *others]).groupby("text")["aspect"].nunique()
        grouped = count_groups(rows) >= ENOUGH_GROUPS
        return cls(
            scale,
            positions=rows.index.to_numpy(),
            gold=rows["y"].to_numpy(),
            texts=pd.factorize(rows["text"])[0],
            unit="groups" if grouped else "texts",
            units=pd.factorize(split_keys(rows, "group" if grouped else "text"))[0],
            several=rows["text"].map(aspects).to_numpy() > 1,
        )

    def add(
        self, system: str, seed_scores: np.ndarray, decode: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.predicted[system] = decode(seed_scores.mean(axis=0))
        if len(seed_scores) > 1:
            self.by_seed[system] = np.stack([decode(scores) for scores in seed_scores])

    def tallies(self, system: str) -> Tallies:
        return tally_rows(self.scale, self.gold, self.predicted[system], self.texts, self.units)

    def merit(self, system: str, metric: str) -> float:
        """The system's score, signed so that higher is better."""
        return _signed_score(self.tallies(system), metric)

    def details(self, system: str) -> dict[str, Scores]:
        """The same metrics under other fold schemes, for single seeds, and on shared texts."""
        details = dict(self.by_scheme.get(system, {}))
        if system in self.by_seed:
            seeds = pd.DataFrame(map(self._score, self.by_seed[system]))
            details |= {"seed-mean": seeds.mean().to_dict(), "seed-sd": seeds.std().to_dict()}
        if self.several.any():
            scores = self._score(self.predicted[system], self.several)
            details["several-aspects"] = scores | {"rows": int(self.several.sum())}
        return details

    def _score(self, predicted: np.ndarray, rows: np.ndarray | slice = slice(None)) -> Scores:
        return score_rows(self.scale, self.gold[rows], predicted[rows], self.texts[rows])


@dataclass(eq=False)
class ShareAnswers:
    scale: OrderedScale
    gold: np.ndarray  # shaped (groups, labels)
    sizes: np.ndarray
    unit: str  # what the groups are, in words
    predicted: dict[str, np.ndarray] = field(default_factory=dict)
    on_all_folds: dict[str, Scores] = field(default_factory=dict)  # if it held out more groups
    weights: np.ndarray | None = None  # unless the groups count equally
    chosen: list[str] = field(default_factory=list)  # if any are listed, only these can be best

    def only(self, groups: list[int]) -> "ShareAnswers":
        return replace(
            self,
            gold=self.gold[groups],
            sizes=self.sizes[groups],
            predicted={system: shares[groups] for system, shares in self.predicted.items()},
            on_all_folds={},
            weights=None if self.weights is None else self.weights[groups],
        )

    def tallies(self, system: str) -> Tallies:
        return tally_shares(self.gold, self.predicted[system], self.sizes, self.weights)

    def merit(self, system: str, metric: str) -> float:
        if self.chosen and system not in self.chosen:
            return -np.inf
        return _signed_score(self.tallies(system), metric)

    def details(self, system: str) -> dict[str, Scores]:
        return {"folds": self.on_all_folds[system]} if system in self.on_all_folds else {}


Answers = RowAnswers | ShareAnswers


def rank(answers: Answers, metric: str) -> list[str]:
    """The systems, best first. Equal ones keep their order, in which the baseline leads."""
    scores = {name: _signed_score(answers.tallies(name), metric) for name in answers.predicted}
    return sorted(scores, key=scores.__getitem__, reverse=True)


def best_system(answers: Answers, metric: str) -> str:
    systems = [system for system in answers.predicted if system != BASELINE]
    return max(systems, key=lambda system: answers.merit(system, metric))


def _signed_score(tallies: Tallies, metric: str) -> float:
    return tallies.metrics[metric].sign * tallies.scores()[metric]


@dataclass(eq=False)
class Leaderboard:
    name: str
    metric: str
    experiments: dict[str, str | None]  # for each system, the key of the experiment behind it
    splits: dict[str, Answers]  # `cv`, and after evaluation `test`

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics by name, with the deciding one first."""
        known = self.splits["cv"].tallies(BASELINE).metrics
        return {name: known[name] for name in (self.metric, *known)}

    @property
    def deciding(self) -> Metric:
        return self.metrics[self.metric]

    @property
    def best(self) -> str:
        """The best system, chosen on validation alone."""
        return best_system(self.splits["cv"], self.metric)

    @property
    def beats_baseline(self) -> bool:
        ranked = rank(self.splits["cv"], self.metric)
        return ranked.index(self.best) < ranked.index(BASELINE)

    @property
    def why_best(self) -> str:
        """Words that follow its name."""
        ranked = [system for system in rank(self.splits["cv"], self.metric) if system != BASELINE]
        if ranked[0] == self.best:
            return f"validates best by {self.metric}"
        return f"is chosen, as held-out groups show no clear gain in {self.metric} from another"

    def scores(self) -> dict[str, dict[str, Scores]]:
        return {
            system: {name: split.tallies(system).scores() for name, split in self.splits.items()}
            for system in self.experiments
        }

    def deciding_scores(self, system: str) -> Scores:
        """The system's score by the deciding metric, on each split."""
        tallies = {name: split.tallies(system) for name, split in self.splits.items()}
        return {name: each.scores()[self.metric] for name, each in tallies.items()}

    def details(self) -> dict[str, dict[str, dict[str, Scores]]]:
        return {
            system: {name: split.details(system) for name, split in self.splits.items()}
            for system in self.experiments
        }


def save_boards(boards: list[Leaderboard], folder: Path) -> None:
    storage.save(boards, folder / "_leaderboards")


def load_boards(folder: Path) -> list[Leaderboard]:
    """A task's leaderboard of models, and then that of its quantifiers if it compares any."""
    classes = [Leaderboard, RowAnswers, ShareAnswers, OrderedScale, ContinuousScale]
    return storage.load(folder / "_leaderboards", classes)
