"""`sentiquant label`: from its options, and those on record, to the page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.audit.audited import chosen_audit
from sentiquant.analysis.audit.labelling.live_sheet import LiveSheet
from sentiquant.analysis.audit.labelling.server import serve_page
from sentiquant.analysis.audit.labelling.widths import Widths
from sentiquant.analysis.audit.matching import match_all
from sentiquant.analysis.audit.options import SheetOptions, recall, remember
from sentiquant.analysis.audit.searching import search
from sentiquant.analysis.audit.sheet import Sheet, read_samples
from sentiquant.analysis.run import estimate_shares
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.sampling import Sampling
from sentiquant.analysis.scan.workers import ALONE
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.cli import next_steps
from sentiquant.cli.options import split_commas
from sentiquant.cli.tables import open_reader, open_scorer
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.files.places import Place
from sentiquant.files.source import Source
from sentiquant.inference.estimate import checked_level, checked_width
from sentiquant.loading import Choice
from sentiquant.runtime.ports import require_free
from sentiquant.scales import Scale, make_scale, scale_spec


def label_sheet(path: Path, given: Mapping[str, Any]) -> None:
    require_free(given["port"])
    sheet = Sheet.read(path)
    sheet.marks()  # refuses one that `audit` didn't draw
    options = recall(sheet.ids, path).overridden(given)
    if not (text := sheet.text_column() or sheet.column(options.text)):
        raise InputError(f"{path}: no column holds the drawn texts. Name theirs with --text.")
    # A text file may have a text on each line, and then no column to name.
    if not (options.file and Place.of(options.file).format == "txt"):
        options = options.overridden({"text": options.text or text})
    choice = Choice(
        model=options.model,
        predicted=options.predicted,
        scale=options.scale or None,
        missing=split_commas(*given["missing"] or []),
        precision=given["precision"],
        allow_pickle=given["allow_pickle"],
        cache=not given["no_cache"],
    )

    scorer, widths = None, None
    if given["file"]:
        source = Source(given["file"], options.encoding or "utf-8", plain_text=not options.text)
        scorer = open_scorer(choice, source, text, ALONE).scorer
        widths = _widths(sheet, source, scorer, options, given)
    elif given["model"] or not (options.scale or options.labels):
        scorer = opened.scorer if (opened := choice.open_for_a_sheet()) else None
    scale = _scale(sheet, scorer, choice, options)
    if not (scorer or options.scale or options.labels):  # the sheet alone tells it
        options = options.overridden({"scale": scale.option})
    aspect = _aspect_column(sheet, scorer, options)
    live = LiveSheet(path, scale, text, aspect)
    if live.rows["text"].str.contains("�").any():
        say(f"Some letters in {path} can't be read. If it was saved as CSV, save it as CSV UTF-8.")

    options = options.overridden({"labels": scale_spec(scale), "aspect_on_sheet": aspect})
    remember(options, sheet.ids, path)
    has_champion = not options.scale or bool(scorer)  # nothing else could have given the scale
    in_force = {**given, **dict(options)}
    command = next_steps.after_labelling(str(path), in_force, has_champion=has_champion)
    serve_page(live, widths, command, given["port"])
    labelled = sum(map(bool, live.labels))
    say(f"{labelled:,} of {len(live.rows):,} rows in {path} have a label. Next:\n  {command}")


def _scale(sheet: Sheet, scorer: Scorer | None, choice: Choice, options: SheetOptions) -> Scale:
    if scorer:
        return scorer.scale
    if choice.asked_scale:
        return choice.asked_scale
    if options.labels:
        return make_scale(options.labels)
    if own := sheet.scale:
        return own
    raise InputError(
        'Say which labels to choose from, as in --scale "negative,neutral,positive", or name a '
        "--model that has them."
    )


def _aspect_column(sheet: Sheet, scorer: Scorer | None, options: SheetOptions) -> str | None:
    if options.aspect and not sheet.column(options.aspect):
        raise InputError(f"{sheet.name}: no column is named {options.aspect!r}. Correct --aspect.")
    usual = scorer.columns.get("aspect") if scorer else None
    names = [options.aspect, options.aspect_on_sheet, usual, "aspect"]
    return next(filter(None, map(sheet.column, names)), None)


def _widths(
    sheet: Sheet, source: Source, scorer: Scorer, options: SheetOptions, given: Mapping[str, Any]
) -> Widths:
    """What can be checked with no label is checked now, so that a mistake stops the command."""
    aspects = Path(options.aspects) if options.aspects else None
    reader = open_reader(
        scorer, options.text, options.aspect, aspects, options.non_answers, options.where
    )
    dates = (given[name] for name in ("date", "every", "date_format", "bad_dates"))
    grouping = Grouping(options.by or [], *dates)
    sampling = None if given["sample"] is None else Sampling(given["sample"])
    level, aim = checked_level(given["level"]), checked_width(given["width"])
    earlier = [Sheet.read(Path(name)) for name in options.audit or []]

    def estimate(latest: Sheet) -> Result:
        audit = chosen_audit([*earlier, latest], None, aim)
        return estimate_shares(
            source, scorer, reader, grouping, level=level, audit=audit, sampling=sampling
        )

    reader.check_where(source)
    samples = read_samples([*earlier, sheet], scorer.scale)
    found = search(samples, source, reader, grouping.needed_columns(reader), ALONE)
    match_all(samples, found)
    return Widths(estimate, aim)
