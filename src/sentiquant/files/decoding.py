"""Opening a file as text in a named encoding, with an error that names any bad line."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import IO

from sentiquant.errors import InputError
from sentiquant.files.places import Place

MAX_ROW_SIZE = 20_000_000
ROW_TOO_LONG = f"is over the limit of {MAX_ROW_SIZE // 10**6} MB. Split it into several."
BYTE_ORDER_MARK = "\ufeff"
_BAD_BYTE = re.compile("[\udc80-\udcff]")


@contextmanager
def open_text(path: Place, encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
    with _decoding(path, encoding) as stored, io.TextIOWrapper(stored, encoding, errors) as file:
        yield file


@contextmanager
def open_as_utf8(path: Place, encoding: str, errors: str) -> Iterator[IO[bytes]]:
    """Open a file as UTF-8 bytes for Arrow, which validates them faster than Python decodes."""
    with _decoding(path, encoding) as stored:
        as_it_is = (codecs.lookup(encoding).name, errors) == ("utf-8", "strict")
        yield stored if as_it_is else codecs.EncodedFile(stored, "utf-8", encoding, errors)


def text_lines(path: Place, encoding: str, errors: str = "strict") -> Iterator[str]:
    """The file's lines, with any kind of line end as \\n, and without a byte-order mark."""
    with open_text(path, encoding, errors) as file:
        for number in count(1):
            line = file.readline(MAX_ROW_SIZE + 1)
            if len(line) > MAX_ROW_SIZE:
                raise InputError(f"line {number} {ROW_TOO_LONG}")
            if not line:
                return
            yield line.removeprefix(BYTE_ORDER_MARK) if number == 1 else line


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is unknown. Try cp1252 or utf-16.") from None


@contextmanager
def _decoding(path: Place, encoding: str) -> Iterator[IO[bytes]]:
    check_encoding(encoding)
    try:
        with path.open() as stored:
            yield stored
    except UnicodeError:
        raise InputError(
            f"line {_undecodable_line(path, encoding)} is not {encoding} text. Save the file as "
            "UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from None


def _undecodable_line(path: Place, encoding: str) -> int:
    """Find the first bad line. Python decodes in blocks, so its own error gives no line."""
    with (
        path.open() as stored,
        io.TextIOWrapper(stored, encoding, "surrogateescape") as file,
        suppress(UnicodeError),  # UTF-16 has no way to mark a bad byte
    ):
        lines = iter(partial(file.readline, MAX_ROW_SIZE), "")
        return next((n for n, line in enumerate(lines, 1) if _BAD_BYTE.search(line)), 1)
    return 1
