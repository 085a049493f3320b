"""`sentiquant serve` under eight clients for a minute, on loopback."""

import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import psutil

from benchmarks.publishing import BENCHMARKS, fill, machine, table
from sentiquant.storage import write_json
from tests import workspaces

CLIENTS, SECONDS, WARM_UP, ROWS = 8, 60, 10, 10


def client(address: str, number: int, until: float) -> list[float | None]:
    """Each request's seconds, or None where it failed. Half of the clients ask for shares."""
    table = workspaces.reviews(ROWS, seed=number, groups=2)
    records = [{"text": row.Review, "group": row.Product} for row in table.itertuples()]
    body = {"dataframe_records": records, "params": {"output": ["rows", "shares"][number % 2]}}
    request = Request(
        f"{address}/invocations", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    timings: list[float | None] = []
    while (started := time.perf_counter()) < until:
        try:
            with urlopen(request, timeout=30) as reply:
                answered = json.load(reply)["predictions"]
            timings.append(time.perf_counter() - started if answered else None)
        except (OSError, ValueError):
            timings.append(None)
    return timings


def load(address: str, seconds: float) -> list[float | None]:
    until = time.perf_counter() + seconds
    with ThreadPoolExecutor(CLIENTS) as pool:
        return [
            t
            for each in pool.map(lambda n: client(address, n, until), range(CLIENTS))
            for t in each
        ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = workspaces.make(Path(scratch, "shop"), workspaces.reviews(2000))
        workspaces.run_stages(root)
        with workspaces.server(root, "sentiquant", "serve", "shop") as (process, address):
            load(address, WARM_UP)
            timings, memory = [], [psutil.Process(process.pid).memory_info().rss]
            for _ in range(2):
                timings += load(address, SECONDS / 2)
                memory.append(psutil.Process(process.pid).memory_info().rss)
    median, p99 = np.percentile([1000 * t for t in timings if t is not None], [50, 99])
    found = {
        "requests": len(timings),
        "failed": timings.count(None),
        "median_ms": round(median),
        "p99_ms": round(p99),
        "memory_mb": [round(size / 2**20, 1) for size in memory],
    }
    write_json(found | {"machine": machine()}, BENCHMARKS / "serving.json")
    header = [
        "Requests",
        "Failed",
        "Median, ms",
        "99th percentile, ms",
        "Memory at 0, 30 and 60 s, MB",
    ]
    row = [*list(found.values())[:-1], ", ".join(map(str, found["memory_mb"]))]
    fill(
        "docs/results/reliability.md",
        "load",
        f"{table(header, [row])}\n\nServer and clients shared {machine()}.",
    )


if __name__ == "__main__":
    main()
