"""The one way from a table and a scorer to shares of opinion."""

from contextlib import closing
from itertools import groupby

from sentiquant.analysis.basis import Audit, Basis
from sentiquant.analysis.counts import Counting
from sentiquant.analysis.grouping import Grouping
from sentiquant.analysis.reader import Reader
from sentiquant.analysis.result import Result
from sentiquant.analysis.scorer import Scorer
from sentiquant.analysis.spread import ALONE, Workers
from sentiquant.analysis.validated import ValidationBasis
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.quantify.estimates import LEVEL, checked_level


def estimate_shares(
    table: Table,
    scorer: Scorer,
    reader: Reader,
    grouping: Grouping,
    *,
    level: float = LEVEL,
    audit: Audit | None = None,
    watch_drift: bool = True,
    examples_a_label: int = 0,
    workers: Workers = ALONE,
) -> Result:
    """With an audit the table is read twice: first to find the labelled rows."""
    level = checked_level(level)
    columns = grouping.needed_columns(reader)
    basis: Basis
    if audit:
        basis = audit.basis(table, columns, scorer, reader, level, workers)
    else:
        basis = ValidationBasis(scorer, level, watch_drift=watch_drift)

    counting = Counting(scorer, reader, grouping, basis, examples_a_label)
    with closing(workers.run(counting, table, columns, others=False)) as tasks:
        # A worker adds up the piece that it reads. So must this, or the last digits would differ.
        pieces = groupby(tasks, key=lambda done: done.piece_number)
        totals = (counting.total(done.result for done in piece) for _, piece in pieces)
        counts = counting.total(totals)
    try:
        return Result(counts, scorer.scale, grouping, basis, level, reader.notes(counts.tally))
    except InputError as error:  # what the dates mean is known only now
        raise InputError(f"{table.name}: {error}") from error
