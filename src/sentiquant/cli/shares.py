"""Commands that estimate shares, and audit them."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from sentiquant.cli.next_steps import to_correct
from sentiquant.cli.options import (
    AllowPickle,
    Aspect,
    Aspects,
    Encoding,
    File,
    Missing,
    Model,
    NoCache,
    NonAnswers,
    Output,
    Precision,
    Predicted,
    Scale,
    Scheduler,
    Text,
    Workers,
    split_commas,
)
from sentiquant.cli.tables import emit, open_reader, open_scorer, protect
from sentiquant.console import say
from sentiquant.errors import InputError

app = typer.Typer()

By = Annotated[list[str] | None, typer.Option(help="A column to group by. Can repeat.")]


@app.command()
def quantify(
    context: typer.Context,
    file: File,
    by: By = None,
    date: Annotated[str | None, typer.Option(help="The column with dates.")] = None,
    every: Literal["day", "week", "month", "quarter", "year"] | None = None,
    date_format: Annotated[
        str | None, typer.Option(help="Such as %d/%m/%Y, or unix, unix-ms or excel.")
    ] = None,
    bad_dates: Annotated[
        Literal["stop", "skip"], typer.Option(help="skip counts a cell that is no date as undated.")
    ] = "stop",
    level: Annotated[float, typer.Option(help="How often an interval should hold.")] = 0.9,
    audit: Annotated[Path | None, typer.Option(help="A sheet from `audit`, with labels.")] = None,
    width: Annotated[
        float, typer.Option(help="With --audit, the width to count labels for.")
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
    sample: Annotated[
        int | None, typer.Option(help="Score only this many random rows of each group and period.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 0,
) -> None:
    """Estimate each group's shares of opinion, or its mean on a range, with intervals."""
    from sentiquant.analysis.counted import UNCORRECTED
    from sentiquant.analysis.grouping import Grouping
    from sentiquant.analysis.sampling import Sampling
    from sentiquant.analysis.shares import estimate_shares
    from sentiquant.analysis.spread import start_workers
    from sentiquant.audit.audited import FilledSheet
    from sentiquant.audit.sheet import read_sheet
    from sentiquant.files.atomic import atomic
    from sentiquant.files.source import Source
    from sentiquant.loading import Choice

    protect([file, aspects, audit], [output, report])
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
    sheet = FilledSheet(read_sheet(audit), str(audit), width) if audit else None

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
                open_reader(opened.scorer, text, aspect, aspects, non_answers),
                grouping,
                level=level,
                audit=sheet,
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
        say("Draw a sheet, fill in its `label`, and use it:\n  " + "\n  ".join(draw_and_use))
    if report:
        say(f"Wrote {report}")


@app.command()
def audit(
    file: File,
    by: By = None,
    per_group: Annotated[int | None, typer.Option(help="Rows to draw from each group.")] = None,
    total: Annotated[int | None, typer.Option(help="Or in all, spread over the groups.")] = None,
    seed: int = 0,
    output: Output = None,
    model: Model = None,
    text: Text = None,
    aspect: Aspect = None,
    aspects: Aspects = None,
    encoding: Encoding = "utf-8",
    non_answers: NonAnswers = None,
    predicted: Annotated[
        str | None, typer.Option(help="A column of answers, which the sheet is to hide.")
    ] = None,
    scale: Scale = None,
) -> None:
    """Draw a random sample of rows to label, for `quantify --audit`. An .xlsx has a drop-down."""
    import pandas as pd

    from sentiquant.audit.drawing import draw_sheet
    from sentiquant.audit.sheet import LABEL, has_labels
    from sentiquant.files.places import Place
    from sentiquant.files.source import Source
    from sentiquant.loading import Choice

    protect([file, aspects], [output])
    if output and has_labels(Place.of(output)):
        raise InputError(
            f"{output} is a sheet with labels, which would be lost. Choose another name."
        )
    choice = Choice(model=model, predicted=predicted, scale=scale)
    opened = choice.open_for_a_sheet()
    if opened:
        say(f"Using {opened.description}")
    scorer = opened.scorer if opened else None
    sheet, summary = draw_sheet(
        Source(file, encoding),
        scorer,
        open_reader(scorer, text, aspect, aspects, non_answers),
        by or [],
        per_group=per_group,
        total=total,
        seed=seed,
        predicted=predicted,
    )
    labels = scorer.scale if scorer else choice.asked_scale
    if labels and labels.ordered:
        sheet[LABEL] = pd.Categorical(sheet[LABEL], labels.labels)
    emit([sheet], output)
    say(summary)
    choices = labels or "--scale would give it a drop-down"
    same = "" if scorer and not scale else ", with the same --text and --scale"
    say(f"Fill in `{LABEL}` from the top ({choices}).")
    say(f"Then give the sheet to `quantify --audit`{same}.")
