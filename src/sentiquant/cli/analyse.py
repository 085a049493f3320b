"""Commands that answer questions about a file."""

from contextlib import closing

import typer

from sentiquant.analysis.request import Request
from sentiquant.cli.flags import File, Flags, takes_flags
from sentiquant.cli.options import Json
from sentiquant.console import say

app = typer.Typer()


@app.command()
@takes_flags
def quantify(flags: Flags, file: File) -> None:
    """Estimate each group's shares of opinion, or one number for it, with intervals."""
    from sentiquant.cli.estimating import estimate

    estimate("quantify", flags, file)


@app.command()
@takes_flags
def compare(flags: Flags, file: File) -> None:
    """Say which groups differ by more than chance and model error."""
    from sentiquant.cli.estimating import estimate

    estimate("compare", flags, file)


@app.command()
@takes_flags
def themes(flags: Flags, file: File) -> None:
    """Say what the texts are about, and what they praise and complain of."""
    from sentiquant.cli.estimating import estimate

    estimate("themes", flags, file)


@app.command()
@takes_flags
def predict(flags: Flags, file: File) -> None:
    """Give each row its label, the labels' probabilities and a status."""
    from sentiquant.analysis.outputs import writes_parts
    from sentiquant.cli.running import emit, open_source, running, say_notes
    from sentiquant.files.parts import Parts
    from sentiquant.files.places import Place

    request = Request.of_flags("predict", flags)
    source = open_source(request, file)
    parts = Parts(Place.of(str(request.output)), source.suffix) if writes_parts(request) else None
    with running(request, source) as run:
        predictions = run.predict(parts)
        with closing(predictions.chunks()) as chunks:
            if parts:
                parts.fill(chunks)
                say(f"Wrote {parts.folder}")
            else:
                emit(chunks, request.output, predictions.number_formats)
    say_notes(predictions.tally.summary(), predictions.notes)


@app.command()
@takes_flags
def evaluate(flags: Flags, file: File, as_json: Json = False) -> None:
    """Score models and columns of answers against labels, and say which to believe."""
    from sentiquant.cli.evaluating import print_evaluation

    print_evaluation(flags, file, as_json=as_json)
