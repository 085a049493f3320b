"""The table of scorers, best first, with an interval for each figure."""

from functools import partial

import numpy as np
import pandas as pd

from sentiquant.analysis.evaluation.answers import Answered
from sentiquant.analysis.evaluation.savings import labels_saved
from sentiquant.metrics.agreement import KAPPA, excess_shares, lean, ranking_metrics
from sentiquant.metrics.base import HIGHER
from sentiquant.metrics.paired import Bounded, Redrawn
from sentiquant.scales import Scale


def rank(answered: Answered, scale: Scale, metric: str) -> pd.DataFrame:
    """Rows that a scorer trained on are left out. With no other row, the table is empty."""
    is_fresh = ~answered.rows["trained_on"].to_numpy()
    if not is_fresh.any():
        return pd.DataFrame({"scorer": []})
    rows, answers = answered.rows[is_fresh], answered.answers
    labels = [each.labels[is_fresh] for each in answers]
    is_unanswered = np.isnan(labels)

    as_given = Redrawn.of_answers(scale, rows, labels)
    as_ranked = as_given
    if is_unanswered.any():
        worst = farthest_labels(scale, rows["y"].to_numpy())
        as_ranked = Redrawn.of_answers(scale, rows, list(np.where(is_unanswered, worst, labels)))

    metrics = ranking_metrics(scale)
    gaps = as_ranked.gaps(metrics[metric])
    figures = {"scorer": [each.entrant.name for each in answers], "clearly_behind": gaps.low > 0}
    figures |= _columns("gap", gaps)
    for name, each in metrics.items():
        can_be_negative = each.sign == HIGHER and (name == KAPPA or not scale.ordered)
        bounds = -1 if can_be_negative else 0, 1 if each.sign == HIGHER else np.inf
        figures |= _columns(name, as_ranked.interval(each.of).within(*bounds))
    figures["unanswered"] = is_unanswered.sum(axis=1)

    with np.errstate(invalid="ignore"):  # a scorer may have answered no row
        if_answered = metrics[metric].of(as_given.observed)
    of_its_answers = {
        f"{metric}_if_answered": if_answered,
        **_columns("lean", as_given.interval(partial(lean, scale), claims=len(answers))),
    }
    has_answers = ~is_unanswered.all(axis=1)
    figures |= {name: np.where(has_answers, each, np.nan) for name, each in of_its_answers.items()}
    figures |= _overused(scale, as_given)
    saved = labels_saved(answered.sample, [each.described for each in answers])
    figures |= _columns("labels_saved", saved.within(-np.inf, 1))
    figures["texts_per_second"] = [each.stopwatch.texts_per_second for each in answers]
    table = pd.DataFrame(figures)
    if is_fresh.all():
        table = table.join(pd.DataFrame([each.share_errors(rows) for each in answers]))
    return table.sort_values("gap", kind="stable", ignore_index=True)


def farthest_labels(scale: Scale, y: np.ndarray) -> np.ndarray:
    """The worst answer for each row, which no refusal can then improve on."""
    low, high = (0, len(scale) - 1) if scale.ordered else (scale.low, scale.high)
    return np.where(y - low > high - y, low, high)


def _overused(scale: Scale, redrawn: Redrawn) -> dict[str, object]:
    """The label that a scorer most clearly gives too often, if there is one, and by what share."""
    if not scale.ordered:
        return {}
    scorers = np.arange(len(redrawn.observed))
    excess = redrawn.interval(excess_shares, claims=len(scorers) * len(scale))
    ranks = np.where(excess.low > 0, excess.value, -1).argmax(axis=1)
    is_clear = excess.low[scorers, ranks] > 0
    of_the_label = Bounded(*(np.where(is_clear, each[scorers, ranks], np.nan) for each in excess))
    names = pd.Series([scale.labels[each] for each in ranks], dtype=object)
    return {"overused": names.where(is_clear, None), **_columns("overused_by", of_the_label)}


def _columns(name: str, figure: Bounded) -> dict[str, np.ndarray]:
    return {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}
