"""The steps of `label`: from its options, and those that the sheet remembers, to the page."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.audit.labelling.live_sheet import LiveSheet
from sentiquant.analysis.audit.labelling.server import Guidance, serve_page
from sentiquant.analysis.audit.labelling.widths import Widths
from sentiquant.analysis.audit.options import SheetOptions, overridden, recall, remember
from sentiquant.analysis.audit.sheet import Sheet, read_sheets
from sentiquant.analysis.request import Request, is_an_llm
from sentiquant.analysis.run import Run
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.column_scale import asked_scale
from sentiquant.analysis.themes.file import read_themes
from sentiquant.cli import next_steps
from sentiquant.cli.flags import Flags
from sentiquant.cli.running import announced_model, open_source
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.files.places import Place
from sentiquant.loading import model_for_a_sheet
from sentiquant.runtime.ports import require_free
from sentiquant.scales import Scale, make_scale, scale_spec


def label_sheet(flags: Flags, path: Path, file: str | None, host: str, port: int) -> None:
    """Without a `file`, the intervals are shown for that of the last time. "" shows none."""
    require_free(port, host)
    sheet = Sheet.read(path)
    sheet.marks()  # refuses one that `audit` didn't draw
    options = overridden(recall(sheet.ids, path), flags | ({"file": file} if file else {}))
    if not (text := sheet.text_column() or sheet.column(options.get("text"))):
        raise InputError(f"{path}: no column holds the drawn texts. Name theirs with --text.")
    # A text file may have a text on each line, and then no column to name.
    if not ("file" in options and Place.of(options["file"]).format == "txt"):
        options.setdefault("text", text)
    request = Request.of_flags("label", options)

    scorer, widths = None, None
    has_a_scale = request.scale or "labels" in options
    if is_an_llm(request.model) and "model" not in flags:  # a sheet's options alone send no text
        if file or options.get("shows_intervals"):
            say(f"To see how wide the intervals are, give --model {request.model} and --file.")
    elif file:
        scorer, widths = _follow_widths(request, file, sheet)
    elif file is None and options.get("shows_intervals"):
        scorer, widths = _resume_widths(request, options.get("file", ""), sheet)
    needs_a_model = not scorer and ("model" in flags or not has_a_scale)
    if needs_a_model and (model := model_for_a_sheet(request)):
        scorer = model.description
    scale = scorer.scale if scorer else _scale_on_record(request, options, sheet)
    if not (scorer or has_a_scale):  # the sheet alone tells it
        options["scale"] = scale.option
    aspect = _aspect_column(sheet, scorer, options)
    live = LiveSheet(path, scale, text, aspect)
    if live.rows["text"].str.contains("�").any():
        say(f"Some letters in {path} can't be read. If it was saved as CSV, save it as CSV UTF-8.")

    if file is not None:
        options["shows_intervals"] = bool(file)
    remember(options | {"labels": scale_spec(scale), "aspect_on_sheet": aspect}, sheet.ids, path)
    has_champion = "scale" not in options or bool(scorer)  # nothing else could have given the scale
    command = next_steps.after_labelling(
        str(path), options, has_champion=has_champion, has_themes=bool(live.themes)
    )
    to_extend = partial(next_steps.to_extend, path, options.get("drawn_with", options))
    serve_page(live, widths, Guidance(command, to_extend, _theme_hints(options)), host, port)
    labelled = sum(map(bool, live.labels))
    say(f"{labelled:,} of {len(live.rows):,} rows in {path} have a label. Next:\n  {command}")


def _theme_hints(options: SheetOptions) -> dict[str, str]:
    """Each theme's phrases or description, if its frame is still there."""
    with suppress(InputError):
        phrases = read_themes(options.get("themes", {})).phrases
        return {name: ", ".join(own) for name, own in phrases.items() if own != [name]}
    return {}


def _follow_widths(request: Request, file: str, sheet: Sheet) -> tuple[Description, Widths]:
    """What can be checked with no label is checked now, so that a mistake stops the command."""
    source, earlier = open_source(request, file), read_sheets(request.audit)
    model = announced_model(request, source)

    def run(latest: Sheet) -> Run:
        return Run(replace(request, audit=[*earlier, latest]), source, model)

    def estimate(latest: Sheet) -> Result:
        return run(latest).estimate()

    return run(sheet).check_sheets(), Widths(estimate, request.width)


def _resume_widths(
    request: Request, file: str, sheet: Sheet
) -> tuple[Description, Widths] | tuple[None, None]:
    """As last time, unless the file has since moved or changed, which needn't stop labelling."""
    if "://" in file or not Path(file).exists():  # a sheet's options alone fetch no URL
        say("To see how wide the intervals are, give --file again.")
        return None, None
    say(f'Following the intervals for {file}, as last time. --file "" turns that off.')
    try:
        return _follow_widths(request, file, sheet)
    except InputError as error:
        say(f"The page can't show how wide the intervals are. {error}")
        return None, None


def _scale_on_record(request: Request, options: SheetOptions, sheet: Sheet) -> Scale:
    remembered = make_scale(options["labels"]) if "labels" in options else None
    if scale := asked_scale(request) or remembered or sheet.scale:
        return scale
    raise InputError(
        'Say which labels to choose from, as in --scale "negative,neutral,positive", or name a '
        "--model that has them."
    )


def _aspect_column(sheet: Sheet, scorer: Description | None, options: SheetOptions) -> str | None:
    named = options.get("aspect")
    if named and not sheet.column(named):
        raise InputError(f"{sheet.name}: no column is named {named!r}. Correct --aspect.")
    usual = scorer.inputs.columns.get("aspect") if scorer else None
    names = [named, options.get("aspect_on_sheet"), usual, "aspect"]
    return next(filter(None, map(sheet.column, names)), None)
