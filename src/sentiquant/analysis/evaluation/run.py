"""Where an evaluation is put together, for the command line and Python."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from sentiquant.analysis.audit.filled_sheets import FilledSheets
from sentiquant.analysis.audit.sheet import Sheet, read_draws, read_sheets, sheet_in
from sentiquant.analysis.evaluation.answers import Answered, answer_all
from sentiquant.analysis.evaluation.entrants import (
    Entrant,
    columns_of_answers,
    leading,
    require_one_scale,
    trained_on,
)
from sentiquant.analysis.evaluation.ranking import rank
from sentiquant.analysis.evaluation.rows import AuditedRows, Labelled, LabelledTable, are_uneven
from sentiquant.analysis.evaluation.verdict import notes_on
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.run import Run
from sentiquant.analysis.scan.column_cells import ColumnCells
from sentiquant.analysis.scan.forecast import (
    TextCounter,
    TextSketch,
    forecast,
    saying_what_was_used,
)
from sentiquant.analysis.scan.passes import Collected, Collector, RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scan.where import Where
from sentiquant.analysis.scorers.base import TEXTS, Scorer
from sentiquant.analysis.scorers.column import open_column
from sentiquant.analysis.scorers.trained import TrainedScorer
from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.files.source import InMemory, Source, Table
from sentiquant.metrics.agreement import ranking_metrics
from sentiquant.metrics.rows import tally_rows
from sentiquant.scales import Scale


class HiddenColumnError(InputError):
    """A sheet was given without its file, and lacks a column of answers."""

    def __init__(self, sheet: Sheet, column: str) -> None:
        super().__init__(
            f"{sheet.name} has no column {column!r}. A sheet hides the answers from whoever labels "
            "it, so evaluate the table that it was drawn from, with the sheet as its audit."
        )
        self.sheet = sheet


class Evaluation(NamedTuple):
    scale: Scale
    ranking: pd.DataFrame  # a row for each scorer, the best first
    beside_the_baseline: dict[str, dict[str, float]]  # a lone `model`'s metrics; else empty
    counts: dict[str, int]  # of the rows scored, those set aside, and those trained on
    notes: list[Note]

    @property
    def records(self) -> list[dict[str, Any]]:
        """The ranking in plain values, with None for a figure that is not known."""
        return json.loads(self.ranking.to_json(orient="records", double_precision=15))


def evaluate_on(table: Table, request: Request, models: Mapping[str, Scorer]) -> Evaluation:
    """Score these models, and the request's columns of answers."""
    run = _EvaluationRun(table, request, models)
    entrants, chunks, notes = run.prepare()
    described = entrants[0].scorer.description
    predictor, baseline = described.predictor, None
    if len(entrants) == 1 and predictor and predictor.baseline:
        baseline = Entrant.of("baseline", TrainedScorer.of(predictor.baseline), request)

    with ExitStack() as stack:
        for each in reversed(entrants):
            stack.enter_context(saying_what_was_used(each.scorer))
        answered = answer_all(chunks, entrants, baseline)
    if answered.rows.empty:
        problem = "no row has both a label and a text that can be read."
        if answered.counts.get("trained_on"):
            problem = "a model trained on every labelled row, which would flatter it. Label others."
        raise InputError(f"{table.name}: {problem}")
    scale = leading([each.scorer.description for each in entrants]).scale
    ranking = rank(answered, scale, request.metric)
    notes += notes_on(answered, ranking, scale, request.metric)
    alone = _beside_the_baseline(answered, scale) if len(entrants) == 1 else {}
    return Evaluation(scale, ranking, alone, answered.counts, notes)


class _EvaluationRun:
    def __init__(self, table: Table, request: Request, models: Mapping[str, Scorer]) -> None:
        self._table, self._request = table, request
        self._sheet = None if request.audit else _as_a_sheet(table, request)
        self._models = [Entrant.of(name, scorer, request) for name, scorer in models.items()]
        self._described = [each.scorer.description for each in self._models]
        slow = [each for each in self._models if each.scorer.description.cache]
        # An LLM's limit may stop the run, so it is checked before an encoder is timed.
        self._slow = sorted(slow, key=lambda each: not each.scorer.description.llm)
        if self._models:
            self._check(self._models)
        self._columns = columns_of_answers(request, table, models)
        answers = {name: inputs.answer_column for name, inputs in self._columns.items()}
        self._cells = {name: ColumnCells(column) for name, column in answers.items() if column}
        self._are_several = len(self._models) + len(self._columns) > 1

    def prepare(self) -> tuple[list[Entrant], Iterable[Labelled], list[Note]]:
        """Make the first pass, and say what each slow scorer will take before any starts."""
        return self._on_an_audit() if self._request.audit else self._on_a_labelled_table()

    def _on_a_labelled_table(self) -> tuple[list[Entrant], Iterable[Labelled], list[Note]]:
        labelled_for = partial(LabelledTable.of, self._request, self._table, self._sheet)
        counters = []
        for each in self._slow:
            labelled, cache = labelled_for(leading(self._described)), each.scorer.description.cache
            assert cache
            rows_of = partial(self._rows_in_chunk, labelled, each)
            counters.append(TextCounter(cache, rows_of, labelled.needed_columns))
        filter_alone = Reader({}, Where.of(self._request.where))
        entrants, collected, notes = self._first_pass(filter_alone, *counters)
        self._forecast([collected[each] for each in counters])

        described = [each.scorer.description for each in entrants]
        answers = filter(None, (each.inputs.answer_column for each in described))
        further = [name for each in answers for name in each.needed_columns]
        chunks = labelled_for(leading(described)).chunks(further)
        return entrants, chunks, [*notes, *_on_a_sheet_alone(self._sheet)]

    def _on_an_audit(self) -> tuple[list[Entrant], Iterable[Labelled], list[Note]]:
        request = self._request
        reader = Reader.of(request, leading(self._described).inputs if self._models else TEXTS)
        sheets = FilledSheets(read_sheets(request.audit), reader, self._table.name)
        audited = AuditedRows(sheets, [request.group] if request.group else [])
        entrants, collected, notes = self._first_pass(reader, sheets, audited)
        scorer = leading([each.scorer.description for each in entrants])
        labelled, on_the_audit = audited.labelled(collected, scorer, reader, request.group)
        self._forecast(
            [
                TextSketch.of(self._rows_to_score(labelled, each), cache)
                for each in self._slow
                if (cache := each.scorer.description.cache)
            ]
        )
        return entrants, [labelled], [*notes, *on_the_audit]

    def _first_pass(
        self, reader: Reader, *collectors: Collector
    ) -> tuple[list[Entrant], Collected, list[Note]]:
        """It also shows what scale each column is on."""
        run = Run(self._request, self._table, None)
        collected, notes = run.first_pass(reader, *self._cells.values(), *collectors)
        entrants = list(self._models)
        for name, inputs in self._columns.items():
            column = open_column(inputs, collected[self._cells[name]], self._table.name)
            entrants.append(Entrant.of(name, column, self._request))
        self._check(entrants)
        for each in entrants:
            notes += each.named_notes if self._are_several else each.scorer.description.notes
        return entrants, collected, notes

    def _check(self, entrants: Sequence[Entrant]) -> None:
        require_one_scale(entrants)
        metrics = ranking_metrics(entrants[0].scorer.description.scale)
        if (metric := self._request.metric) not in metrics:
            choices = listed(list(metrics), "or")
            raise InputError(f"On this scale, --metric is {choices}, not {metric!r}.")

    def _forecast(self, texts: Sequence[TextSketch]) -> None:
        for each, own in zip(self._slow, texts, strict=True):
            forecast(own, each.scorer, "", on_workers=False)

    def _rows_in_chunk(self, table: LabelledTable, model: Entrant, chunk: RawChunk) -> pd.DataFrame:
        return self._rows_to_score(table.read(chunk.table), model)

    def _rows_to_score(self, labelled: Labelled, model: Entrant) -> pd.DataFrame:
        if self._are_several:
            labelled = labelled.without(trained_on(self._described, labelled.rows))
        return model.rows_to_score(labelled)


def _as_a_sheet(table: Table, request: Request) -> Sheet | None:
    assert isinstance(table, InMemory | Source)
    sheet = sheet_in(table.frame if isinstance(table, InMemory) else table.place, request.encoding)
    for column in request.predicted_columns:
        if sheet and not sheet.column(column):
            raise HiddenColumnError(sheet, column)
    return sheet


def _on_a_sheet_alone(sheet: Sheet | None) -> list[Note]:
    draws = []
    with suppress(InputError):  # its ids are needed only for this note
        draws = read_draws([sheet]) if sheet else []
    if not any(are_uneven(draw.rows["weight"][draw.rows["filled"]]) for draw in draws):
        return []
    return Kind.READING.notes(
        "This sheet drew some rows more readily than others, and here all count alike. For figures "
        "that hold for its whole file, evaluate that file with --audit SHEET."
    )


def _beside_the_baseline(answered: Answered, scale: Scale) -> dict[str, dict[str, float]]:
    rows, metrics = answered.rows, {}
    y, weights = rows["y"].to_numpy(), rows["weight"].to_numpy()
    for name, each in {"model": answered.answers[0], "baseline": answered.baseline}.items():
        if each:
            tallies = tally_rows(scale, y, each.labels.astype(y.dtype), rows["text"], None, weights)
            metrics[name] = tallies.scores() | each.share_errors(rows)
    return metrics
