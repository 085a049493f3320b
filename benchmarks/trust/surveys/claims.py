"""How often a change or a gap is claimed, in files that have none and in files that have one."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.trust.surveys import samples
from benchmarks.trust.surveys.samples import Sample

CORPUS, FILES, ROWS, WEEKS, PRODUCTS, LABELS = "airlines", 200, 1200, 8, 4, 200
MOST_FALSE = 0.12
_RETWEETS, _RETWEETED = 0.4, 10

MakeFile = Callable[[pd.DataFrame, Generator], Sample]


def _placed(sample: Sample, product: np.ndarray, week: np.ndarray) -> Sample:
    days = pd.Timestamp("2025-01-06") + pd.to_timedelta(7 * week.clip(0, WEEKS - 1), "D")
    return sample._replace(rows=sample.rows.assign(product=product, date=days.astype(str)))


def _at_random(draw: samples.Draw, size: int = ROWS) -> MakeFile:
    def make(rows: pd.DataFrame, rng: Generator) -> Sample:
        product, week = rng.integers([PRODUCTS, WEEKS], size=(size, 2)).T
        return _placed(draw(rows, size, rng), product, week)

    return make


def _with_retweets(rows: pd.DataFrame, rng: Generator) -> Sample:
    """A few texts have all the copies (Zipf's law), in their own week and the next two."""
    originals = round((1 - _RETWEETS) * ROWS)
    fame = 1 / np.arange(1, _RETWEETED + 1)
    copied = rng.choice(_RETWEETED, ROWS - originals, p=fame / fame.sum())
    source = np.r_[np.arange(originals), copied]
    later = np.r_[np.zeros(originals, int), rng.integers(3, size=len(copied))]
    product, week = rng.integers([PRODUCTS, WEEKS], size=(originals, 2))[source].T
    texts = samples.plain(rows, originals, rng).rows.iloc[source].reset_index(drop=True)
    return _placed(Sample(texts, {}), product, week + later)


def _with_respondents(rows: pd.DataFrame, rng: Generator) -> Sample:
    """Each writes about one product, over up to three weeks."""
    sample = samples.clustered(rows, ROWS, rng)
    product, week = rng.integers([PRODUCTS, WEEKS], size=(ROWS + 1, 2))[sample.rows["person"]].T
    return _placed(sample, product, week + rng.integers(-1, 2, size=ROWS))


def _with_thin_weeks(rows: pd.DataFrame, rng: Generator) -> Sample:
    sizes = rng.permutation([1, 2, 5, 12, 30, 150, 400, 600])
    product = rng.integers(PRODUCTS, size=ROWS)
    return _placed(samples.plain(rows, ROWS, rng), product, np.repeat(np.arange(WEEKS), sizes))


def _happier(rows: pd.DataFrame, chances: np.ndarray, rng: Generator) -> Sample:
    """Each row has its chance of being drawn from the positive ones alone."""
    positive = rng.choice(np.flatnonzero(rows["label"] == "positive"), len(chances))
    anyone = rng.integers(len(rows), size=len(chances))
    positions = np.where(rng.random(len(chances)) < chances, positive, anyone)
    return Sample(samples.taken(rows, positions), {})


def _with_a_moving_mix(rows: pd.DataFrame, rng: Generator) -> Sample:
    """The best product goes from 10% to 60% of the rows, and no product changes."""
    week = rng.integers(WEEKS, size=ROWS)
    is_best = rng.random(ROWS) < np.linspace(0.1, 0.6, WEEKS)[week]
    product = np.where(is_best, 0, rng.integers(1, PRODUCTS, size=ROWS))
    return _placed(_happier(rows, 0.6 * is_best, rng), product, week)


def _planted(size: int, *, step: float = 0, gap: float = 0) -> MakeFile:
    def make(rows: pd.DataFrame, rng: Generator) -> Sample:
        product, week = rng.integers([PRODUCTS, WEEKS], size=(size, 2)).T
        chances = step * (week >= WEEKS // 2) + gap * (product == 0)
        return _placed(_happier(rows, chances, rng), product, week)

    return make


MOVING_MIX = "A moving mix"
STEADY: dict[str, MakeFile] = {
    "Independent rows": _at_random(samples.plain),
    "40% retweets": _with_retweets,
    "Weights that go with the label": _at_random(samples.weighted),
    "Respondents": _with_respondents,
    MOVING_MIX: _with_a_moving_mix,
    "Weeks of 1 to 600 rows": _with_thin_weeks,
}
PLANTED: dict[str, MakeFile] = {
    "A step, in 1,200 rows": _planted(ROWS, step=0.12),
    "A step, in 240 rows": _planted(240, step=0.25),
    "A gap, in 1,200 rows": _planted(ROWS, gap=0.14),
    "A gap, in 120 rows": _planted(120, gap=0.4),
}


def false_claims(situation: str, *, audited: bool) -> dict:
    changes, gaps, blames_the_mix = np.zeros((3, FILES), dtype=bool)
    for seed in range(FILES):
        call = _scorer(STEADY[situation], seed, audited)
        weekly = call("quantify", by="product", date="date", every="week", measure="net")
        parts = weekly.attrs.get("change")  # only if the figure of all rows is marked
        is_wrong = bool(parts)
        if parts and situation == MOVING_MIX:
            is_within = parts["within_low"] * parts["within_high"] > 0
            is_wrong = is_within or parts["cause"] in ("within", "both")
            blames_the_mix[seed] = parts["cause"] == "mix" and not is_wrong
        changes[seed] = is_wrong or (weekly["change"] != "").any()
        pairs = call("compare", by="product")
        if situation == MOVING_MIX:  # the first product does differ
            pairs = pairs[pairs["a"] != "0"]
        gaps[seed] = pairs["differs"].any()
    found = {"change": changes.mean(), "gap": gaps.mean(), "either": (changes | gaps).mean()}
    if situation == MOVING_MIX:
        found["mix_named"] = blames_the_mix.mean()
    return {"situation": situation, "audited": audited, **found}


def planted_found(situation: str, *, audited: bool) -> dict:
    """A claim counts only if it goes the right way."""
    found = np.zeros(FILES, dtype=bool)
    for seed in range(FILES):
        call = _scorer(PLANTED[situation], seed, audited)
        if "step" in situation:
            weekly = call("quantify", date="date", every="week", measure="net")
            found[seed] = (weekly["change"] == "up").any()
        else:
            pairs = call("compare", by="product").query("a == '0'")
            found[seed] = (pairs["differs"] & (pairs["difference"] > 0)).any()
    return {"situation": situation, "audited": audited, "found": found.mean()}


def _scorer(make: MakeFile, seed: int, audited: bool) -> Callable[..., pd.DataFrame]:
    sample = make(samples.corpus(CORPUS), np.random.default_rng(seed))
    labels = min(LABELS, len(sample.rows) // 2) if audited else 0
    return samples.scorer_for(CORPUS, sample, labels, seed, by="product")
