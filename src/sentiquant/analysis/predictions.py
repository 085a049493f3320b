"""Each row's answer, and the words behind it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import Answered, Reader, free_name
from sentiquant.errors import InputError
from sentiquant.files.parts import Parts
from sentiquant.models.base import TextModel
from sentiquant.predictor import Predictor
from sentiquant.scales import OrderedScale
from sentiquant.text import tokens
from sentiquant.text.features import NgramFeatures

_WORDS_SHOWN = 5


@dataclass(frozen=True)
class Answerer:
    """Answers one chunk, on any worker. It returns the rows, unless it writes them as a part."""

    reader: Reader
    explain: bool
    parts: Parts | None

    def __call__(self, number: int, table: pd.DataFrame) -> tuple[pd.DataFrame, Counter[str]]:
        result = self.reader.answer(table)
        rows = _with_answers(self.reader.predictor, result, self.explain)
        if self.parts:
            self.parts.write(number, rows)
        return pd.DataFrame() if self.parts else rows, result.statuses


def predict(reader: Reader, table: pd.DataFrame, *, explain: bool = False) -> pd.DataFrame:
    """The table's own columns, then `prediction`, `p_<label>`, `status` and `explanation`."""
    return _with_answers(reader.predictor, reader.answer(table), explain)


def _with_answers(predictor: Predictor, result: Answered, explain: bool) -> pd.DataFrame:
    scale, outputs = predictor.scale, result.outputs
    answers = {"prediction": scale.display(outputs.labels)}
    if isinstance(scale, OrderedScale) and predictor.calibration:
        answers |= {f"p_{x}": p for x, p in zip(scale.labels, outputs.probabilities.T, strict=True)}
    added = pd.DataFrame(answers, index=result.answered)
    # Types that can be missing, and that don't depend on whether this chunk has a blank text.
    kind = {"i": "Int64", "f": "float64"}.get(answers["prediction"].dtype.kind, "str")
    added = added.astype({"prediction": kind}).reindex(range(len(result.table)))
    added["status"] = result.rows["status"].array.astype("str")
    if explain:
        words = _explain(predictor.model, result)
        added["explanation"] = pd.Series(words, index=result.answered, dtype="str")
    new = {free_name(name, result.table.columns): cells.array for name, cells in added.items()}
    return result.table.assign(**new)


def _explain(model: TextModel, result: Answered) -> list[str]:
    """The words and phrases that add most to the answer. A word counts its character n-grams."""
    features = model.features
    if not isinstance(features, NgramFeatures):
        raise InputError(
            "Only a linear model of n-grams can be explained by its words. Drop --explain."
        )
    rows, answers = result.rows.iloc[result.answered], result.outputs.labels
    if not isinstance(model.scale, OrderedScale):
        answers = (model.scale.targets(answers) > 0).astype(int)
    pull = np.mean([estimator.directions() for estimator in model.estimators], axis=0)
    if features.weighting == "tfidf":
        pull = pull * features.idf_

    units = tokens.split_tokens(tokens.prepare_texts(rows["text"]))
    alone = pd.DataFrame({"text": [f" {word} " for word in units.names], "aspect": ""})
    of_text = np.array([not name.startswith("aspect:") for name in features.names_])
    word_pull = features.count(alone) @ (pull * of_text).T
    words = pd.DataFrame(
        {
            "row": units.rows,
            "name": np.array(units.names, dtype=object)[units.ids],
            "pull": word_pull[units.ids, answers[units.rows]],
        }
    )
    counts, names = features.count(rows).tocoo(), features.get_feature_names_out()
    is_phrase = (
        np.array([" " in name and not name.startswith("chars:") for name in names]) & of_text
    )
    phrases = pd.DataFrame(
        {
            "row": counts.row,
            "name": names[counts.col],
            "pull": pull[answers[counts.row], counts.col],
        }
    )[is_phrase[counts.col]]

    found = pd.concat([words, phrases]).drop_duplicates(["row", "name"]).query("pull > 0")
    best = (
        found.sort_values("pull", ascending=False, kind="stable").groupby("row").head(_WORDS_SHOWN)
    )
    joined = best.groupby("row")["name"].agg(" | ".join)
    return joined.reindex(range(len(rows)), fill_value="").tolist()
