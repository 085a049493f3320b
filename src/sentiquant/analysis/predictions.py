"""A table with each row's answer."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.reader import Reader, free_name
from sentiquant.analysis.scorer import ScoredChunk, Scorer, score
from sentiquant.files.parts import Parts

# Types that can be missing, and that don't depend on whether a chunk has a blank text.
_NULLABLE_TYPES = {"i": "Int64", "f": "float64"}


class Predictions(NamedTuple):
    table: pd.DataFrame
    statuses: Counter[str]


@dataclass(frozen=True)
class Predicting:
    """The job that workers are sent. With `parts`, it writes a chunk's rows and returns none."""

    scorer: Scorer
    reader: Reader
    explain: bool
    parts: Parts | None

    def __call__(self, number: int, table: pd.DataFrame) -> Predictions:
        predictions = predict(table, self.scorer, self.reader, explain=self.explain)
        if not self.parts:
            return predictions
        self.parts.write(number, predictions.table)
        return Predictions(pd.DataFrame(), predictions.statuses)


def predict(
    table: pd.DataFrame, scorer: Scorer, reader: Reader, *, explain: bool = False
) -> Predictions:
    """The table's own columns, then `prediction`, `p_<label>`, `status` and `explanation`."""
    chunk = score(scorer, reader.read(table))
    added = _answers(scorer, chunk).reindex(range(len(chunk.table)))
    added["status"] = chunk.rows["status"].array.astype("str")
    if explain:
        words = scorer.explain(chunk.answered_rows, chunk.outputs.labels)
        added["explanation"] = pd.Series(words, index=chunk.answered, dtype="str")
    new = {free_name(name, chunk.table.columns): cells.array for name, cells in added.items()}
    return Predictions(chunk.table.assign(**new), chunk.statuses)


def _answers(scorer: Scorer, chunk: ScoredChunk) -> pd.DataFrame:
    labels = scorer.scale.display(chunk.outputs.labels)
    columns = {"prediction": labels}
    if scorer.gives_probabilities:
        for rank, label in enumerate(scorer.scale.labels):
            columns[f"p_{label}"] = chunk.outputs.probabilities[:, rank]
    answers = pd.DataFrame(columns, index=chunk.answered)
    return answers.astype({"prediction": _NULLABLE_TYPES.get(labels.dtype.kind, "str")})
