"""The one way from a table and a scorer to shares of opinion."""

from sentiquant.analysis.basis import Audit, Basis
from sentiquant.analysis.counts import Counting
from sentiquant.analysis.grouping import Grouping
from sentiquant.analysis.reader import Reader
from sentiquant.analysis.result import Result
from sentiquant.analysis.scorer import Scorer
from sentiquant.analysis.validated import ValidationBasis
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.quantify.estimates import LEVEL, checked_level
from sentiquant.runtime.cluster import pool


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
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """With an audit the table is read twice: first to find the labelled rows."""
    level = checked_level(level)
    columns = grouping.needed_columns(reader)
    basis: Basis
    if audit:
        basis = audit.basis(table.chunks(columns), scorer, reader, level)
    else:
        basis = ValidationBasis(scorer, level, watch_drift=watch_drift)

    counting = Counting(scorer, reader, grouping, basis, examples_a_label)
    with pool(counting, workers, scheduler) as running:
        counts = counting.total(running.map(table.chunks(columns, others=False)))
    try:
        return Result(counts, scorer.scale, grouping, basis, level)
    except InputError as error:  # what the dates mean is known only now
        raise InputError(f"{table.name}: {error}") from error
