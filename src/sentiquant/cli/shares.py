"""Commands that estimate shares, and audit them."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from sentiquant.cli.options import (
    Aspect,
    Aspects,
    Encoding,
    File,
    Model,
    NonAnswers,
    Output,
    Scheduler,
    Text,
    Workers,
)
from sentiquant.cli.tables import emit, open_scorer, protect
from sentiquant.console import say
from sentiquant.errors import InputError

app = typer.Typer()

By = Annotated[list[str] | None, typer.Option(help="A column to group by. Can repeat.")]


@app.command()
def quantify(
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
) -> None:
    """Estimate each group's shares of opinion, or its mean on a range, with intervals."""
    from sentiquant.analysis import spread
    from sentiquant.analysis.grouping import Grouping
    from sentiquant.analysis.shares import estimate_shares
    from sentiquant.audit.audited import FilledSheet
    from sentiquant.audit.sheet import read_sheet
    from sentiquant.files.atomic import atomic
    from sentiquant.files.source import Source

    protect([file, aspects, audit], [output, report])
    grouping = Grouping(by or [], date, every, date_format, bad_dates)
    scorer, description, reader = open_scorer(model, text, aspect, aspects, non_answers)
    source = Source(file, encoding)
    sheet = FilledSheet(read_sheet(audit), str(audit), width) if audit else None
    with atomic(report) if report else nullcontext() as draft:
        result = estimate_shares(
            source,
            scorer,
            reader,
            grouping,
            level=level,
            audit=sheet,
            examples_a_label=examples if report else 0,
            workers=spread.Workers(workers, scheduler),
        )
        if draft:
            from sentiquant.report.shares import shares_report

            title = Path(source.place.name).name
            draft.write_text(shares_report(result, title, description), encoding="utf-8")
        if output:
            emit([result.table()], output)
    if not output:  # after the report is in place, as a pipe may close early
        emit([result.table()], None)
    for line in filter(None, [result.summary, *result.notes, result.warning]):
        say(line)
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
) -> None:
    """Draw a random sample of rows to label, for `quantify --audit`. An .xlsx has a drop-down."""
    import pandas as pd

    from sentiquant.audit.drawing import draw_sheet
    from sentiquant.audit.sheet import LABEL, has_labels
    from sentiquant.files.places import Place
    from sentiquant.files.source import Source

    protect([file, aspects], [output])
    if output and has_labels(Place.of(output)):
        raise InputError(
            f"{output} is a sheet with labels, which would be lost. Choose another name."
        )
    scorer, _, reader = open_scorer(model, text, aspect, aspects, non_answers)
    sheet, summary = draw_sheet(
        Source(file, encoding),
        scorer,
        reader,
        by or [],
        per_group=per_group,
        total=total,
        seed=seed,
    )
    scale = scorer.scale
    if scale.ordered:
        sheet[LABEL] = pd.Categorical(sheet[LABEL], scale.labels)
    emit([sheet], output)
    say(summary)
    say(f"Fill in `{LABEL}` from the top ({scale}), then give the sheet to `quantify --audit`.")
