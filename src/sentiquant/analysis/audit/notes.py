"""What an audit's intervals rest on, in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.analysis.audit.labels import Labels
from sentiquant.analysis.audit.sheet import CANT_TELL
from sentiquant.analysis.request import LEVEL
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scorers.base import Description
from sentiquant.inference.recalibration import AuditSums

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class AuditNotes:
    basis: str
    promise: str  # where all the rows were audited
    opening: list[str]
    closing: list[str]
    weights_add_up: bool  # to the rows that are looked at, if every group has a label
    the_rest: str  # why they may not

    @classmethod
    def of(
        cls,
        labels: Labels,
        fresh: np.ndarray,
        misses: np.ndarray,
        scorer: Description,
        reader: Reader,
        level: float,
    ) -> Self:
        """`fresh` marks the labelled rows that the scorer didn't train on."""
        decided = labels.rows["y"].notna().to_numpy()
        holds = "even if these texts differ from the training texts"
        if not scorer.predictor:
            holds = "however good or bad the answers that it corrects"
        rows = f"{(fresh & decided).sum():,} rows"
        if not labels.rows["in_part"].all():
            rows += f" ({(fresh & decided & labels.rows['in_part']).sum():,} in this part)"
        basis = f"The {100 * level:g}% intervals rest on an audit of {rows}"
        promise = (
            "" if labels.warning or labels.mixed_in else f", and hold {how_often(level)}, {holds}"
        )
        opening = [*labels.notes, *_accuracy(misses, scorer)]

        closing = []
        if undecided := (~decided).sum():
            closing.append(
                f"{undecided:,} more rows are labelled “{CANT_TELL}”, {np.mean(~decided):.0%} of "
                "the audit. The intervals allow for all such rows to have any one label."
            )
        if labels.mixed_in:
            closing.append(
                f"About {labels.mixed_in:,} rows weren't audited, and lie among the others, where "
                "they can't be told apart. Each interval allows for its group to hold them all. "
                "Keep the file in the order in which its rows came, and they can be."
            )
        if trained_on := (~fresh & decided).sum():
            closing.append(
                f"The model trained on {trained_on:,} more labelled rows. Their labels are "
                "counted, but don't audit it."
            )
        weights_add_up = labels.complete and not (labels.mixed_in or reader.leaves_rows_out)
        the_rest = "are in groups with no label yet"
        if scorer.predictor:
            the_rest = f"were the model's training rows, or {the_rest}"
        return cls(basis, promise, opening, closing, weights_add_up, the_rest)

    def about(self, sums: AuditSums) -> list[str]:
        rows, unaudited = sums.count.sum(), sums.unaudited_count.sum()
        notes = [f"{self.basis}{'' if unaudited else self.promise}.", *self.opening]
        if unaudited:
            notes.append(
                f"{unaudited:,.0f} of the {rows:,.0f} rows were not audited: they are newer than "
                "the audit, or outside what it was drawn from. They get its correction, with "
                "wider intervals, and `basis` marks their groups."
            )
        spoken_for = (sums.weights + sums.labelled + sums.undecided_weights).sum()
        represented = spoken_for / max(rows - unaudited, 1)
        if self.weights_add_up and represented < _NEARLY_ALL:
            which = "other rows" if unaudited else "rows"
            notes.append(
                f"The labels stand for {represented:.0%} of the {which}. The rest {self.the_rest}, "
                "and are taken to be much like them."
            )
        return [*notes, *self.closing]


def how_often(level: float) -> str:
    return "about nine times in ten" if level == LEVEL else f"about {100 * level:g}% of the time"


def _accuracy(misses: np.ndarray, scorer: Description) -> Iterator[str]:
    whose = "column" if scorer.inputs.answer_column else "model"
    if len(misses) and scorer.scale.ordered:
        yield f"The {whose}'s accuracy is {np.mean(misses == 0):.1%} on the audit."
    elif len(misses):
        yield f"The {whose} is off by {misses.mean():.3g} on average on the audit."
