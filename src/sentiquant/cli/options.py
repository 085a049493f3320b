"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Encoding = Annotated[str, typer.Option(help="Of a text file, such as cp1252 or utf-16.")]
Text = Annotated[str | None, typer.Option(help="The column with the texts.")]
Label = Annotated[str | None, typer.Option(help="The column with the labels.")]
Aspect = Annotated[str | None, typer.Option(help="The column with what each text is about.")]
Group = Annotated[str | None, typer.Option(help="The column with each row's group.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
# Not `Path`, which would spoil an address such as s3://bucket/posts.
File = Annotated[
    str,
    typer.Argument(help="CSV, TSV, Excel, JSON, Parquet or text: a file, a folder, a URL or -."),
]
Output = Annotated[str | None, typer.Option("--output", "-o", help="Write to this file.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Use this many local processes.")]
Scheduler = Annotated[str | None, typer.Option(help="Or the Dask cluster at this address.")]
Model = Annotated[
    str | None,
    typer.Option(
        help="off-the-shelf, hf:ORG/NAME or hf:FOLDER; or a trained NAME, NAME@alias, NAME/3 or "
        "folder. Default: the champion."
    ),
]
Predicted = Annotated[
    str | None, typer.Option(help="In place of a model, a column of answers, such as an LLM's.")
]
Scale = Annotated[
    str | None, typer.Option(help='Labels in order, "bad,ok,good", or a range: --scale=-1..1')
]
Precision = Annotated[
    Literal["float32", "int8"] | None,
    typer.Option(help="Of off-the-shelf or hf:. int8 is faster on a CPU, and nearly as right."),
]
AllowPickle = Annotated[
    bool, typer.Option("--allow-pickle", help="Let hf: load the tensors in a pytorch_model.bin.")
]
NoCache = Annotated[
    bool, typer.Option("--no-cache", help="Neither read nor keep an encoder's scores.")
]
NonAnswers = Annotated[
    str | None,
    typer.Option(
        help='Texts that count as blank, such as "N/A,-", or "" for none. Default: the usual ones.'
    ),
]
Missing = Annotated[
    list[str] | None, typer.Option(help="A label that stands for no label, such as 99. Can repeat.")
]
By = Annotated[list[str] | None, typer.Option(help="A column to group by. Can repeat.")]
Where = Annotated[
    list[str] | None, typer.Option(help="Only rows with COLUMN=VALUE or COLUMN!=VALUE. Can repeat.")
]
Date = Annotated[str | None, typer.Option(help="The column with dates.")]
Every = Literal["day", "week", "month", "quarter", "year"] | None
DateFormat = Annotated[
    str | None, typer.Option(help="Such as %d/%m/%Y, or unix, unix-ms or excel.")
]
BadDates = Annotated[
    Literal["stop", "skip"], typer.Option(help="skip counts a cell that is no date as undated.")
]
Level = Annotated[float, typer.Option(help="How often an interval should hold.")]
Sample = Annotated[
    int | None, typer.Option(help="Score only this many random rows of each group and period.")
]
Aspects = Annotated[
    Path | None,
    typer.Option(help="A file of names, one a line, with aliases after |: a row for each mention."),
]


def split_commas(*options: str) -> list[str]:
    return [value.strip() for option in options for value in option.split(",") if value.strip()]


def listed_non_answers(option: str | None) -> list[str] | None:
    return None if option is None else split_commas(option)
