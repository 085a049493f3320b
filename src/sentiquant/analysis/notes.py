"""What is said beside the figures. Code picks notes by their kind, and never reads their text."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    SYNTHETIC = auto()  # the model's training data was made up
    SCORER = auto()  # how its answers are counted
    READING = auto()  # which rows are counted
    REPEATS = auto()  # a text or a respondent that is much of a group
    FIGURES = auto()  # what they mean, and what their intervals rest on
    DOUBT = auto()  # a reason to distrust them, which is a warning in Python

    def notes(self, *texts: str | None) -> list["Note"]:
        """A note of this kind for each text that is not empty."""
        return [Note(self, text) for text in texts if text]

    def texts(self, notes: Iterable["Note"]) -> list[str]:
        """The texts of the notes that are of this kind."""
        return [note.text for note in notes if note.kind is self]


class Note(NamedTuple):
    kind: Kind
    text: str


def in_order(notes: Iterable[Note]) -> list[str]:
    """The texts by kind, so that a reason for doubt comes last."""
    return [note.text for note in sorted(notes, key=lambda note: note.kind.value)]
