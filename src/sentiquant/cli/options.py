"""Options of the commands that train and promote. `analysis/request.py` has those that analyse."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
Encoding = Annotated[str, typer.Option(help="The text file's encoding, such as cp1252 or utf-16.")]
Text = Annotated[str | None, typer.Option(help="The column with the texts.")]
Label = Annotated[str | None, typer.Option(help="The column with the labels.")]
Aspect = Annotated[str | None, typer.Option(help="The column with what each text is about.")]
Group = Annotated[str | None, typer.Option(help="The column with each row's group.")]
Scale = Annotated[
    str | None,
    typer.Option(help='The labels from worst to best, "bad,ok,good", or a range: --scale=-1..1'),
]
AllowPickle = Annotated[
    bool, typer.Option("--allow-pickle", help="Let hf: load the tensors in a pytorch_model.bin.")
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
