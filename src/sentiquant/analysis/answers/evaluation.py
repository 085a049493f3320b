"""Scorers' answers on labelled rows, for `evaluate` and for `promote`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.forecast import forecast
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scan.workers import ALONE
from sentiquant.analysis.scorers.base import Scorer, suggesting_a_scale
from sentiquant.data.keys import text_keys
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.rows import fold_case
from sentiquant.data.tables import labelled_rows, pick_columns, unusable
from sentiquant.errors import InputError
from sentiquant.files.reading import find_column
from sentiquant.files.source import Table
from sentiquant.metrics.rows import score_rows
from sentiquant.metrics.shares import group_means, tally_shares
from sentiquant.text.unread import Unread


class Evaluation(NamedTuple):
    metrics: dict[str, dict[str, float]]  # for `model` and `baseline`
    counts: dict[str, int]  # of the rows scored, those set aside, and those trained on


@dataclass(frozen=True)
class LabelledColumns:
    """The training file's columns unless others are named. Those not needed may be missing."""

    needed: dict[str, str]
    optional: dict[str, str]

    @classmethod
    def of(cls, *scorers: Scorer, **named: str | None) -> Self:
        given = {role: name for role, name in named.items() if name}
        needed = {"text", "label", *given}
        if any(scorer.uses_aspect for scorer in scorers):
            needed.add("aspect")
        known = {"text": "text", "aspect": "aspect", **scorers[0].columns, **given}
        return cls(
            needed={role: name for role, name in known.items() if role in needed},
            optional={role: name for role, name in known.items() if role not in needed},
        )

    def pick(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = dict(self.needed)
        for role, name in self.optional.items():
            with suppress(InputError):
                columns[role] = find_column(table.columns, name)
        return pick_columns(table, columns)


def evaluate(
    table: Table,
    scorer: Scorer,
    columns: LabelledColumns,
    placeholders: Placeholders,
    conditions: Sequence[str] | None,
) -> Evaluation:
    where = Where.of(conditions)
    if placeholders.non_answers is None:
        placeholders = placeholders._replace(non_answers=scorer.non_answers)
    scorers = {"model": scorer}
    if scorer.baseline:
        scorers["baseline"] = scorer.baseline

    counts = Counter[str]()
    kept = []
    labels: dict[str, list[np.ndarray]] = {name: [] for name in scorers}
    votes: dict[str, list[pd.DataFrame]] = {name: [] for name in scorers}  # summed by group
    read = partial(_read, scorer, columns, placeholders, where, table.name)
    needed = [*columns.needed.values(), *where.columns]
    if scorer.answer_column:
        needed += scorer.answer_column.needed_columns
    if where:
        with closing(table.chunks(needed)) as chunks:
            for note in where.check(chunks, table.name):
                table.note(note)
    forecast(table, needed, lambda chunk: read(chunk)[0], scorer, ALONE)
    for chunk in table.chunks(needed):
        rows, set_aside = read(chunk)
        if (unreadable := scorer.unread(rows) == Unread.MOST).any():
            rows, set_aside = rows[~unreadable], set_aside | {"unreadable": int(unreadable.sum())}
        trained_on = int(scorer.has_trained_on(text_keys(rows)).sum())
        counts.update({"rows": len(rows), **set_aside, "trained_on": trained_on})
        text_hashes = pd.util.hash_array(rows["text"].to_numpy())  # all that a metric needs
        groups = fold_case(rows["group"]).to_numpy()
        kept.append(rows[["y"]].assign(group=groups, text=text_hashes))
        for name, each in scorers.items():
            outputs = each.answer(rows)
            labels[name].append(outputs.labels)
            votes[name].append(pd.DataFrame(each.counting.votes(outputs)).groupby(groups).sum())
    if not counts["rows"]:
        raise InputError(f"{table.name}: no row has both a label and a text that can be read.")

    rows = pd.concat(kept)
    metrics = {
        name: _metrics(each, rows, np.concatenate(labels[name]), pd.concat(votes[name]))
        for name, each in scorers.items()
    }
    return Evaluation(metrics, dict(counts))


def _read(
    scorer: Scorer,
    columns: LabelledColumns,
    placeholders: Placeholders,
    where: Where,
    name: str,
    chunk: pd.DataFrame,
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows to score, and how many were set aside for each reason."""
    chunk = chunk[where.keeps(chunk)]
    picked = columns.pick(chunk)
    with suggesting_a_scale(scorer):
        rows, set_aside = labelled_rows(picked, scorer.scale, name, placeholders)
    if not scorer.answer_column:
        return rows, set_aside
    usable = ~pd.DataFrame(unusable(picked, placeholders)).any(axis="columns")
    rows = rows.join(scorer.answer_column.read(chunk[usable.to_numpy()]).reset_index(drop=True))
    no_answer = rows["answer"].isna()
    return rows[~no_answer], set_aside | {"no_answer": int(no_answer.sum())}


def _metrics(
    scorer: Scorer, rows: pd.DataFrame, labels: np.ndarray, votes: pd.DataFrame
) -> dict[str, float]:
    """Errors in shares are means over the groups, or of the whole file if it has none."""
    y = rows["y"].to_numpy()
    metrics = score_rows(scorer.scale, y, labels, rows["text"])
    if scorer.scale.ordered:
        groups, names = pd.factorize(rows["group"])
        sizes = np.bincount(groups)
        true = group_means(scorer.scale.as_shares(y), groups)
        mean_votes = votes.groupby(level=0).sum().loc[names].to_numpy() / sizes[:, None]
        estimated = scorer.counting.from_means(mean_votes, sizes)
        metrics |= tally_shares(true, estimated, sizes).scores()
    return metrics
