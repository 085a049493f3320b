"""The steps of `audit`: draw a sheet, write it, and remember its options beside it."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from sentiquant.analysis.audit.options import SheetOptions, recall, remember
from sentiquant.analysis.audit.sheet import LABEL, Sheet, choices, read_sheets
from sentiquant.analysis.request import Request, options_of
from sentiquant.analysis.run import Run
from sentiquant.cli import next_steps
from sentiquant.cli.flags import Flags
from sentiquant.cli.running import emit, open_source, say_notes
from sentiquant.console import say
from sentiquant.errors import NoWorkspaceError
from sentiquant.files.places import Place
from sentiquant.loading import model_for_a_sheet
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.scales import scale_spec


def write_sheet(flags: Flags, file: str) -> None:
    request = Request.of_flags("audit", flags)
    source, model = open_source(request, file), model_for_a_sheet(request)
    if model:
        say(f"Using {model.description.name}")
    run = Run(request, source, model)
    sheet, scale, notes = run.draw()
    if scale and scale.ordered:
        sheet[LABEL] = pd.Categorical(sheet[LABEL], choices(scale))
    emit([sheet], request.output)
    say_notes(None, notes)
    say(f"Fill in `{LABEL}` from the top ({scale or '--scale would give it a drop-down'}).")
    same = "" if model and not request.scale else ", with the same --text and --scale"
    say(f"Then give the sheet to `quantify --audit`{same}.")

    if (output := request.output) and Place.of(output).local:
        drawn = Sheet(sheet, output)
        options = {"file": file, "labels": scale and scale_spec(scale)}
        remember(options | _to_remember(flags, run, drawn), drawn.ids, Path(output))
        scored_file = file if model or request.predicted else None
        command = next_steps.to_label(output, scored_file, has_scale=bool(scale))
        say(f"To fill it in with your browser:\n  {command}")


def _to_remember(flags: Flags, run: Run, drawn: Sheet) -> SheetOptions:
    request, reader = run.request, run.reader
    options = {each.name: flags.get(each.name) for each in options_of("audit", "label")}
    if run.model and not request.model:  # a workspace's folder stands for its champion
        with suppress(NoWorkspaceError):
            options["model"] = str(Workspace.find().root)
    if request.focus == "overall":  # its groups only spread the labels
        options["by"] = None

    earlier: list[Path] = []
    for path, sheet in zip(request.after or [], read_sheets(request.after), strict=True):
        earlier += [*recall(sheet.ids, path).get("audit", []), path]
    aspect = reader.columns.get("aspect")
    if reader.names:  # they have a column of their own if the file has one so called
        aspect = drawn.column(f"sentiquant_{reader.names_column}") or reader.names_column
    return options | {"audit": list(dict.fromkeys(earlier)) or None, "aspect_on_sheet": aspect}
