"""Running a job over a table, here or on workers, which read their own pieces where they can."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import pandas as pd

from sentiquant.files.pieces import Piece
from sentiquant.files.places import Place
from sentiquant.files.source import Batch, Table
from sentiquant.runtime.cluster import cluster, pool

R = TypeVar("R")
Job = Callable[[int, Iterable[pd.DataFrame]], R]  # takes a task's number and its chunks


class Done(NamedTuple, Generic[R]):
    piece_number: int
    result: R
    notes: list[str]  # about how the piece was read


@dataclass(frozen=True)
class Workers:
    """The processes that do a job. By default there are none, and this one does it."""

    scheduler: Any = None  # an address, or a local cluster

    def run(
        self,
        job: Job[R],
        table: Table,
        columns: Sequence[str],
        *,
        others: bool = True,
        whole_pieces: bool = True,
    ) -> Generator[Done[R], None, None]:
        """Yield results in the table's order. With `whole_pieces` a task may have many chunks."""
        with pool(_Task(job), scheduler=self.scheduler) as running:

            def readers(file: Place) -> int:
                return running.workers if whole_pieces and running.all_agree(file.stamp) else 0

            for done in running.map(table.batches(columns, others=others, readers=readers)):
                for message in done.notes:
                    table.note(message)
                yield done


ALONE = Workers()


@contextmanager
def start_workers(count: int | None, scheduler: str | None) -> Iterator[Workers]:
    with cluster(count, scheduler) as running:
        yield Workers(running)


@dataclass(frozen=True)
class _Task(Generic[R]):
    job: Job[R]

    def __call__(self, number: int, batch: Batch) -> Done[R]:
        notes: list[str] = []
        chunks = batch.rows.chunks(notes.append) if isinstance(batch.rows, Piece) else [batch.rows]
        return Done(batch.piece_number, self.job(number, chunks), notes)
