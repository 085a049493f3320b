"""Commands that apply a model to a file."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sentiquant.cli.options import Aspect, Encoding, Group, Json, Label, Text
from sentiquant.console import progress, say
from sentiquant.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from sentiquant.analysis.reader import Reader

app = typer.Typer()

File = Annotated[Path, typer.Argument(help="CSV, TSV, Excel, JSON Lines or Parquet.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")]
Model = Annotated[
    str | None, typer.Option(help="NAME, NAME@alias, NAME/3 or a folder. Default: the champion.")
]
Aspects = Annotated[
    Path | None, typer.Option(help="A file of names, one a line: a row for each that is mentioned.")
]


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

    _protect([file, aspects], [output])
    reader, _ = _reader(model, text, aspect, aspects)
    tables = _tables(file, list(reader.columns.values()), encoding)
    _emit((predictions.predict(reader, table, explain=explain) for table in tables), output)
    say(reader.summary())


@app.command()
def quantify(
    file: File,
    by: Annotated[list[str] | None, typer.Option(help="A column to group by. Can repeat.")] = None,
    date: Annotated[str | None, typer.Option(help="The column with dates.")] = None,
    every: Literal["day", "week", "month"] | None = None,
    date_format: Annotated[str | None, typer.Option(help="Such as %d/%m/%Y.")] = None,
    output: Output = None,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML report.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="Texts a label in the report.")] = 5,
    model: Model = None,
    text: Text = None,
    aspect: Aspect = None,
    aspects: Aspects = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Estimate each group's shares of opinion, or its mean on a continuous scale."""
    from sentiquant.analysis.shares import Grouping, ShareCounter
    from sentiquant.files.writing import atomic

    _protect([file, aspects], [output, report])
    grouping = Grouping(by or [], date, every, date_format)
    reader, description = _reader(model, text, aspect, aspects)
    counter = ShareCounter(reader, grouping, examples if report else 0)
    with atomic(report) if report else nullcontext() as draft:
        for table in _tables(file, counter.columns, encoding):
            counter.add(table)
        try:
            shares = counter.shares()
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        if draft:
            from sentiquant.report.shares import shares_report

            draft.write_text(shares_report(counter, file.name, description), encoding="utf-8")
        if output:
            _emit([shares], output)
    if not output:  # after the report is in place, as a pipe may close early
        _emit([shares], None)
    say(counter.summary())
    if report:
        say(f"Wrote {report}")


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
    from sentiquant.analysis import evaluation
    from sentiquant.loading import find_predictor

    predictor, description = find_predictor(model)
    say(f"Using {description}")
    columns = evaluation.LabelledColumns.of(
        predictor, text=text, label=label, aspect=aspect, group=group
    )
    tables = _tables(file, list(columns.needed.values()), encoding)
    metrics, counts = evaluation.evaluate(predictor, tables, columns, str(file))
    if as_json:
        print(json.dumps({**metrics, **counts}))
    else:
        import pandas as pd

        _emit([pd.DataFrame(metrics).rename_axis("metric").reset_index()], None)
    say(
        f"{counts['rows']:,} rows scored; set aside {counts['blank_text']:,} with a blank text "
        f"and {counts['no_label']:,} with no label"
    )
    if counts["trained_on"]:
        say(f"The model trained on {counts['trained_on']:,} of these texts, which flatters it.")


def _reader(
    model: str | None, text: str | None, aspect: str | None, aspects: Path | None
) -> tuple["Reader", str]:
    from sentiquant.analysis.reader import Reader
    from sentiquant.files.reading import read_lines
    from sentiquant.loading import find_predictor

    names = read_lines(aspects) if aspects else None
    predictor, description = find_predictor(model)
    say(f"Using {description}")
    return Reader(predictor, text, aspect, names), description


def _tables(file: Path, columns: Sequence[str], encoding: str) -> Iterator["pd.DataFrame"]:
    from sentiquant.files.reading import read_chunks

    return progress(read_chunks(file, columns, encoding=encoding), "Reading")


def _emit(frames: Iterable["pd.DataFrame"], output: Path | None) -> None:
    from sentiquant.cli.terminal import print_frames
    from sentiquant.files.writing import write_csv, write_table

    if output:
        write_table(frames, output)
        say(f"Wrote {output}")
    elif sys.stdout.isatty():
        print_frames(frames)
    else:
        write_csv(frames, sys.stdout)


def _protect(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(
                f"{path} is given twice, and would be overwritten. Choose another name."
            )
        taken.add(path.resolve())
