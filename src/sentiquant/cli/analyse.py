"""Commands that answer or score a file's rows."""

import json
from collections.abc import Generator
from contextlib import closing
from typing import Annotated

import typer

from sentiquant.cli.options import (
    Aspect,
    Aspects,
    Encoding,
    File,
    Group,
    Json,
    Label,
    Missing,
    Model,
    NonAnswers,
    Scheduler,
    Text,
    Workers,
    listed_non_answers,
    split_commas,
)
from sentiquant.cli.tables import emit, open_scorer, protect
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
) -> None:
    """Give each row its label, the labels' probabilities and a status."""
    import pandas as pd

    from sentiquant.analysis import spread
    from sentiquant.analysis.predictions import Predicting
    from sentiquant.analysis.reader import Tally
    from sentiquant.files.parts import Parts
    from sentiquant.files.places import Place
    from sentiquant.files.source import Source

    protect([file, aspects], [output])
    scorer, _, reader = open_scorer(model, text, aspect, aspects, non_answers)
    source = Source(file, encoding)
    tally = Tally()
    parts = None
    if output and (output.endswith("/") or not Place.of(output).suffix):
        parts = Parts(Place.of(output), source.suffix)

    def answers() -> Generator[pd.DataFrame, None, None]:
        job, columns = Predicting(scorer, reader, explain, parts), reader.needed_columns()
        # Rows that come back do so a chunk at a time, as a whole piece may not fit in memory.
        tasks = spread.Workers(workers, scheduler).run(
            job, source, columns, whole_pieces=bool(parts)
        )
        with closing(tasks):
            for done in tasks:
                tally.add(done.result.tally)
                yield done.result.table

    with closing(answers()) as chunks:
        if parts:
            parts.fill(chunks)
            say(f"Wrote {parts.folder}")
        else:
            emit(chunks, output)
    say("\n".join([tally.summary(), *reader.notes(tally)]))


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
) -> None:
    """Score a model on a labelled file, beside the baseline."""
    from sentiquant.analysis import evaluation
    from sentiquant.audit import sheet
    from sentiquant.data.placeholders import Placeholders
    from sentiquant.files.source import Source
    from sentiquant.loading import find_predictor
    from sentiquant.metrics.legend import legend

    scorer, description = find_predictor(model)
    say(f"Using {description}")
    source = Source(file, encoding)
    label = label or sheet.label_column(source.place, encoding)
    columns = evaluation.LabelledColumns.of(
        scorer, text=text, label=label, aspect=aspect, group=group
    )
    placeholders = Placeholders(listed_non_answers(non_answers), split_commas(*missing or []))
    metrics, counts = evaluation.evaluate(source, scorer, columns, placeholders)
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
    if counts["trained_on"]:
        say(f"The model trained on {counts['trained_on']:,} of these texts, which flatters it.")
