"""Predictors' answers on labelled rows, for `evaluate` and for `promote`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.data.keys import text_keys
from sentiquant.data.rows import fold_case
from sentiquant.data.tables import labelled_rows, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.reading import find_column
from sentiquant.metrics.leaderboard import ShareAnswers
from sentiquant.metrics.rows import score_rows
from sentiquant.predictor import Predictor
from sentiquant.quantify.crossfit import Samples
from sentiquant.scales import OrderedScale


@dataclass(frozen=True)
class LabelledColumns:
    """The training file's columns unless others are named. Those not needed may be missing."""

    needed: dict[str, str]
    optional: dict[str, str]

    @classmethod
    def of(cls, *predictors: Predictor, **named: str | None) -> "LabelledColumns":
        given = {role: name for role, name in named.items() if name}
        roles = {"text", "label", *given}
        roles |= {"aspect" for predictor in predictors if predictor.model.features.uses_aspect}
        known = {"aspect": "aspect"} | predictors[0].columns | given
        return cls(
            {role: name for role, name in known.items() if role in roles},
            {role: name for role, name in known.items() if role not in roles},
        )

    def pick(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = dict(self.needed)
        for role, name in self.optional.items():
            with suppress(InputError):
                columns[role] = find_column(table.columns, name)
        return pick_columns(table, columns)


def share_answers(
    predictors: Mapping[str, Predictor],
    scores: Mapping[str, np.ndarray],
    y: np.ndarray,
    samples: Samples,
    unit: str,
) -> ShareAnswers:
    scale = next(iter(predictors.values())).scale
    assert isinstance(scale, OrderedScale)
    answers = ShareAnswers(scale, samples.true_shares(y, len(scale)), samples.sizes, unit)
    for name, predictor in predictors.items():
        outputs = predictor.outputs(scores[name])[samples.rows]
        answers.predicted[name] = predictor.counting.quantify(outputs, samples.sample)
    return answers


def evaluate(
    predictor: Predictor, tables: Iterable[pd.DataFrame], columns: LabelledColumns, where: str
) -> tuple[dict[str, dict[str, float]], dict[str, int]]:
    """The metrics of `model` and `baseline`, and counts of the rows.

    Errors in shares are means over the groups, or of the whole file if it has no group column.
    """
    predictors = {"model": predictor}
    if predictor.baseline:
        predictors["baseline"] = predictor.baseline
    counts, kept = Counter[str](), []
    parts: dict[str, list[np.ndarray]] = {name: [] for name in predictors}
    for table in tables:
        rows, set_aside = labelled_rows(columns.pick(table), predictor.scale, where)
        seen = predictor.has_trained_on(text_keys(rows))
        counts.update({"rows": len(rows), **set_aside, "trained_on": int(seen.sum())})
        kept.append(rows[["y", "group"]].assign(text=pd.util.hash_array(rows["text"].to_numpy())))
        for name, each in predictors.items():
            parts[name].append(each.scores(rows))
    if not counts["rows"]:
        raise InputError(f"{where}: no row has both a text and a label.")

    rows, scale = pd.concat(kept), predictor.scale
    y, scores = rows["y"].to_numpy(), {name: np.concatenate(part) for name, part in parts.items()}
    metrics = {
        name: score_rows(scale, y, each.decode(scores[name]), rows["text"])
        for name, each in predictors.items()
    }
    if isinstance(scale, OrderedScale):
        samples = Samples(np.arange(len(y)), pd.factorize(fold_case(rows["group"]))[0])
        shares = share_answers(predictors, scores, y, samples, "groups")
        metrics = {name: found | shares.tallies(name).scores() for name, found in metrics.items()}
    return metrics, dict(counts)
