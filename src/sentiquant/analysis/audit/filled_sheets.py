"""One or more filled-in sheets as the audit of a table."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.labels import Candidates, Labels, LabelSource, Population, within
from sentiquant.analysis.audit.matching import Match, match_all, without
from sentiquant.analysis.audit.searching import SameTexts, SheetSearch
from sentiquant.analysis.audit.sheet import (
    LABEL,
    Draw,
    Sheet,
    one_for_each_position,
    read_draws,
)
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scorers.base import Description
from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.scales import Scale


class FilledSheets(SheetSearch, LabelSource[SameTexts]):
    def __init__(self, sheets: Sequence[Sheet], reader: Reader, table_name: str) -> None:
        super().__init__(sheets, reader)
        self._sheets, self._table_name = sheets, table_name
        self._name = listed([sheet.name for sheet in sheets])
        self._draws: dict[Scale, list[Draw]] = {}

    def candidates(self, found: SameTexts) -> Candidates:
        return found.candidates

    def check(self, scale: Scale) -> None:
        self._labelled_draws(scale)

    def labels(self, found: SameTexts, scorer: Description, reader: Reader) -> Labels:
        name, draws = self._name, self._labelled_draws(scorer.scale)
        matches = match_all(draws, found, self._table_name)
        gone = sum(draw.rows["filled"].sum() for draw in draws)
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
            found.candidates.chunk_starts,
            populations=[Population(each.spans, each.draw.design.where) for each in auditing],
            mixed_in=_mixed_in(auditing, range(found.all_texts.rows)),
            complete=not gone and all(draw.rows["size"].isna().all() for draw in draws),
            has_a_known_scale=all(sheet.scale for sheet in self._sheets),
            notes=list(_notes(draws, gone)),
        )

    def _labelled_draws(self, scale: Scale) -> list[Draw]:
        if scale not in self._draws:
            self._draws[scale] = read_draws(self._sheets, scale)
        draws = self._draws[scale]
        if not any(draw.rows["y"].notna().any() for draw in draws):
            raise InputError(f"{self._name}: no row has a label yet. Fill in the column `{LABEL}`.")
        return draws


def _can_audit(rows: pd.DataFrame, scorer: Description) -> bool:
    return not scorer.has_trained_on(rows.dropna(subset="y")).all()


def _joined(matches: list[Match], auditing: list[Match], found: SameTexts) -> pd.DataFrame:
    """All the labelled rows. Draws from the same row share it, by how densely each is labelled.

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


def _could_have_drawn(other: Match, own: Match, found: SameTexts) -> np.ndarray:
    """For each of `own`'s rows, whether the other draw could have had it."""
    positions = own.rows["position"].to_numpy()
    kept = np.isin(positions, found.kept_by[other.draw.design.where])
    if not other.in_order:
        return kept & (_frame(other) == _frame(own))
    return kept & within(other.spans, positions)


def _frame(each: Match) -> tuple[object, ...]:
    """A key that is equal for draws from the same rows."""
    return each.draw.file_mark, each.draw.design.skipped


def _mixed_in(matches: list[Match], whole: range) -> int:
    """The rows that no draw speaks for. Those mixed into one may be what a later one is from."""
    if not (at_most := sum(each.mixed_in for each in matches)):
        return 0
    outside = without(whole, [span for each in matches for span in each.spans])
    own_rows = sum({_frame(each): each.own_rows for each in matches}.values())
    largest_file = max(each.draw.design.file_rows for each in matches)
    unexplained = len(whole) - sum(map(len, outside)) - min(own_rows, largest_file)
    return int(np.clip(unexplained, 0, at_most))


def _notes(draws: list[Draw], gone: int) -> Iterator[str]:
    for draw in draws:
        if not draw.rows["filled"].any():
            yield f"{draw.name} has no label yet, and is left out."
    if corrected := sum(draw.corrected for draw in draws):
        yield f"Where a smaller and a larger sheet differ ({corrected:,}), the larger one counts."
    if gone:
        yield f"{gone:,} labels are for rows that are no longer in the file, and are left out."
