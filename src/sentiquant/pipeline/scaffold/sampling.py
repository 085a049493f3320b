"""The random sample of a file's distinct texts that a teacher is to label."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.notes import Note, in_order
from sentiquant.analysis.run import Run
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scan.tally import Tally
from sentiquant.analysis.scorers.base import Scorer, score_on_the_scale
from sentiquant.data.keys import text_keys
from sentiquant.data.tables import pick_columns
from sentiquant.scales import Scale


class TextSample(NamedTuple):
    rows: pd.DataFrame  # `text`, `aspect` and `group`; from a column, `y` and `p_<label>` too
    scale: Scale
    lines: list[str]


def draw_texts(run: Run, group: str | None, size: int) -> TextSample:
    """Keep the texts with the lowest hashes, a chunk at a time. No model is run.

    Copies share a hash, so each text has one chance. A larger sample holds every smaller one.
    """
    scorer, reader, notes = _open(run)
    columns = {"group": group} if group else {}
    tally, known, kept = Tally(), 0, pd.DataFrame()
    for chunk in _chunks(run, reader, columns):
        tally += Tally.of(chunk)
        rows = _candidates(chunk, columns, None if run.model else scorer)
        is_known = scorer.description.has_trained_on(rows)
        known += is_known.sum()
        rows = rows.assign(key=text_keys(rows))[~is_known]
        both = pd.concat([kept, rows], ignore_index=True)
        kept = both.drop_duplicates("key").nsmallest(size, "key")

    lines = [tally.summary(), *in_order([*tally.notes(reader), *notes])]
    if known:
        lines.append(f"Set aside {known:,} rows that the teacher trained on.")
    rows = kept.drop(columns="key").reset_index(drop=True)
    return TextSample(_without_idle_probabilities(rows), scorer.description.scale, lines)


def _open(run: Run) -> tuple[Scorer, Reader, list[Note]]:
    if run.model:
        return run.model, run.reader, list(run.model.description.notes)
    predictions = run.predict()  # its first pass finds the column's scale
    return predictions.job.scorer, predictions.job.reader, predictions.first_notes


def _chunks(run: Run, reader: Reader, columns: Mapping[str, str]) -> Iterator[Chunk]:
    needed = [*reader.needed_columns(), *columns.values()]
    return map(reader.read, run.table.chunks(needed, others=False))


def _candidates(chunk: Chunk, columns: Mapping[str, str], column: Scorer | None) -> pd.DataFrame:
    """The rows that can be answered, with the answers of a `column`."""
    rows = chunk.answered_rows[["text", "aspect"]].assign(group="")
    if columns:
        rows["group"] = pick_columns(chunk.table, columns)["group"].array[chunk.answered]
    if not column:
        return rows
    scores = score_on_the_scale(column, chunk.answered_rows)
    labels = column.description.scale.labels
    probabilities = {f"p_{label}": scores.probabilities[:, n] for n, label in enumerate(labels)}
    return rows.assign(y=scores.labels, **probabilities)


def _without_idle_probabilities(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave them out if they only repeat the labels."""
    probabilities = rows.filter(regex="^p_")
    return (
        rows.drop(columns=probabilities.columns) if np.isin(probabilities, [0, 1]).all() else rows
    )
