"""Writing a table in any of the formats. A failure leaves no partial file."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import delimited_writing, jsonl, parquet
from sentiquant.files.cells import Worksheet
from sentiquant.files.places import CODECS, Place

Writer = Callable[[Iterable[pd.DataFrame], Path], None]


def _write_excel(
    chunks: Iterable[pd.DataFrame], path: Path, further: Sequence[Worksheet] = ()
) -> None:
    from sentiquant.files import excel  # openpyxl is slow to import

    excel.write(chunks, path, further)


WRITERS: dict[str, Writer] = {
    ".csv": partial(delimited_writing.write, separator=","),
    ".tsv": partial(delimited_writing.write, separator="\t"),
    ".txt": partial(delimited_writing.write, separator="\t"),
    ".json": partial(jsonl.write, as_array=True),
    ".jsonl": jsonl.write,
    ".ndjson": jsonl.write,
}
WRITERS |= {text + codec: write for text, write in WRITERS.items() for codec in CODECS}
WRITERS |= {".xlsx": _write_excel, ".parquet": parquet.write}


def writer_for(place: Place) -> Writer:
    if place.suffix not in WRITERS:
        raise InputError(
            f"{place}: this type of file can't be written. "
            "Use .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
        )
    return WRITERS[place.suffix]


def write_table(
    chunks: Iterable[pd.DataFrame], where: Path | Place, further: Sequence[Worksheet] = ()
) -> None:
    """Write chunks that share their columns, without the index, in the suffix's format.

    Only a workbook may be given `further` sheets.
    """
    place = Place.of(where)
    write = partial(_write_excel, further=further) if further else writer_for(place)
    with place.replaced() as draft:
        write(chunks, draft)
