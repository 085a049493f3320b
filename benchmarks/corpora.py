"""The real corpora: from the folder in SENTIQUANT_DATA, or else downloaded. Always checked."""

import os
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pooch

from sentiquant.storage import checksum

_REGISTRY = Path(__file__).with_name("corpora.txt")
# SEntFiN's cells look like Python, but names such as Moody's are not escaped.
_DECISION = re.compile(r"""['"](.+?)['"]: ['"](negative|neutral|positive)['"]""")


def fetch(name: str, folder: Path) -> Path:
    corpora = pooch.create(folder, base_url="")
    corpora.load_registry(_REGISTRY)
    target, expected = folder / name, corpora.registry[name]
    if target.is_file() and checksum(target) == expected:
        return target
    advice = (
        f"Put the files listed in benchmarks/{_REGISTRY.name} in a folder, and set SENTIQUANT_DATA "
        "to it. The synthetic sample is never used in their place."
    )
    if local := os.environ.get("SENTIQUANT_DATA"):
        source = Path(local, name)
        if not source.is_file():
            sys.exit(f"error: there is no {source}. {advice}")
        if checksum(source) != expected:
            sys.exit(f"error: {source} is not the published file: its SHA-256 differs. {advice}")
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copyfile(source, target))
    try:
        return Path(corpora.fetch(name))
    except (OSError, ValueError) as error:
        sys.exit(f"error: {name} could not be downloaded ({type(error).__name__}). {advice}")


def read_sentfin(path: Path) -> pd.DataFrame:
    """A row for each entity of each headline."""
    source = pd.read_csv(path)
    return pd.DataFrame(
        {"text": title, "aspect": entity, "label": label}
        for title, decisions in zip(source["Title"], source["Decisions"], strict=True)
        for entity, label in _DECISION.findall(decisions)
    )


def names() -> list[str]:
    return [line.split()[0] for line in _REGISTRY.read_text().splitlines() if line[0] != "#"]


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in names():
        sys.exit(f"usage: python -m benchmarks.corpora NAME FOLDER, with one of {names()}")
    print(fetch(sys.argv[1], Path(sys.argv[2])))
