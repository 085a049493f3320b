"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Encoding = Annotated[str, typer.Option(help="Of a text file, such as cp1252 or utf-16.")]
Text = Annotated[str | None, typer.Option(help="The column with the texts.")]
Label = Annotated[str | None, typer.Option(help="The column with the labels.")]
Aspect = Annotated[str | None, typer.Option(help="The column with what each text is about.")]
Group = Annotated[str | None, typer.Option(help="The column with each row's group.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
