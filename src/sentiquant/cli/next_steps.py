"""Commands for a user to paste, made from the one that they ran."""

import shlex
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from sentiquant.console import without_secrets
from sentiquant.errors import InputError

if TYPE_CHECKING:
    from sentiquant.files.source import Table
    from sentiquant.scales import Scale

SHEET, LABELS_TO_START_WITH = "to_label.xlsx", 120
_WORDS = "negative,neutral,positive"
_FOR_READING = (
    *("model", "text", "aspect", "aspects", "by", "where"),
    *("encoding", "non_answers", "predicted", "scale"),
)
_FOR_SHARES = (
    *("precision", "allow_pickle", "no_cache", "missing", "sample"),
    *("date", "every", "date_format", "bad_dates", "level", "width"),
)
_DEFAULTS = {"encoding": "utf-8", "bad_dates": "stop", "level": 0.9, "width": 0.1, "count": 12}


def with_a_model(table: "Table", text: str | None) -> str:
    """The command that was run, with the model `off-the-shelf`."""
    further = ["--model", "off-the-shelf"]
    if not text and not _has_texts(table):
        further += ["--text", _likeliest_texts(table)]
    return _command(*sys.argv[1:], *further)


def to_correct(
    file: str,
    table: "Table",
    given: Mapping[str, Any],
    scale: "Scale | None",
    command: str,
    its_own: Mapping[str, Any],
) -> list[str]:
    """After a command that was `given` these options: draw a sheet, label it, and use it.

    `scale` is that of the answers, unless they are a trained model's, which takes no other.
    """
    if scale and not given["scale"]:
        needs_its_labels = given["predicted"] or given["measure"] or given["combine"]
        given = {**given, "scale": scale.option if needs_its_labels else _WORDS}
    if given["predicted"] and not given["text"] and not _has_texts(table):
        given = {**given, "text": _likeliest_texts(table)}
    reading = _flags({name: given[name] for name in _FOR_READING})
    drawing = _flags({"total": LABELS_TO_START_WITH, "output": SHEET})
    sharing = _flags({name: given[name] for name in _FOR_SHARES})
    using = _flags({**its_own, "audit": SHEET})
    return [
        _command("audit", file, *reading, *drawing),
        _command("label", SHEET, "--file", file, *sharing),
        _command(command, file, *reading, *sharing, *using),
    ]


def to_label(sheet: str, file: str | None, *, has_scale: bool) -> str:
    return _command("label", sheet, *_flags({"file": file, "scale": None if has_scale else _WORDS}))


def after_labelling(sheet: str, given: Mapping[str, Any], *, has_champion: bool) -> str:
    if not (given["model"] or given["predicted"] or has_champion):
        given = {**given, "model": "off-the-shelf"}
    options = {name: given[name] for name in (*_FOR_READING, *_FOR_SHARES)}
    sheets = {"audit": [*(given["audit"] or []), sheet]}
    return _command("quantify", given["file"] or "FILE", *_flags(options | sheets))


def _command(*words: str) -> str:
    return shlex.join(["sentiquant", *map(without_secrets, words)])


def _flags(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                words.append(flag)
            elif str(value).startswith("-"):  # as in --scale=-1..1
                words.append(f"{flag}={value}")
            elif value is not False and value not in (None, _DEFAULTS.get(name)):
                words += [flag, str(value)]
    return words


def _has_texts(table: "Table") -> bool:
    """Without being told their column."""
    with suppress(InputError, OSError):
        return bool(table.header(["text"]))
    return False


def _likeliest_texts(table: "Table") -> str:
    """The column with the most spaces or, failing that, the longest cells."""
    from sentiquant.files.cells import as_text

    with suppress(InputError, OSError, ValueError), closing(table.chunks([])) as chunks:
        columns = {str(name): as_text(cells).str for name, cells in next(chunks).items()}
        return max(columns, key=lambda n: columns[n].len().sum() + 10 * columns[n].count(" ").sum())
    return "COLUMN"
