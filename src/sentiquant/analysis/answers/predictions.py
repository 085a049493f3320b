"""A table with each row's answer."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pandas as pd

from sentiquant.analysis.notes import Note
from sentiquant.analysis.scan.basis import ScoredChunk
from sentiquant.analysis.scan.forecast import saying_what_was_used
from sentiquant.analysis.scan.reader import Reader, free_name
from sentiquant.analysis.scan.tally import Tally
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.answer_column import RANK
from sentiquant.analysis.scorers.base import Scorer, score_on_the_scale
from sentiquant.errors import InputError
from sentiquant.files.cells import PERCENT
from sentiquant.files.parts import Parts
from sentiquant.files.source import Table

# Types that can be missing, and that don't depend on whether a chunk has a blank text.
_NULLABLE_TYPES = {"i": "Int64", "f": "float64"}


@dataclass(frozen=True)
class Predicting:
    """The job that workers are sent. With `parts`, it writes a task's rows and returns none."""

    scorer: Scorer
    reader: Reader
    explain: bool
    parts: Parts | None

    def __post_init__(self) -> None:
        if self.explain and not self.scorer.description.predictor:
            raise InputError(
                "Only a linear model of n-grams can be explained by its words. Drop --explain."
            )

    def __call__(self, number: int, tables: Iterable[pd.DataFrame]) -> tuple[pd.DataFrame, Tally]:
        tally = Tally()

        def answered() -> Iterator[pd.DataFrame]:
            nonlocal tally
            for chunk in map(self.reader.read, tables):
                scored = ScoredChunk.of(chunk, score_on_the_scale(self.scorer, chunk.answered_rows))
                tally += Tally.of(scored)
                yield self._with_answers(scored)

        if self.parts:
            self.parts.write(number, answered())
            return pd.DataFrame(), tally
        rows = pd.concat(answered())
        return rows, tally

    def _with_answers(self, chunk: ScoredChunk) -> pd.DataFrame:
        """The table's own columns, then `prediction`, `p_<label>`, `status` and any others."""
        scorer, labels = self.scorer.description, chunk.scores.labels
        added = self._answers(chunk).reindex(range(len(chunk.table)))
        added["status"] = chunk.rows["status"].array.astype("str")
        if scorer.predictor and self.explain:
            words = scorer.predictor.model.explain(chunk.answered_rows, labels)
            added["explanation"] = pd.Series(words, index=chunk.answered, dtype="str")
        if scorer.predictor and scorer.gives_probabilities:
            # It takes the same prefix as `prediction`, so that it can't pass for another model's.
            rank = RANK.replace("prediction", free_name("prediction", chunk.table.columns))
            added[rank] = pd.Series(labels + 1, index=chunk.answered, dtype="Int64")
        new = {free_name(name, chunk.table.columns): cells.array for name, cells in added.items()}
        return chunk.table.assign(**new)

    def _answers(self, chunk: ScoredChunk) -> pd.DataFrame:
        scorer = self.scorer.description
        labels = scorer.scale.display(chunk.scores.labels)
        columns = {"prediction": labels}
        if scorer.gives_probabilities:
            for rank, label in enumerate(scorer.scale.labels):
                columns[f"p_{label}"] = chunk.scores.probabilities[:, rank]
        answers = pd.DataFrame(columns, index=chunk.answered)
        return answers.astype({"prediction": _NULLABLE_TYPES.get(labels.dtype.kind, "str")})


@dataclass
class Predictions:
    """`tally` and `notes` are complete once `chunks` has run to its end."""

    job: Predicting
    table: Table
    workers: Workers
    first_notes: list[Note]
    tally: Tally = field(default_factory=Tally)

    def chunks(self) -> Generator[pd.DataFrame, None, None]:
        # Rows that come back do so a chunk at a time, as a whole piece may not fit in memory.
        columns, in_parts = self.job.reader.needed_columns(), bool(self.job.parts)
        tasks = self.workers.run(self.job, self.table, columns, whole_pieces=in_parts)
        with saying_what_was_used(self.job.scorer), closing(tasks):
            for done in tasks:
                rows, tally = done.result
                self.tally += tally
                yield rows

    @property
    def notes(self) -> list[Note]:
        return [*self.tally.notes(self.job.reader), *self.first_notes]

    @property
    def number_formats(self) -> dict[str, str]:
        return {f"p_{label}": PERCENT for label in self.job.scorer.description.scale.labels}
