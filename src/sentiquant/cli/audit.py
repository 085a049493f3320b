"""Commands that draw an audit's sheet, and label it."""

from pathlib import Path
from typing import Annotated

import typer

from sentiquant.cli.flags import File, Flags, takes_flags
from sentiquant.cli.options import Port
from sentiquant.runtime.ports import LOOPBACK

app = typer.Typer()


@app.command()
@takes_flags
def audit(flags: Flags, file: File) -> None:
    """Draw a random sample of rows to label, for the --audit of `quantify` or `themes`."""
    from sentiquant.cli.drawing import write_sheet

    write_sheet(flags, file)


@app.command()
@takes_flags
def label(
    flags: Flags,
    sheet: Annotated[Path, typer.Argument(help="A sheet from `audit`.")],
    file: Annotated[
        str | None, typer.Option(help="The audited file, to show how wide its intervals are.")
    ] = None,
    port: Port = 5002,
    host: Annotated[
        str, typer.Option(help="This machine's address, to open the page to others on its network.")
    ] = LOOPBACK,
) -> None:
    """Label a sheet in your browser. Options that were given for it needn't be repeated."""
    from sentiquant.cli.labelling import label_sheet

    label_sheet(flags, sheet, file, host, port)
