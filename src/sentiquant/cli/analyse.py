"""Commands that answer or score a file's rows."""

import json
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
    Model,
    Output,
    Text,
)
from sentiquant.cli.tables import emit, open_reader, protect, read_tables
from sentiquant.console import say

app = typer.Typer()


@app.command()
def predict(
    file: File,
    output: Output = None,
    model: Model = None,
    text: Text = None,
    aspect: Aspect = None,
    aspects: Aspects = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words behind it.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Give each row its label, the labels' probabilities and a status."""
    from sentiquant.analysis import predictions

    protect([file, aspects], [output])
    reader, _ = open_reader(model, text, aspect, aspects)
    tables = read_tables(file, list(reader.columns.values()), encoding)
    emit((predictions.predict(reader, table, explain=explain) for table in tables), output)
    say(reader.summary())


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
) -> None:
    """Score a model on a labelled file, beside the baseline."""
    from sentiquant.analysis import evaluation, sheet
    from sentiquant.loading import find_predictor

    predictor, description = find_predictor(model)
    say(f"Using {description}")
    label = label or sheet.label_column(file, encoding)
    columns = evaluation.LabelledColumns.of(
        predictor, text=text, label=label, aspect=aspect, group=group
    )
    tables = read_tables(file, list(columns.needed.values()), encoding)
    metrics, counts = evaluation.evaluate(predictor, tables, columns, str(file))
    if as_json:
        print(json.dumps({**metrics, **counts}))
    else:
        import pandas as pd

        emit([pd.DataFrame(metrics).rename_axis("metric").reset_index()], None)
    say(
        f"{counts['rows']:,} rows scored; set aside {counts['blank_text']:,} with a blank text "
        f"and {counts['no_label']:,} with no label"
    )
    if counts["trained_on"]:
        say(f"The model trained on {counts['trained_on']:,} of these texts, which flatters it.")
