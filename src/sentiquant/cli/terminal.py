"""Tables for a person, on standard output."""

import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sentiquant.console import shortened

_ROWS_SHOWN = 200
_CELL_WIDTH = 60


def print_table(
    columns: Sequence[object], rows: Iterable[Sequence[object]], note: str = ""
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for column in columns:
        table.add_column(_cell(column), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a log or a pipe has no edge to wrap at
    console.print(table)
    if note:
        console.print(Text(note), soft_wrap=True)


def print_frames(frames: Iterable[pd.DataFrame]) -> None:
    shown, total = [], 0
    for frame in frames:
        shown.append(frame.head(max(_ROWS_SHOWN - total, 0)))
        total += len(frame)
    table = pd.concat(shown)
    note = ""
    if total > len(table):
        note = f"The first {len(table)} of {total:,} rows. Use -o FILE for all."
    print_table(list(table.columns), table.itertuples(index=False), note)


def _cell(value: object) -> Text:
    """Plain text: a user's text must not act as markup or as a terminal's control codes."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return Text("")
    text = f"{value:z.4f}" if isinstance(value, float) else str(value)
    text = shortened(text, _CELL_WIDTH)
    return Text("".join(" " if unicodedata.category(c) == "Cc" else c for c in text))
