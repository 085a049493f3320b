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
    str, typer.Argument(help="CSV, TSV, Excel, JSON Lines or Parquet: a file, a folder or a URL.")
]
Output = Annotated[str | None, typer.Option("--output", "-o", help="Write to this file.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Use this many local processes.")]
Scheduler = Annotated[str | None, typer.Option(help="Or the Dask cluster at this address.")]
Model = Annotated[
    str | None, typer.Option(help="NAME, NAME@alias, NAME/3 or a folder. Default: the champion.")
]
Aspects = Annotated[
    Path | None, typer.Option(help="A file of names, one a line: a row for each that is mentioned.")
]
