"""A sheet's `audit_id`: which row of which file a label is for, and how the row was drawn.

Users keep their sheets, so its spelling is a stored format: see docs/reference/architecture.md.
"""

import base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scan.where import Where
from sentiquant.data.guess import numbers_if_all_are
from sentiquant.data.keys import hashed
from sentiquant.data.rows import one_spelling_each
from sentiquant.files.cells import as_text
from sentiquant.scales import Scale, make_scale

_COUNT = r"\d{1,15}"
_ID = (
    r"^a-(?P<file_mark>[0-9a-f]{8})-(?P<text_mark>[0-9a-f]{12})-(?P<cells_mark>[0-9a-f]{8})"
    rf"-(?P<position>{_COUNT})-(?P<drawn>[1-9]\d{{0,14}})of(?P<among>[1-9]\d{{0,14}})"
    rf"(?P<design>-n{_COUNT}-d[0-9a-f]{{6}}(?:-s{_COUNT}to{_COUNT})*"  # format 3
    r"(?:-p[0-9a-f]{8})?(?:-w[a-z2-7]+)?)?"
    rf"(?:-g(?P<group>{_COUNT}))?"  # format 2
    r"(?:-l(?P<scale>[a-z2-7]+))?"  # format 4
    r"(?:-m(?P<size>[1-9]\d{0,17})(?:-c(?P<with_copies>[1-9]\d{0,17}))?)?$"  # format 5
)
_BETWEEN_ITEMS = "\x1f"
_USUAL_SIZE = 10**6  # what an id writes for a row of its stratum's mean weight


@dataclass
class TextCount:
    """Counts a file's texts, and hashes them in a way that ignores their order."""

    rows: int = 0
    total: int = 0

    def add(self, texts: pd.Series) -> pd.DataFrame:
        """Each text's `position` in the file, and its `hash`."""
        hashes = hashed(one_spelling_each(texts))
        positions = range(self.rows, self.rows + len(texts))
        self.rows += len(texts)
        self.total += int(hashes.sum())
        return pd.DataFrame({"position": positions, "hash": hashes})

    def __add__(self, later: Self) -> Self:
        return type(self)(self.rows + later.rows, self.total + later.total)

    @property
    def file_mark(self) -> str:
        return f"{self.total % 2**32:08x}"


class Design(NamedTuple):
    """What a sample was drawn from. Positions count a file's rows that have a text."""

    file_rows: int
    lottery_mark: str = ""  # the same for sheets that differ in their length alone
    skipped: tuple[range, ...] = ()  # the positions of the rows that earlier sheets had seen
    previous_file: str = ""  # the `file_mark` of the latest of those sheets
    where: Where = Where()

    def __str__(self) -> str:
        parts = [f"-n{self.file_rows}-d{self.lottery_mark}"]
        parts += [f"-s{span.start}to{span.stop}" for span in self.skipped]
        if self.previous_file:
            parts.append(f"-p{self.previous_file}")
        if self.where:
            parts.append("-w" + _encoded(self.where.conditions))
        return "".join(parts)

    @classmethod
    def parse(cls, written: str) -> Self:
        """Read a design from an id. Raises `ValueError` if it is damaged."""
        file_rows, lottery_mark, *further = written.split("-")[1:]
        skipped, previous_file, where = [], "", Where()
        for part in further:
            kind, content = part[0], part[1:]
            if kind == "s":
                skipped.append(range(*map(int, content.split("to"))))
            elif kind == "p":
                previous_file = content
            else:
                where = Where.of(_decoded(content))
        return cls(int(file_rows[1:]), lottery_mark[1:], tuple(skipped), previous_file, where)


def text_marks(counted: pd.DataFrame) -> np.ndarray:
    """The part of each text's hash that an id holds."""
    return counted["hash"].to_numpy() >> np.uint64(16)


def as_numbers(marks: pd.Series) -> np.ndarray:
    """The `text_marks` that ids spell."""
    return np.array([int(mark, 16) for mark in marks], dtype=np.uint64)


def row_marks(table: pd.DataFrame, counted: pd.DataFrame) -> pd.DataFrame:
    """What finds these rows again: their `position`, and hashes of the text and of all cells."""
    columns = [one_spelling_each(as_text(cells)) for _, cells in table.items()]
    # Sorted, so that the order of the columns doesn't matter.
    joined = ["\x1f".join(sorted(row)) for row in zip(*columns, strict=True)]
    marks = {
        "text_mark": [f"{mark:012x}" for mark in text_marks(counted)],
        "cells_mark": [f"{digest >> 32:08x}" for digest in hashed(pd.Series(joined))],
    }
    return pd.DataFrame(marks, dtype="str").assign(position=counted["position"].to_numpy())


def write_ids(
    all_texts: TextCount, design: Design, marks: pd.DataFrame, scale: Scale | None
) -> list[str]:
    """`marks` also has each row's `group`, its number of `drawn` rows, and its size, `among`.

    A row's `size` is its weight over that group's mean. `with_copies` adds those of its copies
    there, and is NaN if the file has none.
    """
    ending = f"-l{_encoded(scale.labels or [scale])}" if scale else ""
    return [
        f"a-{all_texts.file_mark}-{row.text_mark}-{row.cells_mark}"
        f"-{row.position}-{row.drawn}of{row.among}{design}-g{row.group}{ending}"
        + _sizes(row.size, row.with_copies)
        for row in marks.itertuples()
    ]


def _sizes(size: float, with_copies: float) -> str:
    def written(value: float) -> int:
        return max(round(value * _USUAL_SIZE), 1)

    if np.isnan(with_copies):
        return "" if written(size) == _USUAL_SIZE else f"-m{written(size)}"
    return f"-m{written(size)}-c{written(with_copies)}"


def tidy_ids(cells: pd.Series) -> pd.Series:
    return as_text(cells).str.strip().str.lower()


def read_ids(cells: pd.Series) -> pd.DataFrame:
    """The parts of the cells that are ids.

    Older formats have an empty `design`, and may have no `group` or `scale`. The sizes are NaN for
    a row that had the usual chance of being drawn.
    """
    marks = tidy_ids(cells).str.extract(_ID).dropna(subset="file_mark").fillna({"design": ""})
    for part, parse in (("design", Design.parse), ("scale", parse_scale)):
        damaged = [each for each in marks[part].dropna().unique() if not _is_sound(each, parse)]
        marks = marks[~marks[part].isin(damaged)]
    sizes = {name: marks[name].astype(float) / _USUAL_SIZE for name in ("size", "with_copies")}
    return marks.astype({"position": int, "drawn": int, "among": int}).assign(**sizes)


def draw_mark(ids: pd.Series) -> str:
    """What the sheets of one draw have in common, whatever their lengths."""
    marks = read_ids(ids)
    return min(marks["file_mark"] + marks["design"], default="")


def parse_scale(written: str) -> Scale:
    """The scale that a sheet was drawn for. Raises `ValueError` if it is damaged."""
    items = _decoded(written)
    if len(items) == 1:
        return make_scale(items[0])
    return make_scale(numbers_if_all_are(items))


def _is_sound(written: str, parse: Callable[[str], object]) -> bool:
    try:
        return not written or bool(parse(written))
    except ValueError:
        return False


def _encoded(items: Iterable[object]) -> str:
    """The items in base 32, which survives a spreadsheet and a change of letter case."""
    joined = _BETWEEN_ITEMS.join(map(str, items))
    return base64.b32encode(joined.encode()).decode().rstrip("=").lower()


def _decoded(written: str) -> list[str]:
    padded = written + "=" * (-len(written) % 8)
    return base64.b32decode(padded, casefold=True).decode().split(_BETWEEN_ITEMS)
