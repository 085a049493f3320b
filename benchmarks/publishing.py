"""Writing measured figures into the docs."""

import json
import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
BENCHMARKS = ROOT / "benchmarks"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines)


def fill(page: str, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- end -->`."""
    path, block = ROOT / page, re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    filled, count = block.subn(lambda m: f"{m[1]}{text}\n{m[2]}", path.read_text("utf-8"))
    if count != 1:
        raise LookupError(f"{page} needs one block called {name}")
    path.write_text(filled, "utf-8")


def log_x(axes: Any) -> None:
    """Matplotlib writes a log axis's ticks as formulas, which our figures don't parse."""
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()


def plain(figures: dict) -> dict:
    """With lists for arrays, and four decimals."""
    text = json.dumps(figures, default=lambda array: array.tolist())
    return json.loads(text, parse_float=lambda number: round(float(number), 4))


def machine() -> str:
    return f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
