"""Commands that draw an audit's sheet, and label it."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sentiquant.cli import next_steps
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
    Port,
    Precision,
    Predicted,
    Sample,
    Scale,
    Text,
    Where,
)
from sentiquant.cli.tables import emit, keep_apart, open_reader
from sentiquant.console import say

app = typer.Typer()


@app.command()
def audit(
    context: typer.Context,
    file: File,
    by: By = None,
    per_group: Annotated[int | None, typer.Option(help="Rows to draw from each group.")] = None,
    total: Annotated[int | None, typer.Option(help="Or in all, spread over the groups.")] = None,
    focus: Annotated[
        Literal["groups", "overall"],
        typer.Option(help="Which shares matter: groups spreads --total evenly, overall by size."),
    ] = "groups",
    after: Annotated[
        list[Path] | None, typer.Option(help="Draw only rows newer than this sheet. Can repeat.")
    ] = None,
    where: Where = None,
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

    from sentiquant.analysis.audit.drawing import draw_sheet
    from sentiquant.analysis.audit.lottery import Lottery
    from sentiquant.analysis.audit.options import remember
    from sentiquant.analysis.audit.sheet import LABEL, Sheet, choices
    from sentiquant.analysis.outputs import check_table_output
    from sentiquant.cli.sheet_options import as_drawn
    from sentiquant.files.places import Place
    from sentiquant.files.source import Source
    from sentiquant.loading import Choice

    keep_apart([file, aspects, *(after or [])], [output])
    check_table_output(output)
    lottery = Lottery(per_group, total, seed, focus)
    earlier = {path: Sheet.read(path) for path in after or []}
    choice = Choice(model=model, predicted=predicted, scale=scale)
    opened = choice.open_for_a_sheet()
    if opened:
        say(f"Using {opened.description}")
    scorer = opened.scorer if opened else None
    labels = scorer.scale if scorer else choice.asked_scale
    reader = open_reader(scorer, text, aspect, aspects, non_answers, where)
    sheet, notes = draw_sheet(
        Source(file, encoding, plain_text=not text),
        scorer,
        reader,
        by or [],
        lottery,
        after=list(earlier.values()),
        predicted=predicted,
        scale=labels,
    )
    if labels and labels.ordered:
        sheet[LABEL] = pd.Categorical(sheet[LABEL], choices(labels))
    emit([sheet], output)
    say("\n".join(notes))
    say(f"Fill in `{LABEL}` from the top ({labels or '--scale would give it a drop-down'}).")
    same = "" if scorer and not scale else ", with the same --text and --scale"
    say(f"Then give the sheet to `quantify --audit`{same}.")
    if output and Place.of(output).local:
        drawn = Sheet(sheet, output)
        options = as_drawn(context.params, drawn, reader, scorer, labels, earlier)
        remember(options, drawn.ids, Path(output))
        scored_file = file if scorer or predicted else None
        command = next_steps.to_label(output, scored_file, has_scale=bool(labels))
        say(f"To fill it in with your browser:\n  {command}")


@app.command()
def label(
    context: typer.Context,
    sheet: Annotated[Path, typer.Argument(help="A sheet from `audit`.")],
    port: Port = 5002,
    scale: Scale = None,
    file: Annotated[
        str | None, typer.Option(help="The audited file, to show how wide its intervals are.")
    ] = None,
    width: Annotated[float, typer.Option(help="With --file, the width to label for.")] = 0.1,
    model: Model = None,
    predicted: Predicted = None,
    text: Text = None,
    aspect: Aspect = None,
    aspects: Aspects = None,
    by: By = None,
    where: Where = None,
    audit: Annotated[
        list[Path] | None, typer.Option(help="Another sheet that counts too. Can repeat.")
    ] = None,
    date: Date = None,
    every: Every = None,
    date_format: DateFormat = None,
    bad_dates: BadDates = "stop",
    level: Level = 0.9,
    sample: Sample = None,
    encoding: Annotated[str | None, typer.Option(help="Of --file, such as cp1252.")] = None,
    non_answers: NonAnswers = None,
    missing: Missing = None,
    precision: Precision = None,
    allow_pickle: AllowPickle = False,
    no_cache: NoCache = False,
) -> None:
    """Label a sheet in your browser. Options that `audit` was given needn't be repeated."""
    from sentiquant.cli.labelling import label_sheet

    label_sheet(sheet, context.params)
