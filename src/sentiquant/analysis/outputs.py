"""Checks of a command's outputs, before its work starts. None may take the place of labels."""

from pathlib import Path

from sentiquant.analysis.audit.sheet import ID, sheet_in
from sentiquant.data.rows import is_blank
from sentiquant.errors import InputError
from sentiquant.files.atomic import check_writable
from sentiquant.files.places import Place
from sentiquant.files.writing import WRITERS, writer_for

_HEAD_BYTES = 10_000


def check_output(where: str | Path | None) -> None:
    if not where:
        return
    place = Place.of(where)
    if place.local:
        check_writable(Path(place.name))
    if place.size and (_is_a_labelled_sheet(place) or _is_a_workspaces_data(place)):
        raise InputError(f"{place} holds labels, which would be lost. Choose another name.")


def check_table_output(where: str | Path | None) -> None:
    if where:
        writer_for(Place.of(where))
        check_output(where)


def check_report_output(where: str | Path | None) -> None:
    check_output(where)
    if where and Place.of(where).suffix in WRITERS:
        raise InputError(f"{where}: a report is a web page, and no table. End its name in .html.")


def _is_a_labelled_sheet(place: Place) -> bool:
    """A sheet that can't be read may well be one."""
    try:
        if sheet := sheet_in(place):
            return not is_blank(sheet.labels).all()
    except InputError:
        return True
    with place.fs.open(place.path) as file:
        first_line = file.read(_HEAD_BYTES).partition(b"\n")[0]
    return ID.encode() in first_line.replace(b"\0", b"").lower()  # as in UTF-16


def _is_a_workspaces_data(place: Place) -> bool:
    """Such as `data/train.jsonl`, which its params.yaml names."""
    if not place.local:
        return False
    path = place.local.resolve()
    params = path.parent.parent / "params.yaml"
    return params.is_file() and f"{path.parent.name}/{path.name}".encode() in params.read_bytes()
