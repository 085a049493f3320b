"""What an evaluation shows, in an analyst's words."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sentiquant.analysis.evaluation.answers import Answered
from sentiquant.analysis.notes import Kind, Note
from sentiquant.console import listed, two_digits
from sentiquant.data.teaching import doubt_of_taught_rows
from sentiquant.metrics.agreement import KAPPA, ranking_metrics
from sentiquant.metrics.bootstrap import LEVEL
from sentiquant.metrics.paired import FEWEST_TEXTS
from sentiquant.scales import Scale


def notes_on(answered: Answered, ranking: pd.DataFrame, scale: Scale, metric: str) -> list[Note]:
    counts, are_several = answered.counts, len(answered.answers) > 1
    reading = [
        f"{counts['rows']:,} rows scored; set aside {counts['blank_text']:,} with a blank text "
        f"or a non-answer, and {counts['no_label']:,} with no label."
    ]
    taught = [
        doubt_of_taught_rows(each.entrant.name if are_several else "The model", each.taught_rows)
        for each in answered.answers
        if each.taught_rows
    ]
    figures = []
    if len(ranking) and ranking[f"{metric}_low"].isna().all():
        figures = [f"Under {FEWEST_TEXTS} different texts are too few to judge a scorer by."]
    elif answered.rows["y"].nunique() == 1:
        figures = ["All the rows have the same label, so they can't show which answers to believe."]
    elif are_several:
        figures = [*_on_unanswered(ranking, metric), *_on_leans(ranking)]
        figures += _which_to_believe(ranking, scale, metric, "these" if taught else "such")
    elif len(ranking):
        figures = list(_on_one(ranking.iloc[0], scale, metric, counts["trained_on"]))
    if cached := [a.entrant.name for a in answered.answers if a.stopwatch.is_hidden_by_the_cache]:
        reading.append(
            f"The answers of {listed(cached)} came from the cache. To measure the speed, pass "
            "--no-cache, which scores the texts again."
        )
    return [
        *Kind.READING.notes(*reading),
        *Kind.FIGURES.notes(*figures),
        *(Kind.READING if are_several else Kind.DOUBT).notes(*_on_rows(counts, are_several)),
        *Kind.DOUBT.notes(*taught),
    ]


def with_interval(row: pd.Series, name: str, form: str = "z.3f") -> str:
    """A figure as in "0.812 (0.780 to 0.841)", as far as it is known."""
    value, low, high = (row[name + suffix] for suffix in ("", "_low", "_high"))
    if np.isnan(value):
        return ""
    return f"{value:{form}}" + ("" if np.isnan(low) else f" ({low:{form}} to {high:{form}})")


def speed_in_words(texts_per_second: float) -> str:
    """Two digits, as a speed varies by more than that from run to run."""
    return "" if np.isnan(texts_per_second) else f"{two_digits(texts_per_second):,.10g}"


def _on_rows(counts: Mapping[str, int], are_several: bool) -> list[str]:
    sentences = {
        "no_answer": "{:,} rows that got no answer were set aside.",
        "unreadable": "{:,} texts that the model can't read were set aside.",
        "trained_on": "The model trained on {:,} of these texts, which flatters it.",
    }
    if are_several:
        sentences = {
            "no_answer": "{:,} rows that no scorer answered were set aside.",
            "unreadable": "{:,} texts that no model can read were set aside.",
            "trained_on": "{:,} rows that a model trained on were set aside, for every scorer.",
        }
    return [each.format(counts[name]) for name, each in sentences.items() if counts.get(name)]


def _on_one(row: pd.Series, scale: Scale, metric: str, trained_on: int) -> Iterator[str]:
    shown = dict.fromkeys([KAPPA, "accuracy" if "accuracy" in row else "", metric])
    scores = [f"its {name} is {with_interval(row, name)}" for name in shown if name]
    where = "On the texts that it didn't train on, with" if trained_on else "With"
    yield f"{where} {LEVEL:.0%} intervals, {listed(scores)}."

    unit = " steps" if scale.ordered else ""
    leans = "It has no clear lean"
    if row["lean_low"] > 0 or row["lean_high"] < 0:
        leans = f"It rates too {'high' if row['lean'] > 0 else 'low'}"
    yield f"{leans}: its mean is off by {with_interval(row, 'lean', '+z.2f')}{unit}."
    if row.get("overused") is not None:
        points = (100 * row[["overused_by", "overused_by_low", "overused_by_high"]]).astype(float)
        excess = with_interval(points, "overused_by", ".0f")
        yield f"It gives “{row['overused']}” too often: that share is {excess} points too high."
    if row["labels_saved_low"] > 0:
        saved = with_interval(row, "labels_saved", ".0%")
        yield f"With it, an audit needs about {saved} fewer labels than with no scorer."
    elif not np.isnan(row["labels_saved"]):
        yield "These rows don't show that it saves an audit any labels."
    if speed := speed_in_words(row["texts_per_second"]):
        yield f"It scored about {speed} texts a second here."


def _on_unanswered(ranking: pd.DataFrame, metric: str) -> Iterator[str]:
    for _, row in ranking[ranking["unanswered"] > 0].iterrows():
        yield (
            f"{row['scorer']} left {row['unanswered']:,} of the rows unanswered, and each counts "
            "as the worst answer."
        )
        if not np.isnan(on_the_rest := row[f"{metric}_if_answered"]):
            yield f"On its other rows, which may be easier, its {metric} is {on_the_rest:z.3f}."


def _on_leans(ranking: pd.DataFrame) -> Iterator[str]:
    names = ranking["scorer"]
    for way, leans in (("high", ranking["lean_low"] > 0), ("low", ranking["lean_high"] < 0)):
        if leaning := names[leans].tolist():
            yield f"{listed(leaning)} {'rate' if len(leaning) > 1 else 'rates'} too {way}."


def _which_to_believe(
    ranking: pd.DataFrame, scale: Scale, metric: str, which: str
) -> Iterator[str]:
    """`which` says whether the ranking holds for `these` texts alone, or for all `such`."""
    first, others = ranking["scorer"][0], ranking[1:]
    if_answered = ranking_metrics(scale)[metric].sign * ranking[f"{metric}_if_answered"]
    held_back = (others["unanswered"] > 0) & (if_answered[1:] >= if_answered[0])
    behind = others["scorer"][others["clearly_behind"]].tolist()
    close = others["scorer"][~others["clearly_behind"]].tolist()
    by = f"by {metric}"
    if others["unanswered"].any():
        by += ", with unanswered rows counted as wrong"
    if not (ranking[f"{KAPPA}_low"] > 0).any():
        yield "Believe none of them yet: none clearly agrees with the labels more than by chance."
    elif close:
        yield (
            f"{first} comes first {by}, but these rows can't tell it from {listed(close, 'or')}. "
            "More labels might."
        )
        if behind:
            yield f"{listed(behind)} {'are' if len(behind) > 1 else 'is'} clearly behind {first}."
    elif ranking[f"{KAPPA}_low"][0] <= 0:
        yield f"{first} is clearly first {by}, but may agree with the labels only by chance."
    elif held_back.any():
        yield (
            f"If every row needs an answer, believe {first}. But "
            f"{listed(others['scorer'][held_back].tolist())} may be behind only because of the "
            "unanswered rows."
        )
    else:
        rivals = behind[0] if len(behind) == 1 else "each of the others"
        yield f"Of these, believe {first}: on {which} texts it is clearly ahead of {rivals} {by}."
