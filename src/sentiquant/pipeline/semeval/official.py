"""Scoring a SemEval submission against the organisers' gold file."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.data.rows import one_spelling_each
from sentiquant.errors import InputError
from sentiquant.metrics.legend import legend
from sentiquant.metrics.rows import score_rows
from sentiquant.metrics.shares import tally_shares
from sentiquant.pipeline.semeval import formats
from sentiquant.quantify.samples import Samples
from sentiquant.scales import ContinuousScale, OrderedScale

_TWO, _FIVE = OrderedScale(["negative", "positive"]), OrderedScale([-2, -1, 0, 1, 2])
_TWEET_SCALES = {
    "tweets-a": OrderedScale(["negative", "neutral", "positive"]),
    **dict.fromkeys(["tweets-b", "tweets-d"], _TWO),
    **dict.fromkeys(["tweets-c", "tweets-e"], _FIVE),
}
_HEADLINE_SCALE = ContinuousScale(-1, 1)
OFFICIAL_METRICS = {
    "tweets-a": ["f1_pn", "macro_recall", "accuracy"],
    "tweets-b": ["macro_recall", "f1_pn", "accuracy"],
    "tweets-c": ["mae_macro", "mae"],
    "tweets-d": ["kld", "ae", "rae"],
    "tweets-e": ["emd"],
    "headlines": ["cosine", "headline_cosine", "hybrid_cosine", "mae", "pearson"],
}
_SUM_TOLERANCE = 0.005  # five shares, each rounded to three decimals


def score_submission(gold: Path, submission: Path, task: str) -> dict[str, float]:
    if task == "headlines":
        scores = _headlines(gold, submission)
    elif task in ("tweets-d", "tweets-e"):
        scores = _shares(_tweets(gold, task), submission, _TWEET_SCALES[task])
    else:
        scores = _labels(_tweets(gold, task), submission, _TWEET_SCALES[task])
    return {metric: scores[metric] for metric in OFFICIAL_METRICS[task]}


def official_legend(task: str) -> list[str]:
    return legend(OFFICIAL_METRICS[task], _TWEET_SCALES.get(task, _HEADLINE_SCALE))


def _tweets(path: Path, task: str) -> pd.DataFrame:
    rows = formats.read_tweets(path, _TWEET_SCALES[task])
    if formats.has_topics(path) == (task == "tweets-a"):
        raise InputError(f"{path} is not a gold file of {task}: only subtask A's has no topics.")
    return rows


def _labels(rows: pd.DataFrame, path: Path, scale: OrderedScale) -> dict[str, float]:
    keys = {"id": "source_id"} | ({"topic": "aspect"} if (rows["aspect"] != "").any() else {})
    answers = formats.read_fields(path, [*keys, "label"], spare=1)
    predicted = scale.parse(answers["label"], str(path))
    order = _match(rows[list(keys.values())], answers[list(keys)], path)
    return score_rows(scale, rows["y"].to_numpy(), predicted[order])


def _shares(rows: pd.DataFrame, path: Path, scale: OrderedScale) -> dict[str, float]:
    labels = [f"share of {scale.labels[rank]}" for rank in formats.share_order(scale)]
    answers = formats.read_fields(path, ["topic", *labels], spare=1)
    columns = [ContinuousScale(0, 1).parse(answers[label], str(path)) for label in labels]
    estimated = np.column_stack(columns)[:, np.argsort(formats.share_order(scale))]
    if (off := np.abs(estimated.sum(axis=1) - 1) > _SUM_TOLERANCE).any():
        raise InputError(f"{path}, row {answers.index[off][0]}: the shares don't sum to 1.")
    topics = one_spelling_each(rows["group"])
    order = _match(topics.drop_duplicates().to_frame(), answers[["topic"]], path)
    samples = Samples.of_groups(topics)
    true = samples.means(scale.as_shares(rows["y"].to_numpy()))
    return tally_shares(true, estimated[order], samples.sizes).scores()


def _headlines(gold: Path, path: Path) -> dict[str, float]:
    rows = formats.read_headlines(gold, _HEADLINE_SCALE)
    answers = formats.read_records(path, ["id"])
    # A regression may overshoot the range, and the organisers scored it as it was.
    predicted = ContinuousScale(-100, 100).parse(answers[formats.SCORE], str(path))
    order = _match(rows[["source_id"]], answers[["id"]], path)
    return score_rows(_HEADLINE_SCALE, rows["y"].to_numpy(), predicted[order], rows["text"])


def _match(gold: pd.DataFrame, answers: pd.DataFrame, path: Path) -> np.ndarray:
    """For each gold row, the position of its answer. Repeats of a key pair up in order."""
    wanted, given = _keys(gold), _keys(answers)
    if (extra := ~given.isin(wanted)).any():
        raise InputError(
            f"{path}, row {answers.index[extra][0]}: {given[extra][0][0]!r} is not in the gold "
            "file, or is answered twice. Check that both files are for the same split."
        )
    if (missing := ~wanted.isin(given)).any():
        raise InputError(
            f"{path} lacks {missing.sum():,} of the {len(wanted):,} answers, such as that for "
            f"{wanted[missing][0][0]!r}. Answer every row of the gold file."
        )
    return given.get_indexer(wanted)


def _keys(table: pd.DataFrame) -> pd.MultiIndex:
    keys = table.apply(one_spelling_each).agg(", ".join, axis=1)
    return pd.MultiIndex.from_arrays([keys, keys.groupby(keys).cumcount()])
