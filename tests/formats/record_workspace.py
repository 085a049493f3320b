"""Record a tiny workspace and a filled audit sheet, on synthetic reviews, with their answers.

Run `python -m tests.formats.record_workspace` when their format version is raised. It never
touches what is already recorded: that stands for what users have kept.
"""

import io
import os
import tarfile
import tempfile
from pathlib import Path

import pandas as pd

from tests.workspaces import editing, make, repro, reviews, shell

FORMAT = 1
RECORDED = Path(__file__).with_name(f"workspace-{FORMAT}")
BY_WEEK = ["--by", "Product", "--date", "Posted", "--every", "week"]
_NOT_KEPT = (".dvc/tmp", ".git/hooks", ".git/logs")


def unpack(recorded, folder):
    with tarfile.open(recorded / "shop.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "shop"


def _train_two_versions(root):
    make(root, reviews(150, groups=15), in_full=True)
    shell(root, "git", "config", "user.name", "sentiquant")
    shell(root, "git", "config", "user.email", "")
    with editing(root) as params:
        tuned = params["experiments"]
        weak = {"task": "shop", "model": "svm", "settings": {"n_features": 40}}
        params["experiments"] = {"weak": weak}
    repro(root)
    with editing(root) as params:
        params["experiments"] = tuned
    repro(root)
    reviews(300, seed=2, groups=15).to_csv(root.parent / "fresh.csv", index=False)
    shell(root, "sentiquant", "promote", "shop", "--on", root.parent / "fresh.csv")
    shell(root, "git", "add", "--all")
    shell(root, "git", "commit", "--message", "Promote the tuned model")


def _record_answers(root):
    def run(*arguments):
        return shell(root, "sentiquant", *arguments).stdout

    labelled, new = reviews(120, seed=1, groups=3), RECORDED / "new.csv"
    labelled["Posted"] = [f"2024-03-{4 + row % 14:02}" for row in labelled.index]
    labelled.drop(columns="Stars").to_csv(new, index=False)
    drawn = run("audit", new, "--by", "Product", "--per-group", 10)
    sheet = pd.read_csv(io.StringIO(drawn))
    sheet["label"] = sheet["Id"].map(labelled.set_index("Id")["Stars"])
    sheet.to_csv(RECORDED / "sheet.csv", index=False)

    commands = {
        "history.json": ["history", "shop", "--json"],
        "models.json": ["models", "--json"],
        "rows-1.csv": ["predict", new, "--model", "shop/1"],
        "rows-2.csv": ["predict", new, "--explain"],
        "shares.csv": ["quantify", new, *BY_WEEK],
        "audited.csv": ["quantify", new, "--by", "Product", "--audit", RECORDED / "sheet.csv"],
    }
    for name, arguments in commands.items():
        (RECORDED / name).write_text(run(*arguments))


def pack(root, recorded):
    def kept(member):
        if not member.name.endswith(_NOT_KEPT):
            return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(recorded / "shop.tar.xz", "w:xz") as archive:
        archive.add(root, "shop", filter=kept)


if __name__ == "__main__" and not RECORDED.exists():
    RECORDED.mkdir()
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "LOGNAME": "sentiquant"}
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch, "shop")
        _train_two_versions(workspace)
        _record_answers(workspace)
        pack(workspace, RECORDED)
