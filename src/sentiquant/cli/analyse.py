"""Commands that answer or score a file's rows."""

import json
from collections.abc import Generator
from contextlib import closing
from typing import Annotated

import typer

from sentiquant.cli.options import (
    AllowPickle,
    Aspect,
    Aspects,
    Encoding,
    File,
    Group,
    Json,
    Label,
    Missing,
    Model,
    NoCache,
    NonAnswers,
    Precision,
    Predicted,
    Scale,
    Scheduler,
    Text,
    Where,
    Workers,
    listed_non_answers,
    split_commas,
)
from sentiquant.cli.tables import emit, keep_apart, open_reader, open_scorer
from sentiquant.console import say

app = typer.Typer()


@app.command()
def predict(
    file: File,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="Write to this file, or in parts to FOLDER/."),
    ] = None,
    model: Model = None,
    text: Text = None,
    aspect: Aspect = None,
    aspects: Aspects = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words behind it.")] = False,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
    scheduler: Scheduler = None,
    non_answers: NonAnswers = None,
    predicted: Predicted = None,
    scale: Scale = None,
    precision: Precision = None,
    allow_pickle: AllowPickle = False,
    no_cache: NoCache = False,
    where: Where = None,
) -> None:
    """Give each row its label, the labels' probabilities and a status."""
    import pandas as pd

    from sentiquant.analysis.answers.predictions import Predicting
    from sentiquant.analysis.outputs import check_table_output
    from sentiquant.analysis.scan.forecast import SAMPLE_ADVICE, forecast
    from sentiquant.analysis.scan.reader import Tally
    from sentiquant.analysis.scan.workers import start_workers
    from sentiquant.files.cells import PERCENT, with_number_formats
    from sentiquant.files.parts import Parts
    from sentiquant.files.places import Place
    from sentiquant.files.source import Source
    from sentiquant.loading import Choice

    in_parts = bool(output and (output.endswith("/") or not Place.of(output).suffix))
    keep_apart([file, aspects], [output])
    if not in_parts:
        check_table_output(output)
    choice = Choice(
        model=model,
        predicted=predicted,
        scale=scale,
        precision=precision,
        allow_pickle=allow_pickle,
        cache=not no_cache,
    )
    source = Source(file, encoding, plain_text=not text)
    tally = Tally()
    parts = Parts(Place.of(output), source.suffix) if output and in_parts else None

    def answers() -> Generator[pd.DataFrame, None, None]:
        # Rows that come back do so a chunk at a time, as a whole piece may not fit in memory.
        job = Predicting(scorer, reader, explain, parts)
        with closing(running.run(job, source, columns, whole_pieces=bool(parts))) as tasks:
            for done in tasks:
                tally.add(done.result.tally)
                yield with_number_formats(done.result.table, percentages)

    with start_workers(workers, scheduler) as running:
        scorer = open_scorer(choice, source, text, running).scorer
        reader = open_reader(scorer, text, aspect, aspects, non_answers, where)
        about_part = reader.check_where(source)
        columns = reader.needed_columns()
        percentages = {f"p_{label}": PERCENT for label in scorer.scale.labels}
        forecast(source, columns, reader.rows_to_answer, scorer, running, SAMPLE_ADVICE)
        with closing(answers()) as chunks:
            if parts:
                parts.fill(chunks)
                say(f"Wrote {parts.folder}")
            else:
                emit(chunks, output)
    say("\n".join([tally.summary(), *reader.notes(tally), *about_part]))


@app.command()
def evaluate(
    file: File,
    as_json: Json = False,
    model: Model = None,
    text: Text = None,
    label: Label = None,
    aspect: Aspect = None,
    group: Group = None,
    encoding: Encoding = "utf-8",
    non_answers: NonAnswers = None,
    missing: Missing = None,
    predicted: Predicted = None,
    scale: Scale = None,
    precision: Precision = None,
    allow_pickle: AllowPickle = False,
    no_cache: NoCache = False,
    where: Where = None,
) -> None:
    """Score a model or a column on a labelled file; a trained model, beside its baseline."""
    from sentiquant.analysis.answers import evaluation
    from sentiquant.analysis.audit.sheet import LABEL, sheet_in
    from sentiquant.analysis.scan.workers import ALONE
    from sentiquant.data.placeholders import Placeholders
    from sentiquant.files.source import Source
    from sentiquant.loading import Choice
    from sentiquant.metrics.legend import legend

    choice = Choice(
        model=model,
        predicted=predicted,
        scale=scale,
        precision=precision,
        allow_pickle=allow_pickle,
        cache=not no_cache,
    )
    source = Source(file, encoding, plain_text=not text)
    scorer = open_scorer(choice, source, text, ALONE).scorer
    placeholders = Placeholders(listed_non_answers(non_answers), split_commas(*missing or []))
    if sheet := sheet_in(source.place, encoding):
        label = label or LABEL
        placeholders = placeholders.with_missing(sheet.codes_on(scorer.scale))
    columns = evaluation.LabelledColumns.of(
        scorer, text=text, label=label, aspect=aspect, group=group
    )
    metrics, counts = evaluation.evaluate(source, scorer, columns, placeholders, where)
    if as_json:
        print(json.dumps({**metrics, **counts}))
    else:
        import pandas as pd

        emit([pd.DataFrame(metrics).rename_axis("metric").reset_index()], None)
        say("\n".join(legend(metrics["model"], scorer.scale)))
    say(
        f"{counts['rows']:,} rows scored; set aside {counts['blank_text']:,} with a blank text "
        f"or a non-answer, and {counts['no_label']:,} with no label"
    )
    if unanswered := counts.get("no_answer"):
        say(f"Also set aside {unanswered:,} with no label in the column {predicted!r}.")
    if unreadable := counts.get("unreadable"):
        say(f"Also set aside {unreadable:,} that the model can't read.")
    if counts["trained_on"]:
        say(f"The model trained on {counts['trained_on']:,} of these texts, which flatters it.")
