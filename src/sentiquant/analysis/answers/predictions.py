"""A table with each row's answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from sentiquant.analysis.scan.reader import Reader, Tally, free_name
from sentiquant.analysis.scorers.answer_column import RANK
from sentiquant.analysis.scorers.base import ScoredChunk, Scorer, score
from sentiquant.files.parts import Parts

# Types that can be missing, and that don't depend on whether a chunk has a blank text.
_NULLABLE_TYPES = {"i": "Int64", "f": "float64"}


class Predictions(NamedTuple):
    table: pd.DataFrame
    tally: Tally


@dataclass(frozen=True)
class Predicting:
    """The job that workers are sent. With `parts`, it writes a task's rows and returns none."""

    scorer: Scorer
    reader: Reader
    explain: bool
    parts: Parts | None

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> Predictions:
        tally = Tally()

        def answered() -> Iterator[pd.DataFrame]:
            for table in tables:
                predictions = predict(table, self.scorer, self.reader, explain=self.explain)
                tally.add(predictions.tally)
                yield predictions.table

        if not self.parts:
            return Predictions(pd.concat(answered()), tally)
        self.parts.write(number, answered())
        return Predictions(pd.DataFrame(), tally)


def predict(
    table: pd.DataFrame, scorer: Scorer, reader: Reader, *, explain: bool = False
) -> Predictions:
    """The table's own columns, then `prediction`, `p_<label>`, `status` and any further ones."""
    chunk = score(scorer, reader.read(table))
    added = _answers(scorer, chunk).reindex(range(len(chunk.table)))
    added["status"] = chunk.rows["status"].array.astype("str")
    if explain:
        words = scorer.explain(chunk.answered_rows, chunk.outputs.labels)
        added["explanation"] = pd.Series(words, index=chunk.answered, dtype="str")
    if scorer.validated and scorer.gives_probabilities:
        # It takes the same prefix as `prediction`, lest it pass for another model's.
        rank = RANK.replace("prediction", free_name("prediction", chunk.table.columns))
        added[rank] = pd.Series(chunk.outputs.labels + 1, index=chunk.answered, dtype="Int64")
    new = {free_name(name, chunk.table.columns): cells.array for name, cells in added.items()}
    return Predictions(chunk.table.assign(**new), chunk.tally)


def _answers(scorer: Scorer, chunk: ScoredChunk) -> pd.DataFrame:
    labels = scorer.scale.display(chunk.outputs.labels)
    columns = {"prediction": labels}
    if scorer.gives_probabilities:
        for rank, label in enumerate(scorer.scale.labels):
            columns[f"p_{label}"] = chunk.outputs.probabilities[:, rank]
    answers = pd.DataFrame(columns, index=chunk.answered)
    return answers.astype({"prediction": _NULLABLE_TYPES.get(labels.dtype.kind, "str")})
