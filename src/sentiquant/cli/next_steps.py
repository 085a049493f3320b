"""Commands for a user to paste, made from the one that they ran."""

import re
import shlex
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from math import ceil
from pathlib import Path

from sentiquant.analysis.option import Option, as_list
from sentiquant.analysis.request import LABELS_FOR_THEMES, is_an_llm, options_of
from sentiquant.analysis.themes.columns import theme_columns
from sentiquant.cli.flags import Flags
from sentiquant.console import without_secrets
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.places import Place
from sentiquant.files.source import Table
from sentiquant.scales import Scale

SHEET, LABELS_TO_START_WITH = "to_label.xlsx", 120
FOUND_THEMES = "found_themes.txt"
_WORDS = "negative,neutral,positive"
_HOW_A_FILE_IS_READ = {"text", "aspect", "aspects", "encoding", "non_answers", "scale"}


def with_a_model(table: Table, text: str | None) -> str:
    """The command that was run, with the model `off-the-shelf`."""
    further = ["--model", "off-the-shelf"]
    if not text and not _has_texts(table):
        further += ["--text", _likeliest_texts(table)]
    return _command(*sys.argv[1:], *further)


def to_correct(
    command: str, flags: Flags, file: str, table: Table, scale: Scale | None
) -> list[str]:
    """The commands that correct a command's figures: draw a sheet, label it, and use it.

    `scale` is that of the answers, unless they are a trained model's, which takes no other.
    """
    saving = []
    if command == "themes" and "themes" not in flags:
        if "save" in flags:
            flags = flags | {"themes": flags["save"]}
        elif not _has_theme_columns(table, flags):  # the sheet would get those
            finding = _words(flags, options_of(command))
            saving = [_command(command, file, *finding, "--save", FOUND_THEMES)]
            flags = flags | {"themes": FOUND_THEMES}
    # To an audit, a column of labels is an answer like any other, which the sheet must hide.
    flags = {"predicted" if name == "label" else name: value for name, value in flags.items()}
    if scale and "scale" not in flags:
        needs_its_labels = flags.keys() & {"predicted", "measure", "combine"}
        flags = flags | {"scale": scale.option if needs_its_labels else _WORDS}
    if "predicted" in flags and "text" not in flags and not _has_texts(table):
        flags = flags | {"text": _likeliest_texts(table)}
    remembered = options_of("audit", "label")
    for_the_page = [each for each in options_of("label") if each not in remembered]
    if is_an_llm(flags.get("model")):  # which is used only where the user names it
        for_the_page += [each for each in remembered if each.name == "model"]
    total = LABELS_FOR_THEMES if command == "themes" else LABELS_TO_START_WITH
    drawing = ["--total", str(total), "--output", SHEET]
    if command == "themes" and "themes" in flags:
        for_themes = [each for each in options_of("audit", "themes") if each not in remembered]
        drawing = [*_words(flags, for_themes), *drawing]
    return [
        *saving,
        _command("audit", file, *_words(flags, remembered), *drawing),
        _command("label", SHEET, "--file", file, *_words(flags, for_the_page)),
        _command(command, file, *_words(flags, options_of(command)), "--audit", SHEET),
    ]


def to_label(sheet: str, file: str | None, *, has_scale: bool) -> str:
    words = ["--file", file] if file else []
    if not has_scale:
        words += ["--scale", _WORDS]
    return _command("label", sheet, *words)


def after_labelling(sheet: str, flags: Flags, *, has_champion: bool, has_themes: bool) -> str:
    if not (has_champion or flags.keys() & {"model", "predicted"}):
        flags = flags | {"model": "off-the-shelf"}
    command = "themes" if has_themes else "quantify"
    options = [each for each in options_of(command) if has_themes or each.name != "themes"]
    return _command(command, flags.get("file", "FILE"), *_words(flags, options), "--audit", sheet)


def to_evaluate_with_its_file(sheet: str, flags: Flags, drawn_with: Flags) -> str:
    """The command that scores a sheet's rows in the file that it was drawn from."""
    kept = {name: drawn_with[name] for name in drawn_with.keys() & _HOW_A_FILE_IS_READ}
    given = {name: value for name, value in flags.items() if name != "label"}
    words = _words(kept | given, options_of("evaluate"))
    return _command("evaluate", drawn_with.get("file", "FILE"), "--audit", sheet, *words)


def to_extend(sheet: Path, flags: Flags, rows: int, more: int) -> str:
    """The command that draws at least so many `more` rows. `flags` are those that drew `rows`."""
    total = 10 * ceil((rows + more) / 10)
    size = ["--total", str(total)]
    if per_group := flags.get("per_group"):
        size = ["--per-group", str(ceil(per_group * total / rows))]
    suffix = Place.of(sheet).suffix
    stem = re.sub(r"-\d+-rows$", "", sheet.name[: -len(suffix)])
    larger = str(sheet.with_name(f"{stem}-{total}-rows{suffix}"))
    file = flags.get("file", "FILE")
    return _command("audit", file, "--extend", str(sheet), *size, "--output", larger)


def _command(*words: str) -> str:
    return shlex.join(["sentiquant", *map(without_secrets, words)])


def _words(flags: Flags, options: Iterable[Option]) -> list[str]:
    """The flags that are among these options, as they would be typed."""
    words = []
    for option in options:
        for value in as_list(flags.get(option.name, [])) if option.panel.pasted else []:
            if value is True:
                words.append(option.flag)
            elif str(value).startswith("-"):  # as in --scale=-1..1
                words.append(f"{option.flag}={value}")
            else:
                words += [option.flag, str(value)]
    return words


def _has_texts(table: Table) -> bool:
    """Whether it has a column of texts under the usual name."""
    with suppress(InputError, OSError):
        return bool(table.header(["text"]))
    return False


def _has_theme_columns(table: Table, flags: Flags) -> bool:
    with suppress(InputError, OSError):
        return bool(theme_columns(table.header([flags.get("text", "text")])))
    return False


def _likeliest_texts(table: Table) -> str:
    """The column with the most spaces or, failing that, the longest cells."""
    with suppress(InputError, OSError, ValueError), closing(table.chunks([])) as chunks:
        columns = {str(name): as_text(cells).str for name, cells in next(chunks).items()}
        return max(columns, key=lambda n: columns[n].len().sum() + 10 * columns[n].count(" ").sum())
    return "COLUMN"
