"""What became of a table's rows, and the notes that say so."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.scan.reader import Chunk, Reader, Status
from sentiquant.console import first_few
from sentiquant.text.masking import masked

_CELLS_KEPT, _CELLS_SHOWN, _CELL_LENGTH = 1000, 5, 60
_IN_WORDS = {
    Status.BLANK: "with a blank text or a non-answer, left unanswered",
    Status.NO_NAME: "with no listed name, left unanswered",
    Status.NO_LABEL: "with no label",
    Status.UNREADABLE: "that the model can't read",
    Status.REFUSED: "that the LLM or its server refused",
    Status.INVALID: "with an invalid answer from the LLM",
    Status.NO_ASPECT: "with no aspect, answered from the text alone",
    Status.CUT: "too long for the model, answered from their beginning",
}


@dataclass(frozen=True)
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    names_found: set[str] = field(default_factory=set)
    no_labels: Counter[str] = field(default_factory=Counter)  # the commonest such cells
    corrected: int = 0  # rows whose label is not the one that their probabilities gave
    weightless: int = 0

    @classmethod
    def of(cls, chunk: Chunk) -> Self:
        rows, no_labels = chunk.rows, Counter[str]()
        if "cell" in rows:
            cells = rows["cell"][rows["status"] == Status.NO_LABEL]
            for cell, count in cells.value_counts().head(_CELLS_KEPT).items():
                no_labels[masked(cell)[:_CELL_LENGTH]] += count
        return cls(
            statuses=Counter(rows["status"].value_counts().to_dict()),
            names_found=set(rows["name"].unique()) if "name" in rows else set(),
            no_labels=no_labels,
            corrected=int(chunk.answered_rows["corrected"].sum()) if "corrected" in rows else 0,
            weightless=chunk.weightless,
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.statuses + other.statuses,
            self.names_found | other.names_found,
            Counter(dict((self.no_labels + other.no_labels).most_common(_CELLS_KEPT))),
            self.corrected + other.corrected,
            self.weightless + other.weightless,
        )

    def summary(self) -> str:
        counts = [
            f"{self.statuses[status]:,} {words}"
            for status, words in _IN_WORDS.items()
            if self.statuses[status]
        ]
        if self.weightless:
            counts.append(f"{self.weightless:,} more with a weight of 0, left out")
        return "; ".join([f"Rows: {self.statuses.total():,}", *counts])

    def notes(self, reader: Reader) -> list[Note]:
        """Notes on `--where`, the list of names, and rows that got no answer."""
        notes: list[str | None] = []
        if reader.where:
            notes.append(f"Only the rows with {reader.where} are counted.")
        elif reader.names:
            notes.append(reader.names.never_found(self.names_found))
        fate = (
            "The audit speaks for them too" if reader.is_audited else "They are not in the figures"
        )
        if unreadable := self.statuses[Status.UNREADABLE]:
            notes.append(
                f"The model can't read {unreadable:,} of the texts, as most of their characters "
                f"are unknown to it. {fate}. A model of their language would read them."
            )
        if no_answer := sum(self.statuses[status] for status in Status.LEFT_BY_AN_LLM):
            notes.append(f"The LLM gave no label to {no_answer:,} of the texts. {fate}.")
        if column := reader.answers:
            if no_label := self.statuses[Status.NO_LABEL]:
                notes.append(
                    f"{no_label:,} rows have no label in the column {column.name!r}: "
                    f"{self._commonest_no_labels()}. {fate}."
                )
            if self.corrected:
                notes.append(
                    f"In {self.corrected:,} of the rows, {column.name!r} is not the label that "
                    "the `p_` columns gave. It is taken as corrected, and counts in their place."
                )
            notes.append(column.assumption)
        return Kind.READING.notes(*notes)

    def _commonest_no_labels(self) -> str:
        ranked = sorted(self.no_labels.items(), key=lambda counted: (-counted[1], counted[0]))
        shown = [f"{count:,} {repr(cell) if cell else 'empty'}" for cell, count in ranked]
        return first_few(shown, _CELLS_SHOWN)
