"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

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
    str | None, typer.Option(help="NAME, NAME@alias, NAME/3 or a folder. Default: the champion.")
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
Aspects = Annotated[
    Path | None,
    typer.Option(help="A file of names, one a line, with aliases after |: a row for each mention."),
]


def split_commas(*options: str) -> list[str]:
    return [value.strip() for option in options for value in option.split(",") if value.strip()]


def listed_non_answers(option: str | None) -> list[str] | None:
    return None if option is None else split_commas(option)
