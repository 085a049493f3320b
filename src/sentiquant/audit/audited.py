"""Shares that rest on an audit: its labels, put back on the rows that they were drawn from."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sentiquant.analysis.reader import Answered, Reader
from sentiquant.audit.sheet import Census, read_labels, row_marks
from sentiquant.data.keys import text_keys
from sentiquant.errors import InputError
from sentiquant.quantify.correction import Audit, Correction
from sentiquant.quantify.estimates import Estimate, as_shares, checked_level
from sentiquant.scales import OrderedScale


class AuditBasis:
    name = "audit"

    def __init__(
        self,
        reader: Reader,
        sheet: pd.DataFrame,
        tables: Iterable[pd.DataFrame],
        where: str,
        level: float,
        width: float,
    ) -> None:
        """Reads `tables` once to find the sheet's rows. `tally` must then be given the same."""
        if not 0 < width < 1:
            raise InputError(f"--width is a number between 0 and 1, such as 0.1, not {width:g}.")
        self.predictor, self.level, self.width = reader.predictor, checked_level(level), width
        scale = self.predictor.scale
        rows, self._starts = _find(read_labels(sheet, scale, where), reader, tables, where)
        fresh = ~self.predictor.has_trained_on(text_keys(rows))
        if not fresh.any():
            raise InputError(
                f"{where}: the model trained on all {len(rows):,} labelled rows, so they can't "
                "audit it. Draw a new sheet with `sentiquant audit`."
            )
        self._positions, self._weights = (
            rows["position"].to_numpy(),
            fresh * rows["weight"].to_numpy(),
        )
        self._truth, self._trained_on = as_shares(scale, rows["y"].to_numpy()), (~fresh).sum()

        outputs = self.predictor.outputs(self.predictor.scores(rows[fresh]))
        self._audit = Audit(outputs.probabilities, self._truth[fresh])
        self._errors = np.abs(outputs.labels - rows["y"].to_numpy()[fresh])

    def tally(self, result: Answered, chunk: int) -> np.ndarray:
        probabilities, at = result.outputs.probabilities, self._positions - self._starts[chunk]
        here = (at >= 0) & (at < len(probabilities))
        truth, weights = np.zeros(probabilities.shape), np.zeros(len(probabilities))
        truth[at[here]], weights[at[here]] = self._truth[here], self._weights[here]
        return self._audit.tally(probabilities, truth, weights)

    def estimate(self, sums: np.ndarray, rows: np.ndarray) -> Estimate:
        errors = self.predictor.errors
        return Correction(sums, rows, errors.label_spread if errors else 1.0).estimate(self.level)

    def notes(self, sums: np.ndarray, rows: np.ndarray) -> list[str]:
        level, width = self.level, self.width
        result = f"The model is off by {self._errors.mean():.3g} on average"
        if isinstance(self.predictor.scale, OrderedScale):
            result = f"The model's accuracy is {np.mean(self._errors == 0):.1%}"
        needed = Correction(sums, rows).labels_needed(width, level)
        notes = [
            f"The {100 * level:g}% intervals rest on an audit of {len(self._errors):,} rows, and "
            "hold even if these texts differ from the training texts.",
            f"{result} on the audit.",
            f"About {needed:,} more labels, spread over the groups, would bring the intervals' "
            f"mean width to {width:g}."
            if needed
            else f"The intervals' mean width is within {width:g}.",
        ]
        if self._trained_on:
            notes.append(
                f"The model trained on {self._trained_on:,} more labelled rows. Their labels are "
                "counted, but don't audit it."
            )
        return notes

    def warning(self, sums: np.ndarray, rows: np.ndarray) -> str | None:
        return None


def _find(
    labels: pd.DataFrame, reader: Reader, tables: Iterable[pd.DataFrame], where: str
) -> tuple[pd.DataFrame, list[int]]:
    """The rows with these labels, and the position at which each table starts."""
    census, parts, starts = Census(), [], []
    wanted = np.array([int(text, 16) for text in labels["text"]], dtype=np.uint64)
    for table in tables:
        read = reader.read(table)
        starts.append(census.rows)
        counted = census.add(read.rows["text"].iloc[read.answered])
        likely = np.isin(counted["hash"].to_numpy() >> np.uint64(16), wanted)
        marks = row_marks(read.table.iloc[read.answered[likely]], counted[likely])
        texts = read.rows.iloc[read.answered[likely]]
        parts.append(marks.assign(words=texts["text"].array, aspect=texts["aspect"].array))
    numbers, candidates = labels.index, pd.concat(parts)
    labels = labels.reset_index(drop=True).assign(row=range(len(labels)))
    if (foreign := labels["file"] != census.file).any():
        raise InputError(
            f"{where}, row {numbers[foreign.argmax()]}: it was drawn from another file, or "
            "the file's texts have changed since. Use the file, --text and --aspects that `audit` "
            "was given, or draw a new sheet."
        )

    # The same cells find a row in a re-sorted file, and the same place in a re-saved one.
    found = []
    for keys in (["text", "cells"], ["text", "position"]):
        labels = labels.sort_values("position")
        left, right = (t.assign(copy=t.groupby(keys).cumcount()) for t in (labels, candidates))
        found.append(left[[*keys, "copy", "row", "weight", "y"]].merge(right, on=[*keys, "copy"]))
        labels = labels[~labels["row"].isin(found[-1]["row"])]
        candidates = candidates[~candidates["position"].isin(found[-1]["position"])]
    if len(labels):
        raise InputError(
            f"{where}, row {numbers[labels.index[0]]}: this row can't be found, because the file "
            "was both edited and re-sorted after `audit`. Use the file as it was then."
        )
    rows = pd.concat(found, ignore_index=True).sort_values("position")
    return rows[["aspect", "position", "weight", "y"]].assign(text=rows["words"]), starts
