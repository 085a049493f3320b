"""The options and the steps that `quantify`, `compare` and `themes` share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from sentiquant.cli.next_steps import to_correct
from sentiquant.cli.options import (
    AllowPickle,
    Aspect,
    Aspects,
    BadDates,
    By,
    Date,
    DateFormat,
    Encoding,
    Every,
    File,
    Level,
    Missing,
    Model,
    NoCache,
    NonAnswers,
    Output,
    Precision,
    Predicted,
    Sample,
    Scale,
    Scheduler,
    Text,
    Where,
    Workers,
    split_commas,
)
from sentiquant.cli.tables import emit, keep_apart, open_reader, open_scorer
from sentiquant.console import say

if TYPE_CHECKING:
    from sentiquant.analysis.answers.result import Result
    from sentiquant.analysis.report.answers import Answer
    from sentiquant.analysis.scan.reader import Reader
    from sentiquant.analysis.scan.theme_sample import ThemeChoice
    from sentiquant.files.source import Source
    from sentiquant.loading import Opened


class Estimated(NamedTuple):
    result: "Result"
    opened: "Opened"
    reader: "Reader"


@dataclass
class Estimating:
    file: File
    by: By = None
    date: Date = None
    every: Every = None
    date_format: DateFormat = None
    bad_dates: BadDates = "stop"
    where: Where = None
    measure: Annotated[
        str | None, typer.Option(help="One number: mean, net, or the share of a label.")
    ] = None
    combine: Annotated[
        list[str] | None, typer.Option(help="Join labels, as in unhappy=1,2. Can repeat.")
    ] = None
    level: Level = 0.9
    audit: Annotated[
        list[Path] | None, typer.Option(help="A sheet from `audit`, with labels. Can repeat.")
    ] = None
    audit_column: Annotated[
        str | None, typer.Option(help="Or a column with labels for rows that you chose at random.")
    ] = None
    width: Annotated[float, typer.Option(help="With an audit, the width to count labels for.")] = (
        0.1
    )
    output: Output = None
    model: Model = None
    text: Text = None
    aspect: Aspect = None
    aspects: Aspects = None
    encoding: Encoding = "utf-8"
    workers: Workers = None
    scheduler: Scheduler = None
    non_answers: NonAnswers = None
    predicted: Predicted = None
    scale: Scale = None
    precision: Precision = None
    allow_pickle: AllowPickle = False
    no_cache: NoCache = False
    label: Annotated[
        str | None, typer.Option(help="In place of a model, a column of true labels.")
    ] = None
    missing: Missing = None
    sample: Sample = None
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 0

    @cached_property
    def source(self) -> "Source":
        from sentiquant.files.source import Source

        return Source(self.file, self.encoding, plain_text=not self.text)

    def check_outputs(self, *others: str | Path | None, themes: Path | None = None) -> None:
        """`others` are the command's further outputs, which it checks itself."""
        from sentiquant.analysis.outputs import check_table_output

        keep_apart([self.file, self.aspects, themes, *(self.audit or [])], [self.output, *others])
        check_table_output(self.output)

    def run(
        self, themes: "ThemeChoice | None" = None, examples_a_label: int = 0, *, ranks_groups: bool
    ) -> Estimated:
        from sentiquant.analysis.audit.audited import chosen_audit
        from sentiquant.analysis.audit.sheet import Sheet
        from sentiquant.analysis.run import estimate_shares
        from sentiquant.analysis.scan.grouping import Grouping
        from sentiquant.analysis.scan.sampling import Sampling
        from sentiquant.analysis.scan.views import Measuring
        from sentiquant.analysis.scan.workers import start_workers
        from sentiquant.loading import Choice

        grouping = Grouping(self.by or [], self.date, self.every, self.date_format, self.bad_dates)
        choice = Choice(
            model=self.model,
            predicted=self.predicted,
            label=self.label,
            missing=split_commas(*self.missing or []),
            scale=self.scale,
            precision=self.precision,
            allow_pickle=self.allow_pickle,
            cache=not self.no_cache,
        )
        sampling = None if self.sample is None else Sampling(self.sample, self.seed)
        source = self.source
        sheets = [Sheet.read(path) for path in self.audit or []]
        audit = chosen_audit(sheets, self.audit_column, self.width, choice.missing)
        with start_workers(self.workers, self.scheduler) as running:
            opened = open_scorer(choice, source, self.text, running)
            reader = open_reader(
                opened.scorer, self.text, self.aspect, self.aspects, self.non_answers, self.where
            )
            result = estimate_shares(
                source,
                opened.scorer,
                reader,
                grouping,
                level=self.level,
                audit=audit,
                sampling=sampling,
                measuring=Measuring(self.measure, self.combine or [], ranks_groups),
                theme_choice=themes,
                examples_a_label=examples_a_label,
                workers=running,
            )
        return Estimated(result, opened, reader)

    def write(self, answer: "Answer") -> None:
        from sentiquant.files.cells import with_number_formats

        emit([with_number_formats(answer.table, answer.number_formats)], self.output)

    def comment(self, result: "Result", answer: "Answer", command: str, **own: Any) -> None:
        """`own` are the options of that command alone."""
        for line in filter(None, [result.summary, *answer.notes, result.warning]):
            say(line)
        if steps := self.next_steps(result, self.file, command, **own):
            say("Draw a sheet, label it, and use it:\n  " + "\n  ".join(steps))

    def next_steps(self, result: "Result", file: str, command: str, **own: Any) -> list[str]:
        from sentiquant.analysis.bases.counted import UNCORRECTED

        if result.basis != UNCORRECTED:
            return []
        own = {"measure": self.measure, "combine": self.combine, **own}
        scale = None if result.has_a_trained_model else result.scale
        return to_correct(file, self.source, vars(self), scale, command, own)


def estimates(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options of `Estimating`, which it gets as its first argument."""
    shared = inspect.signature(Estimating).parameters
    file, *further = shared.values()
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def with_options(**given: Any) -> None:
        command(Estimating(**{name: given.pop(name) for name in shared}), **given)

    parameters = [file, *own, *further]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
