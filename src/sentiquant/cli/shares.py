"""The command that estimates shares."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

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
from sentiquant.cli.tables import emit, open_reader, open_scorer, protect
from sentiquant.console import say

app = typer.Typer()


@app.command()
def quantify(
    context: typer.Context,
    file: File,
    by: By = None,
    date: Date = None,
    every: Every = None,
    date_format: DateFormat = None,
    bad_dates: BadDates = "stop",
    where: Where = None,
    level: Level = 0.9,
    audit: Annotated[
        list[Path] | None, typer.Option(help="A sheet from `audit`, with labels. Can repeat.")
    ] = None,
    audit_column: Annotated[
        str | None, typer.Option(help="Or a column with labels for rows that you chose at random.")
    ] = None,
    width: Annotated[
        float, typer.Option(help="With an audit, the width to count labels for.")
    ] = 0.1,
    output: Output = None,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML report.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="Texts a label in the report.")] = 5,
    model: Model = None,
    text: Text = None,
    aspect: Aspect = None,
    aspects: Aspects = None,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
    scheduler: Scheduler = None,
    non_answers: NonAnswers = None,
    predicted: Predicted = None,
    scale: Scale = None,
    precision: Precision = None,
    allow_pickle: AllowPickle = False,
    no_cache: NoCache = False,
    label: Annotated[
        str | None, typer.Option(help="In place of a model, a column of true labels.")
    ] = None,
    missing: Missing = None,
    sample: Sample = None,
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 0,
) -> None:
    """Estimate each group's shares of opinion, or its mean on a range, with intervals."""
    from sentiquant.analysis.counted import UNCORRECTED
    from sentiquant.analysis.grouping import Grouping
    from sentiquant.analysis.sampling import Sampling
    from sentiquant.analysis.shares import estimate_shares
    from sentiquant.analysis.spread import start_workers
    from sentiquant.audit.audited import chosen_audit
    from sentiquant.audit.sheet import Sheet
    from sentiquant.files.atomic import atomic
    from sentiquant.files.source import Source
    from sentiquant.loading import Choice

    protect([file, aspects, *(audit or [])], [output, report])
    grouping = Grouping(by or [], date, every, date_format, bad_dates)
    choice = Choice(
        model=model,
        predicted=predicted,
        label=label,
        missing=split_commas(*missing or []),
        scale=scale,
        precision=precision,
        allow_pickle=allow_pickle,
        cache=not no_cache,
    )
    sampling = None if sample is None else Sampling(sample, seed)
    source = Source(file, encoding)
    labels = chosen_audit(
        [Sheet.read(path) for path in audit or []], audit_column, width, choice.missing
    )

    def next_steps(name: str) -> list[str]:
        if result.basis != UNCORRECTED:
            return []
        return to_correct(name, source, context.params, result.scale)

    with atomic(report) if report else nullcontext() as draft:
        with start_workers(workers, scheduler) as running:
            opened = open_scorer(choice, source, text, running)
            result = estimate_shares(
                source,
                opened.scorer,
                open_reader(opened.scorer, text, aspect, aspects, non_answers, where),
                grouping,
                level=level,
                audit=labels,
                sampling=sampling,
                examples_a_label=examples if report else 0,
                workers=running,
            )
        if draft:
            from sentiquant.report.shares import shares_report

            title = Path(source.place.name).name
            name = opened.description if choice.column else f"the model {opened.description}"
            page = shares_report(result, title, name, opened.notes, next_steps(title))
            draft.write_text(page, encoding="utf-8")
        if output:
            emit([result.table()], output)
    if not output:  # after the report is in place, as a pipe may close early
        emit([result.table()], None)
    for line in filter(None, [result.summary, *result.notes, result.warning]):
        say(line)
    if draw_and_use := next_steps(file):
        say("Draw a sheet, label it, and use it:\n  " + "\n  ".join(draw_and_use))
    if report:
        say(f"Wrote {report}")
