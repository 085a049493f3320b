"""The one way from a table and a scorer to shares of opinion."""

from contextlib import closing
from itertools import groupby

from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.bases.base import Audit, Basis
from sentiquant.analysis.bases.counted import LabelsBasis, UncorrectedBasis
from sentiquant.analysis.bases.validated import trained_basis
from sentiquant.analysis.scan.forecast import SAMPLE_ADVICE, forecast
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.sampling import Sampling
from sentiquant.analysis.scan.scoring_pass import Counting
from sentiquant.analysis.scan.theme_sample import ThemeChoice
from sentiquant.analysis.scan.views import EACH_LABEL, Measuring
from sentiquant.analysis.scan.workers import ALONE, Workers
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.inference.estimate import LEVEL, checked_level


def estimate_shares(
    table: Table,
    scorer: Scorer,
    reader: Reader,
    grouping: Grouping,
    *,
    level: float = LEVEL,
    audit: Audit | None = None,
    sampling: Sampling | None = None,
    measuring: Measuring = EACH_LABEL,
    theme_choice: ThemeChoice | None = None,
    examples_a_label: int = 0,
    workers: Workers = ALONE,
) -> Result:
    """An audit, a sample, themes and an encoder each have the table read once more beforehand."""
    level, views = checked_level(level), measuring.on(scorer.scale)
    about_part = reader.check_where(table)
    basis: Basis
    if audit:
        reader = reader.for_an_audit()
        basis = audit.basis(table, grouping, scorer, reader, level, workers)
    elif scorer.validated:
        basis = trained_basis(scorer, level)
    elif scorer.answer_column and scorer.answer_column.is_true:
        if sampling:
            raise InputError("True labels take no time to score. Drop --sample.")
        basis = LabelsBasis(scorer, level)
    else:
        basis = UncorrectedBasis(scorer, level)

    sample = sampling.draw(table, reader, grouping, basis.audited, workers) if sampling else None
    if scorer.cache and grouping.periods and not sample:
        # Drawing reads every date, so that a bad one stops the run before the encoder starts.
        Sampling(1).draw(table, reader, grouping, basis.audited, workers)
    columns = [*grouping.needed_columns(reader), *basis.columns]
    theming = theme_choice.open(table, reader, grouping, workers) if theme_choice else None
    counting = Counting(reader, grouping, basis, sample, views, examples_a_label, theming)
    advice = "" if sample else SAMPLE_ADVICE
    forecast(table, columns, counting.rows_to_score, basis.scorer, workers, advice)
    with closing(workers.run(counting, table, columns, others=False)) as tasks:
        # A worker adds up the piece that it reads. So must this, or the last digits would differ.
        pieces = groupby(tasks, key=lambda done: done.piece_number)
        totals = (counting.total(done.result for done in piece) for _, piece in pieces)
        counts = counting.total(totals)
    about_reading = [*reader.notes(counts.tally), *about_part]
    try:
        return Result(counts, views, grouping, basis, level, about_reading)
    except InputError as error:  # what the dates mean is known only now
        raise InputError(f"{table.name}: {error}") from error
