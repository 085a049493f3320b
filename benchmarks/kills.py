"""Kill a workspace's first `dvc repro` at random moments, and check what the next one leaves."""

import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks.publishing import BENCHMARKS, fill, table
from sentiquant.pipeline.promotion.record import FILE, read_events
from sentiquant.storage import write_json
from tests import workspaces

KILLS, AT_ONCE = 50, 2


def kill_and_rerun(
    template: Path, root: Path, seconds: float, rng: random.Random
) -> tuple[str, bool]:
    """The stage that was killed, and whether the next run succeeded."""
    log = root.with_suffix(".log")
    while True:
        workspaces.copy(template, root)
        with (
            log.open("w") as file,
            workspaces.background(root, "dvc", "repro", stdout=file, stderr=file) as dvc,
        ):
            with suppress(subprocess.TimeoutExpired):
                dvc.wait(rng.uniform(0, seconds))
            if dvc.poll() is None:
                break
        shutil.rmtree(root)  # it finished first, so that was no kill
    stages = re.findall(r"Running stage '(\w+)", log.read_text())
    rerun = workspaces.shell(root, "dvc", "repro", check=False)
    stage = stages[-1] if stages else "start-up"
    print(
        f"{root.parent.name}: killed in {stage}",
        rerun.stderr if rerun.returncode else "",
        flush=True,
    )
    return stage, rerun.returncode == 0


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(AT_ONCE) as pool:
        template = workspaces.make(Path(scratch, "shop"), trials=20, in_full=True)
        whole, *roots = (Path(scratch, str(number), "shop") for number in range(KILLS + 1))
        for root in roots:
            root.parent.mkdir()
        started = time.perf_counter()
        workspaces.repro(workspaces.copy(template, whole))
        seconds = 1.2 * (time.perf_counter() - started)  # runs side by side take longer

        def attempt(root: Path) -> tuple[str, bool]:
            return kill_and_rerun(template, root, seconds, random.Random(root.parent.name))

        outcomes, expected = list(pool.map(attempt, roots)), _state(whole)
        killed, recovered = Counter(stage for stage, _ in outcomes), Counter[str]()
        for root, (stage, finished) in zip(roots, outcomes, strict=True):
            recovered[stage] += finished and _state(root) == expected

    found = {
        stage: {"kills": count, "recovered": recovered[stage]}
        for stage, count in killed.most_common()
    }
    found["all"] = {"kills": killed.total(), "recovered": recovered.total()}
    write_json(found, BENCHMARKS / "kills.json")
    rows = [
        [name.capitalize(), *(f[name] for f in found.values())] for name in ("kills", "recovered")
    ]
    fill("docs/results/reliability.md", "kills", table(["Killed in", *found], rows))


def _state(root: Path) -> dict:
    history = [(event.action, event.model) for event in read_events(root / FILE, "shop")]
    return workspaces.state(root, "shop") | {"history": history}


if __name__ == "__main__":
    main()
