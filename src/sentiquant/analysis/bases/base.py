"""What shares and their intervals rest on: a scorer's validation, an audit, or a plain count."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.base import ScoredChunk, Scorer
from sentiquant.files.source import Table
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.sums import Sums

S = TypeVar("S", bound=Sums)


class Finding(NamedTuple):
    estimate: Estimate
    notes: list[str]  # what its intervals rest on, in words
    bases: np.ndarray | None = None  # each group's, where some are not the basis's own name
    labels_needed: int | None = None  # more of an audit's, if any number reaches its width


class Basis(Protocol[S]):
    name: str  # as the column `basis` has it
    quantifier: str | None  # its name, if one makes the shares

    @property
    def scorer(self) -> Scorer:
        """The one whose answers it takes."""

    @property
    def columns(self) -> Sequence[str]:
        """Those that it reads, beside the reader's."""

    def audited(self, chunk: Chunk) -> np.ndarray:
        """The positions of the rows whose labels it knows."""

    def row_sums(self, chunk: ScoredChunk) -> S:
        """What each answered row adds to its group."""

    def estimate(self, sums: S, effective_rows: np.ndarray) -> Finding:
        """For groups that each have an answered row. A sample is worth fewer rows than that."""

    def given(self, whole: S) -> "Basis":
        """The basis that holds once all the rows are seen. `whole` adds them up."""

    @property
    def warning(self) -> str | None:
        """A reason to doubt the figures."""


class Audit(Protocol):
    """Labels for a random sample of a table's rows."""

    def basis(
        self,
        table: Table,
        grouping: Grouping,
        scorer: Scorer,
        reader: Reader,
        level: float,
        workers: Workers,
    ) -> Basis:
        """Finds the labelled rows in the table."""
