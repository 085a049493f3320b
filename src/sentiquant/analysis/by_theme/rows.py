"""A table's rows, each with its main theme and its label toward every theme."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pandas as pd

from sentiquant.analysis.by_theme.scores import ThemeScores
from sentiquant.analysis.by_theme.totals import ThemeCounting
from sentiquant.analysis.scan.reader import Chunk, free_name
from sentiquant.analysis.themes.columns import theme_column
from sentiquant.files.cells import as_text
from sentiquant.files.source import Table
from sentiquant.scales import Scale

_DIGITS = 4  # of a value on a range


def rows_with_themes(table: Table, counting: ThemeCounting) -> Iterator[pd.DataFrame]:
    """The table's own columns, `theme`, and a column `theme: NAME` for each theme.

    A row with no text to answer has none of them.
    """
    reader, basis = counting.scorer.reader, counting.scoring.basis
    with closing(table.chunks([*reader.needed_columns(), *basis.columns])) as chunks:
        for chunk in chunks:
            yield _with_themes(reader.read(chunk), counting)


def _with_themes(chunk: Chunk, counting: ThemeCounting) -> pd.DataFrame:
    rows, _ = counting.with_themes(counting.scoring.basis.score(chunk))
    scores = counting.scorer.score(rows.answered_rows, rows.scores.probabilities)
    if audit := counting.audit:
        located = audit.labels.locate(rows)
        scores = audit.as_labelled(audit.held_out(scores, located), located)

    cells = {"theme": np.take(counting.themes.names, _main_theme(scores))}
    for theme, name in enumerate(counting.themes.phrases):
        labels = _labels(scores.toward[:, theme], counting.tones.scale)
        cells[theme_column(name)] = np.where(scores.mentioned[:, theme], labels, "")
    new = pd.DataFrame(cells, rows.answered, dtype="str")
    new = new.reindex(range(len(chunk.table)), fill_value="")
    taken = chunk.table.columns
    return chunk.table.assign(**{free_name(name, taken): own.array for name, own in new.items()})


def _main_theme(scores: ThemeScores) -> np.ndarray:
    strength = np.c_[scores.matches.strength, np.zeros(len(scores.mentioned))]
    return np.where(scores.mentioned, strength, -np.inf).argmax(axis=1)


def _labels(toward: np.ndarray, scale: Scale) -> np.ndarray:
    if scale.ordered:
        return as_text(pd.Series(scale.labels)).to_numpy(object)[toward.argmax(axis=1)]
    return np.array([f"{value:.{_DIGITS}g}" for value in scale.figures(toward)[:, 0]], dtype=object)
