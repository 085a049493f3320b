"""Populations with a known story, and files of real tweets that are drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

FRAME = {  # the crowd's reasons for a negative tweet, and a few phrases for each
    "Late Flight": ["late", "delay", "delayed", "hours", "sitting"],
    "Cancelled Flight": ["cancel", "cancelled", "rebook"],
    "Lost Luggage": ["bag", "luggage", "baggage", "suitcase"],
    "Customer Service Issue": ["customer service", "hold", "phone", "call", "response"],
}
WORSENING_THEME = "Lost Luggage"
KINDS = [*FRAME, "another complaint", "neutral", "positive"]
NETS = np.array([-1] * (len(FRAME) + 1) + [0, 1])
FIRST_MONTH = pd.Period("2023-01")

_AMONG_COMPLAINTS = np.array([0.18, 0.1, 0.09, 0.3, 0.33])  # about as in the corpus
_NEUTRAL = 0.25


@dataclass
class Population:
    """Arrays are shaped (groups, months)."""

    rows: int
    size: float  # of the story, in the net score
    weights: np.ndarray
    nets: np.ndarray
    turned: np.ndarray  # the part of the texts that became complaints on one theme
    copies: int = 0  # of one text, which are no part of the population
    thin_months: dict[int, int] = field(default_factory=dict)  # and the net score of their rows
    # What an opening should tell first:
    direction: int = 0
    group: int | None = None

    @property
    def shares(self) -> np.ndarray:
        """Of each of the `KINDS`, along a last axis."""
        positive = (1 - _NEUTRAL + self.nets.clip(-0.7, 0.7)[..., None]) / 2
        complaints = (1 - _NEUTRAL - positive) * _AMONG_COMPLAINTS
        shares = np.concatenate([complaints, 0 * positive + _NEUTRAL, positive], axis=2)
        turned = self.turned[..., None]
        return (1 - turned) * shares + turned * (np.array(KINDS) == WORSENING_THEME)

    def draw(self, tweets: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """A tweet is drawn twice only if its kind runs out."""
        weights = self.weights.copy()
        weights[:, list(self.thin_months)] = 0
        chances = weights[..., None] * self.shares / weights.sum()
        drawn = rng.choice(chances.size, self.rows, p=chances.ravel())
        cells = [np.unravel_index(drawn, chances.shape)]
        for month, net in self.thin_months.items():
            count = rng.integers(1, 13)
            groups, kind = rng.integers(len(weights), size=count), np.flatnonzero(net == NETS)[-1]
            cells.append((groups, np.full(count, month), np.full(count, kind)))
        group, month, kind = np.hstack(cells)

        chosen = np.zeros(len(kind), dtype=int)
        for number, name in enumerate(KINDS):
            own = rng.permutation(np.flatnonzero(tweets["kind"] == name))
            chosen[kind == number] = np.resize(own, (kind == number).sum())
        file = tweets.iloc[chosen][["text", "label"]].assign(
            group=[f"Shop {number}" for number in group],
            date=[str((FIRST_MONTH + int(number)).start_time.date()) for number in month],
        )
        viral = file[file["label"] == "negative"].sample(1, random_state=rng)
        return pd.concat([file, viral.iloc[[0] * self.copies]], ignore_index=True)


def population(story: str, rng: np.random.Generator, *, is_large: bool) -> Population:
    """A large story moves the net score by 40 to 60 points, and a small one by 10 to 30."""
    groups, months = rng.integers(3, 9), rng.integers(8, 25)
    weights = np.outer(rng.uniform(1, 3, groups), rng.uniform(0.7, 1.3, months))
    nets = np.full((groups, months), rng.uniform(-0.2, 0))
    if story != "Nothing" and rng.random() < 0.5:
        nets += rng.normal(0, 0.1, (groups, 1))
    rows = 3000 if is_large else rng.integers(600, 3001)
    size = rng.uniform(0.4, 0.6) if is_large else rng.uniform(0.1, 0.3)
    made = Population(rows, size, weights, nets, turned=np.zeros_like(nets))
    STORIES[story](made, rng, np.arange(months))
    return made


def _nothing(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    pass


def _step(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    made.direction = rng.choice([-1, 1])
    made.nets += made.direction * made.size * ((months >= rng.choice(months[2:-1])) - 0.5)


def _slow_decline(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    made.direction = -1
    made.nets -= made.size * (months / months[-1] - 0.5)


def _rebound(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    """Each of the three stages lasts at least a fifth of the time."""
    least = int(np.ceil(len(months) / 5))
    fall = rng.integers(least, len(months) - 2 * least + 1)
    rise = rng.integers(fall + least, len(months) - least + 1)
    made.direction = -1
    made.nets -= made.size * ((months >= fall) - rng.uniform(0.4, 0.7) * (months >= rise) - 0.5)


def _moving_mix(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    """The first group is 90 points below the others, and grows at once or little by little."""
    gap, made.direction = 0.9, -1
    made.nets += 0.4
    made.nets[0] -= gap
    grown = months >= _in_the_middle(months, rng) if rng.random() < 0.5 else months / months[-1]
    part, totals = 0.15 + grown * made.size / gap, made.weights.sum(axis=0)
    made.weights[1:] *= (1 - part) * totals / made.weights[1:].sum(axis=0)
    made.weights[0] = part * totals


def _viral_text(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    made.copies = round(made.rows * made.size / 3)


def _one_theme(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    made.direction, made.group = -1, rng.integers(len(made.nets))
    made.turned[made.group, _in_the_middle(months, rng) :] = made.size


def _thin_ends(made: Population, rng: np.random.Generator, months: np.ndarray) -> None:
    """The first and the last month have a few rows, which all go against any step between."""
    if rng.random() < 0.5:
        made.direction = rng.choice([-1, 1])
        made.nets += made.direction * made.size * ((months >= _in_the_middle(months, rng)) - 0.5)
    against = -made.direction or rng.choice([-1, 1])
    made.thin_months = {0: -against, months[-1]: against}


def _in_the_middle(months: np.ndarray, rng: np.random.Generator) -> int:
    return rng.integers(len(months) // 4, 3 * len(months) // 4 + 1)


STORIES: dict[str, Callable[[Population, np.random.Generator, np.ndarray], None]] = {
    "Nothing": _nothing,
    "A step": _step,
    "A slow decline": _slow_decline,
    "A fall and a partial rebound": _rebound,
    "A moving mix": _moving_mix,
    "A viral text": _viral_text,
    "One theme worsening in one group": _one_theme,
    "Thin ends": _thin_ends,
}
