"""What a command costs, with the processes that it starts."""

import re
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import psutil

from tests.workspaces import background


class Cost(NamedTuple):
    seconds: float
    own_cpu_seconds: float  # of the command's process, which also runs a local scheduler
    all_cpu_seconds: float  # with its workers'
    gigabytes: float  # the most that any one of them held


def cost(folder: Path, *command: object) -> Cost:
    """On Linux. Sampled five times a second, so a process's last moments are left out."""
    started, cpu_seconds, peak = time.perf_counter(), {}, 0
    with background(folder, *command, stdout=DEVNULL) as running:
        own = psutil.Process(running.pid)
        while running.poll() is None:
            with suppress(psutil.NoSuchProcess, OSError):
                for process in [own, *own.children(recursive=True)]:
                    times = process.cpu_times()
                    cpu_seconds[process.pid] = times.user + times.system
                    peak = max(peak, _peak_kilobytes(process.pid))
            time.sleep(0.2)
    assert running.returncode == 0, command
    seconds = time.perf_counter() - started
    return Cost(seconds, cpu_seconds[own.pid], sum(cpu_seconds.values()), round(peak / 2**20, 2))


def _peak_kilobytes(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0  # it has just ended
