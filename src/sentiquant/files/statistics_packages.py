"""Reading SPSS and Stata files, with their value labels. Declared missing values are empty."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from os import SEEK_END
from typing import Any

import pandas as pd

from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.files.cells import ValueLabel, as_text
from sentiquant.files.chunks import CHUNK_CHARACTERS, CHUNK_ROWS
from sentiquant.files.decoding import check_encoding
from sentiquant.files.header import find_column
from sentiquant.files.places import Place, explained
from sentiquant.spelling import one_spelling

PACKAGES = {"sav": "SPSS", "zsav": "SPSS", "dta": "Stata"}

# Display formats of dates. Unaided, pyreadstat knows only the commonest.
_DAYS = re.compile(r"%-?t?d|MOYR|QYR|WKYR")
_TIMES = re.compile(r"%-?t[cC](?![Hh][Hh]:MM(:SS)?$)")
_MONTHS_IN = {"%tm": 1, "%tq": 3, "%th": 6}  # Stata counts these periods from 1960
_START, _END = b"<stata_dta>", b"</stata_dta>"


def read(
    path: Place,
    needed: Sequence[str],
    encoding: str,
    other_columns: bool,
    note: Callable[[str], None],
) -> Iterator[pd.DataFrame]:
    parse = partial(_parse, path, encoding)
    _, about = parse(metadataonly=True, user_missing=True, disable_datetime_conversion=True)
    asked = list(dict.fromkeys(find_column(about.column_names, name) for name in needed))
    names = about.column_names if other_columns or not asked else asked
    _check_labels_are_there(path, about, note)
    labels = {name: _value_labels(about, name) for name in names}
    formats = {about.original_variable_types[name] or "" for name in names}
    row_bytes = sum(about.variable_storage_width[name] for name in names)
    fewest = min(CHUNK_ROWS, CHUNK_CHARACTERS // (row_bytes + 1) + 1)

    done = 0
    while True:
        # A compressed file is unpacked from its start for each block. Blocks that grow keep the
        # total time linear.
        rows = max(fewest, done // 4)
        block, _ = parse(
            usecols=names,
            row_offset=done,
            row_limit=rows,
            extra_date_formats=list(filter(_DAYS.match, formats)),
            extra_datetime_formats=list(filter(_TIMES.match, formats)),
        )
        block.index = pd.RangeIndex(done + 1, done + 1 + len(block))
        yield pd.DataFrame({name: _cells(block[name], about, labels[name]) for name in block})
        done += len(block)
        if len(block) < rows or done == about.number_rows:
            return


def _parse(path: Place, encoding: str, **options: Any) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    check_encoding(encoding)
    package = PACKAGES[path.format]
    parse: Any = pyreadstat.read_sav if package == "SPSS" else pyreadstat.read_dta
    # The default gives way to the encoding that the file itself declares.
    override = None if encoding == "utf-8" else codecs.lookup(encoding).name
    with path.open() as stored:
        try:
            return parse(stored, encoding=override, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
            if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
                raise InputError(
                    f"its text is not in {encoding if override else 'the encoding it declares'}. "
                    "Name the right one, such as --encoding cp1252, or save it again as Unicode."
                ) from None
            raise InputError(
                f"the file is damaged, cut short or not from {package} ({explained(error)}). "
                "Save it again, or correct its suffix."
            ) from None
        except OverflowError:
            raise InputError(
                "a date variable holds a number that is no date. Declare that number as missing."
            ) from None


def _check_labels_are_there(path: Place, about: Any, note: Callable[[str], None]) -> None:
    """Stata stores value labels last, and pyreadstat doesn't notice if they are cut off."""
    lost = [name for name, own in about.variable_to_label.items() if own not in about.value_labels]
    if not lost:
        return
    with path.open() as stored:
        is_tagged = stored.read(len(_START)) == _START  # as it is since Stata 13
        stored.seek(-len(_END), SEEK_END)
        if is_tagged and stored.read() != _END:
            raise InputError("the file is cut short, in its value labels. Copy or save it again.")
    note(f"it lacks the value labels of {first_few(lost, 5)}, so their codes are shown.")


def _value_labels(about: Any, name: str) -> dict[str, ValueLabel]:
    """The variable's labels by their codes, without those of missing values."""
    is_text = about.readstat_variable_types[name] == "string"
    missing = about.missing_ranges.get(name, [])
    kept = {
        code: label.strip()
        for code, label in about.variable_value_labels.get(name, {}).items()
        if isinstance(code, str) == is_text  # Stata's .a to .z come as letters
        and not any(each["lo"] <= code <= each["hi"] for each in missing)
        and label.strip(" .…")  # the points between a scale's ends may have mere dots
    }
    by_code = dict(zip(as_text(pd.Series(list(kept), dtype=object)), kept.values(), strict=True))
    uses = Counter(map(one_spelling, by_code.values()))
    labels = {}
    for code, label in by_code.items():
        labels[code] = ValueLabel(label if uses[one_spelling(label)] == 1 else f"{label} ({code})")
        labels[code].code, labels[code].value_labels = code, by_code
    return labels


def _cells(values: pd.Series, about: Any, labels: dict[str, ValueLabel]) -> pd.Series:
    kind = about.readstat_variable_types[values.name]
    if months := _MONTHS_IN.get((about.original_variable_types[values.name] or "")[:3]):
        return values.map(partial(_first_day, months=months), na_action="ignore")
    if kind == "string":
        values = values.astype("str").fillna("")
    elif kind == "float" and values.dtype.kind == "f" and not labels:
        return values.astype("float32")  # or 0.1 would be written as 0.10000000149
    else:
        values = values.convert_dtypes()  # SPSS stores whole numbers as floats
    if not labels:
        return values
    cells = [labels.get(code, code) for code in as_text(values).tolist()]
    return pd.Series(cells, values.index, dtype=object)


def _first_day(period: float, months: int) -> date | float:
    years, month = divmod(int(period) * months, 12)
    return date(1960 + years, month + 1, 1) if -1960 < years < 8040 else period
