"""The steps of `audit`: draw a sheet, write it, and remember its options beside it."""

from contextlib import suppress
from pathlib import Path

from sentiquant.analysis.audit.drawing import Drawn
from sentiquant.analysis.audit.extending import take_over
from sentiquant.analysis.audit.options import (
    SheetOptions,
    overridden,
    recall,
    remember,
    sheets_beside,
)
from sentiquant.analysis.audit.sheet import ID, LABEL, Sheet, choices, read_sheets
from sentiquant.analysis.notes import Kind
from sentiquant.analysis.request import Request, options_of
from sentiquant.analysis.run import Run
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.cli import next_steps
from sentiquant.cli.flags import Flags
from sentiquant.cli.running import emit, open_source, say_notes
from sentiquant.console import say
from sentiquant.data.rows import is_blank
from sentiquant.errors import InputError, NoWorkspaceError
from sentiquant.files.cells import DROP_DOWNS
from sentiquant.files.places import Place
from sentiquant.loading import model_for_a_sheet
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.scales import scale_spec


def write_sheet(flags: Flags, file: str) -> None:
    inherited: SheetOptions = {}
    if smaller := flags.get("extend"):
        inherited = recall(Sheet.read(Path(smaller)).ids, Path(smaller))
        flags = overridden(_to_draw_again(inherited), flags)
    request = Request.of_flags("audit", flags)
    source, model = open_source(request, file), model_for_a_sheet(request)
    if model:
        say(f"Using {model.description.name}")
    run = Run(request, source, model)
    drawn = run.draw()
    path = Path(request.output) if request.output and Place.of(request.output).local else None
    if path and not smaller:
        drawn, inherited = _with_labels_from_beside(drawn, path)
    _write(drawn, request.output)

    sheet, scale = Sheet(drawn.sheet, request.output or "SHEET"), drawn.scale
    own = {"file": file, "labels": scale and scale_spec(scale)} | _to_remember(flags, run, sheet)
    options = overridden(inherited, {name: own[name] for name in own if own[name] is not None})
    options["drawn_with"] = flags | {"file": file, "model": own["model"]}
    say(f"Fill in `{LABEL}` from the top ({scale or '--scale would give it a drop-down'}).")
    if sheet.theme_columns:
        command = next_steps.after_labelling(
            sheet.name, options, has_champion=False, has_themes=True
        )
        say("Give a label to each theme that a text mentions too, and leave the others empty.")
        say(f"Then run:\n  {command}")
    else:
        same = "" if model and not request.scale else ", with the same --text and --scale"
        say(f"Then give the sheet to `quantify --audit`{same}.")
    if path:
        remember(options, sheet.ids, path)
        can_be_scored = (model and not model.description.llm) or request.predicted
        scored_file = file if can_be_scored else None
        command = next_steps.to_label(sheet.name, scored_file, has_scale="labels" in options)
        say(f"To fill it in with your browser:\n  {command}")


def _to_draw_again(options: SheetOptions) -> Flags:
    """The flags that drew a sheet, except its size. An older sheet remembers only some."""
    names = {each.name for each in options_of("audit")} - {"total", "per_group"}
    drawn_with = options.get("drawn_with", options)
    return {name: value for name, value in drawn_with.items() if name in names}


def _with_labels_from_beside(drawn: Drawn, path: Path) -> tuple[Drawn, SheetOptions]:
    """Take over the labels and options of smaller sheets in the same folder, the largest first.

    One of the same size is left alone, as it may be meant for a second opinion.
    """
    table, notes, smaller = drawn.sheet, list(drawn.notes), []
    for other in sheets_beside(table[ID], path):
        with suppress(InputError):
            sheet = Sheet.read(other)
            if len(sheet.table) < len(table) and not is_blank(sheet.labels).all():
                smaller.append((other, sheet))
    options: SheetOptions = {}
    for other, sheet in sorted(smaller, key=lambda each: -len(each[1].table)):
        try:
            table, taken = take_over(table, sheet, drawn.scale)
            options = options or recall(sheet.ids, other)
        except InputError as error:
            taken = f"No label was taken over from {error}"
        notes += Kind.READING.notes(taken)
    return drawn._replace(sheet=table, notes=notes), options


def _write(drawn: Drawn, output: str | None) -> None:
    sheet, scale, notes = drawn
    if scale and scale.ordered:
        for_themes = dict.fromkeys(theme_columns(sheet).values(), scale.labels)
        sheet.attrs[DROP_DOWNS] = {LABEL: choices(scale), **for_themes}
    emit([sheet], output)
    say_notes(None, notes)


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
    return options | {
        "themes": request.themes,
        "audit": list(dict.fromkeys(earlier)) or None,
        "aspect_on_sheet": aspect,
    }
