"""Checks of a command's outputs, before its work starts. None may take the place of labels."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from sentiquant.analysis.audit.sheet import ID, sheet_in
from sentiquant.analysis.request import Request
from sentiquant.data.rows import is_blank
from sentiquant.errors import InputError
from sentiquant.files.atomic import check_writable
from sentiquant.files.places import Place
from sentiquant.files.writing import WRITERS, writer_for

_HEAD_BYTES = 10_000


def check_outputs(request: Request, file: str | None = None) -> None:
    """`file` is the one that is analysed, unless that is a DataFrame."""
    sheets = [*(request.audit or []), *(request.after or [])]
    inputs = [file, request.aspects, request.themes, request.instructions, *sheets]
    outputs = [request.output, request.report, request.save, request.rows]
    _keep_apart([each for each in inputs if isinstance(each, str | Path)], outputs)

    tables = [request.rows] if writes_parts(request) else [request.output, request.rows]
    for table in filter(None, tables):
        writer_for(Place.of(table))
    for output in filter(None, [*tables, request.report, request.save]):
        _check_replaceable(Place.of(output))
    if request.report and Place.of(request.report).suffix in WRITERS:
        raise InputError(
            f"{request.report}: a report is a web page, not a table. End its name in .html."
        )


def writes_parts(request: Request) -> bool:
    """Whether `predict` is to fill a folder, and not to write one file."""
    if request.command != "predict" or not request.output:
        return False
    return request.output.endswith("/") or not Place.of(request.output).suffix


def _keep_apart(inputs: Sequence[str | Path], outputs: Sequence[str | Path | None]) -> None:
    """Refuse an output that would overwrite an input, or be read as one."""

    def whole(place: Place) -> PurePath:
        return place.local.resolve() if place.local else PurePath(place.name)

    taken = {whole(place): place for place in map(Place.of, inputs)}
    for where in map(Place.of, filter(None, outputs)):
        if (path := whole(where)) in taken:
            raise InputError(
                f"{where} is given twice, and would be overwritten. Choose another name."
            )
        if around := [taken[folder] for folder in path.parents if folder in taken]:
            raise InputError(
                f"{where} is in {around[0]}, and would be read as data. Choose another folder."
            )
        taken[path] = where


def _check_replaceable(place: Place) -> None:
    if place.local:
        check_writable(Path(place.name))
    if place.size and (_is_a_labelled_sheet(place) or _is_a_workspaces_data(place)):
        raise InputError(f"{place} holds labels, which would be lost. Choose another name.")


def _is_a_labelled_sheet(place: Place) -> bool:
    """Whether it is a sheet with labels. A sheet that can't be read may well have some."""
    try:
        if sheet := sheet_in(place):
            return not is_blank(sheet.labels).all()
    except InputError:
        return True
    with place.fs.open(place.path) as file:
        first_line = file.read(_HEAD_BYTES).partition(b"\n")[0]
    return ID.encode() in first_line.replace(b"\0", b"").lower()  # as in UTF-16


def _is_a_workspaces_data(place: Place) -> bool:
    """Whether a workspace's params.yaml names it, as it does `data/train.jsonl`."""
    if not place.local:
        return False
    path = place.local.resolve()
    params = path.parent.parent / "params.yaml"
    return params.is_file() and f"{path.parent.name}/{path.name}".encode() in params.read_bytes()
