"""One or more filled-in sheets as the audit of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.labels import Labels, Population, within
from sentiquant.analysis.audit.matching import Match, match_all, without
from sentiquant.analysis.audit.searching import Search, search
from sentiquant.analysis.audit.sheet import (
    LABEL,
    Sample,
    Sheet,
    one_for_each_position,
    read_samples,
)
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.console import listed
from sentiquant.data.keys import text_keys
from sentiquant.errors import InputError
from sentiquant.files.source import Table


@dataclass(frozen=True)
class FilledSheets:
    sheets: Sequence[Sheet]

    def find(
        self, table: Table, scorer: Scorer, reader: Reader, by: Sequence[str], workers: Workers
    ) -> Labels:
        name = listed([sheet.name for sheet in self.sheets])
        samples = read_samples(self.sheets, scorer.scale)
        if not any(map(_has_labels, samples)):
            raise InputError(f"{name}: no row has a label yet. Fill in the column `{LABEL}`.")
        found = search(samples, table, reader, by, workers)
        matches = match_all(samples, found)
        gone = sum(sample.rows["filled"].sum() for sample in samples)
        gone -= sum(each.rows["filled"].sum() for each in matches)
        # Labels of rows that hold no opinion are left out.
        matches = [
            each._replace(rows=each.rows[each.rows["filled"] & each.rows["answered"]])
            for each in matches
        ]
        if not any(each.rows["y"].notna().any() for each in matches):
            raise InputError(
                f"{name}: all its labelled rows are non-answers, or have dropped off. Label others."
            )
        auditing = [each for each in matches if _can_audit(each.rows, scorer)]
        rows = _joined(matches, auditing, found)
        return Labels(
            name,
            rows.assign(in_part=rows["position"].isin(found.kept_by[reader.where])),
            found.chunk_starts,
            populations=[Population(each.spans, each.sample.design.where) for each in auditing],
            strangers=_strangers(auditing, range(found.census.rows)),
            complete=not gone,
            has_a_known_scale=all(sheet.scale for sheet in self.sheets),
            notes=list(_notes(samples, gone)),
        )


def _has_labels(sample: Sample) -> bool:
    return sample.rows["y"].notna().any()


def _can_audit(rows: pd.DataFrame, scorer: Scorer) -> bool:
    return not scorer.has_trained_on(text_keys(rows.dropna(subset="y"))).all()


def _joined(matches: list[Match], auditing: list[Match], found: Search) -> pd.DataFrame:
    """Samples that were drawn from the same row share it, by how densely each is labelled.

    This is Hartley's estimator for overlapping frames (1962).
    """
    parts = []
    for number, own in enumerate(each for each in matches if len(each.rows)):
        rows = own.rows.assign(stratum=f"{number} " + own.rows["stratum"])
        density = _density(own)
        rivals = sum(
            _density(other) * _could_have_drawn(other, own, found)
            for other in auditing
            if other is not own
        )
        parts.append(rows.assign(weight=rows["weight"] * density / (density + rivals)))
    rows = pd.concat(parts, ignore_index=True)
    weights = rows.groupby("position")["weight"].transform("sum")
    return one_for_each_position(rows.assign(weight=weights))


def _density(each: Match) -> float:
    return len(each.rows) / max(each.rows["weight"].sum(), 1)


def _could_have_drawn(other: Match, own: Match, found: Search) -> np.ndarray:
    """For each of `own`'s rows."""
    positions = own.rows["position"].to_numpy()
    kept = np.isin(positions, found.kept_by[other.sample.design.where])
    if not other.in_order:
        return kept & (_frame(other) == _frame(own))
    return kept & within(other.spans, positions)


def _frame(each: Match) -> tuple[object, ...]:
    """The same for samples of the same rows."""
    return each.sample.file_mark, each.sample.design.skipped


def _strangers(matches: list[Match], whole: range) -> int:
    """One sample's strangers may be the rows that a later one was drawn from."""
    if not (at_most := sum(each.strangers for each in matches)):
        return 0
    outside = without(whole, [span for each in matches for span in each.spans])
    own_rows = sum({_frame(each): each.own_rows for each in matches}.values())
    largest_file = max(each.sample.design.file_rows for each in matches)
    unexplained = len(whole) - sum(map(len, outside)) - min(own_rows, largest_file)
    return int(np.clip(unexplained, 0, at_most))


def _notes(samples: list[Sample], gone: int) -> Iterator[str]:
    for sample in samples:
        if not sample.rows["filled"].any():
            yield f"{sample.name} has no label yet, and is left out."
    if gone:
        yield f"{gone:,} labels are for rows that are no longer in the file, and are left out."
