"""Each way of training, and the situations in which its models are tried."""

import io
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.trust import files, sources
from benchmarks.trust.files import LARGE, by, swinging
from benchmarks.trust.judging import Audit, Situation, try_situations
from benchmarks.trust.training import Training

WORDS = "negative,neutral,positive"
_airlines = partial(Training, sources.airlines, WORDS)
_reviews = partial(Training, sources.reviews, "1,2,3,4,5")
_headlines = partial(Training, sources.headlines, WORDS)
_tweets = partial(Training, sources.tweets, "-2,-1,0,1,2")


def few_positive(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with only one in fifty positive, spread evenly."""
    positive = rows["label"] == "positive"
    wanted = (~positive).sum() // 49
    return rows[~positive | (positive.cumsum() % (positive.sum() // wanted) == 0)]


def grouped_by_day(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(group=rows["day"])


def no_neutral(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["label"] != "neutral"]


_by_airline = Situation("by airline", by("group"))
_by_day = Situation("by day", by("day"))
_by_airline_and_day = Situation("by airline and day", by("group", "day"))
_whole = Situation("the whole file", files.whole)
_by_category = Situation("by category", by("group"))
_seen = Situation("seen groups", files.seen_groups)
_new = Situation("new groups", files.new_groups)
_copies = Situation("a third are copies", files.with_copies, draws=8)

_UNKNOWN = 0.8  # the width allowed where drift or an unseen label makes some shares unknown
_SWINGS = (0.2, 0.4, 0.6, 0.8)
_airlines_swing = Situation(
    "shares swing in each airline", swinging(["negative"], _SWINGS, within_groups=True), draws=2
)


def _swing(*labels: object) -> Situation:
    return Situation("shares swing", swinging(list(labels), _SWINGS, within_groups=False), draws=6)


def _audited(name: str, file: files.MakeFile, total: int, draws: int = 10, **more) -> Situation:
    alone = {key: more.pop(key) for key in ("only_group", "only_label") if key in more}
    return Situation(f"{name}, audit of {total:,}", file, draws, Audit(total, **more), **alone)


_large, _sample = files.large_among_small(), files.sampled(2500)
_strange = files.large_among_small(lambda: sources.headlines()[["text", "label"]])
_rare = files.with_rare("positive", 0.02, 1500)
_AIRLINE_AUDITS = [
    *(_audited("by airline", _sample, total) for total in (60, 200, 1000)),
    *(_audited("one large group", _large, total, only_group=LARGE) for total in (200, 410)),
    _audited("one large group of headlines", _strange, 410, only_group=LARGE),
    _audited("2% positive", _rare, 200, only_label="positive"),
    _audited("2% positive, none drawn", _rare, 60, only_label="positive", lacking="positive"),
    _audited("one large, half filled, pooled", _large, 1000, 20, filled=0.5, reported_by="all"),
    _audited("half filled, by day", _sample, 400, filled=0.5, reported_by="day"),
    _audited("a third are copies", files.with_copies, 200),
]

SITUATIONS: dict[str, tuple[Training, list[Situation]]] = {
    "Airlines, all labels": (
        _airlines(splits=2),
        [_by_airline, _by_day, _by_airline_and_day, _airlines_swing],
    ),
    "Airlines, all labels, no `--group`": (
        _airlines(splits=2, with_group=False),
        [_by_airline, _by_day, _swing("negative")],
    ),
    "SEntFiN, all labels": (
        _headlines(splits=2),
        [Situation("by company", by("group")), _swing("negative")],
    ),
    "Tweets, 50 topics": (
        _tweets(splits=2, halve_by="group", labels=3500),
        [_seen, _new, _swing(-2, -1), _audited("new groups", files.new_groups, 200)],
    ),
    "PRDECT-ID, all labels": (
        _reviews(splits=2),
        [
            _by_category,
            _swing(1, 2),
            *(_audited("by category", by("group"), total) for total in (60, 200, 1000)),
        ],
    ),
    "PRDECT-ID, all labels, no `--group`": (_reviews(splits=2, with_group=False), [_by_category]),
    "PRDECT-ID, 14 categories": (_reviews(splits=2, halve_by="group", labels=1500), [_seen, _new]),
    "PRDECT-ID as a range": (
        Training(sources.reviews, "1..5", splits=3),
        [_by_category, _swing(1, 2), _audited("by category", by("group"), 200)],
    ),
    "Airlines, 1,500 labels": (
        _airlines(splits=4, labels=1500),
        [_by_airline, _by_airline_and_day, _whole, _airlines_swing, _copies, *_AIRLINE_AUDITS],
    ),
    "Airlines, three of them": (
        _airlines(splits=4, halve_by="group", labels=1500),
        [_seen, replace(_new, widest=_UNKNOWN)],
    ),
    "Airlines, 2% positive in training": (
        _airlines(splits=3, labels=2000, change=few_positive),
        [
            Situation(
                "positive becomes common",
                swinging(["positive"], (0.1, 0.2, 0.4), within_groups=False),
                draws=4,
                only_label="positive",
            ),
            _audited("2% positive", _rare, 60, only_label="positive"),
        ],
    ),
    "Airlines, no neutral in training": (
        _airlines(splits=2, labels=1000, change=no_neutral),
        [replace(_by_airline, widest=_UNKNOWN), _audited("by airline", _sample, 200)],
    ),
    "Airlines, 400 labels": (_airlines(splits=5, labels=400), [_by_airline, _whole, _by_day]),
    "PRDECT-ID, 400 labels": (_reviews(splits=3, labels=400), [_by_category]),
    "SEntFiN, 1,500 labels, no `--group`": (
        _headlines(splits=2, labels=1500, with_group=False),
        [Situation("by company", by("group"))],
    ),
    "Airlines, 1,500 labels, `--group` day": (
        _airlines(splits=3, labels=1500, change=grouped_by_day),
        [_by_day, _by_airline],
    ),
}


def try_split(name: str, seed: int) -> pd.DataFrame:
    """Train on one split and try its situations, without the stages' messages."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        return try_situations(*SITUATIONS[name], seed, Path(scratch))
