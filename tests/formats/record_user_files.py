"""Record what a user of one release keeps, on synthetic reviews, with that release's answers.

That is a workspace, audit sheets with their options files, and a file of themes. To record them:

    python -m tests.formats.record_user_files PATH/TO/THE/RELEASE/src

It never touches what is already recorded.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd

from tests.complaints import with_more_late_parcels
from tests.formats.record_workspace import pack
from tests.workspaces import editing, repro, reviews, shell

RECORDED = Path(__file__).with_name("release-e9e5733")
WEB = "--model shop --by Product --where Channel=web"
LLM = "--text Review --predicted llm --scale 1,2,3"
NAMES = "--model shop --aspects names.txt"
THEMES = "themes complaints.csv --label stars --themes themes.txt"
WEEKS = "--date Posted --every week"

DRAWS = {
    "first.csv": f"audit first-week.csv {WEB} --per-group 10",
    "later.xlsx": f"audit new.csv {WEB} --total 24 --after first.csv",
    "overall.csv": f"audit new.csv {LLM} --by Product --focus overall --total 40 --non-answers=-",
    "names.csv": f"audit new.csv {NAMES} --total 30 --seed 3",
}
ANSWERS = {
    "rows.csv": "predict first-week.csv --model shop --explain",
    "first.csv": f"quantify new.csv {WEB} --audit first.csv",
    "later.csv": f"quantify new.csv {WEB} --audit first.csv --audit later.xlsx",
    "weeks.csv": f"quantify new.csv {WEB} {WEEKS} --audit first.csv --audit later.xlsx",
    "overall.csv": f"quantify new.csv {LLM} --non-answers=- --audit overall.csv",
    "names.csv": f"quantify new.csv {NAMES} --audit names.csv",
    "pairs.csv": f"compare new.csv {LLM} --by Product --non-answers=- --audit overall.csv",
    "counted.csv": f"quantify new.csv --label Stars --by Product {WEEKS}",
    "themes.csv": f"{THEMES} --by shop",
    "theme-changes.csv": f"{THEMES} --date on --every month --explain",
}


def _run(folder, line):
    return shell(folder, "sentiquant", *line.split()).stdout


def _train(folder):
    reviews(150, groups=15).to_csv(folder / "labelled.csv", index=False)
    _run(folder, "init shop --data labelled.csv --text Review --label Stars --group Product")
    (folder / "labelled.csv").unlink()
    with editing(folder / "shop") as params:
        for experiment in params["experiments"].values():
            experiment["trials"] = 3
    repro(folder / "shop")


def _write_inputs(folder):
    new = reviews(180, seed=1, groups=3)
    new["Posted"] = [f"2024-03-{4 + 14 * row // len(new):02}" for row in new.index]
    new["Channel"] = ["phone" if row % 5 == 0 else "web" for row in new.index]
    new["llm"] = new["Stars"].mask(new.index % 7 < 2, new["Stars"] % 3 + 1)
    new.to_csv(folder / "new.csv", index=False)
    new[:90].to_csv(folder / "first-week.csv", index=False)
    (folder / "names.txt").write_text("staff\nbox|order\n")
    complaints = with_more_late_parcels().drop(columns="subject")[::5]
    complaints.to_csv(folder / "complaints.csv", index=False)


def _fill(sheet):
    """Copies the stars into the column of labels, and leaves the rest as it was drawn."""
    if sheet.suffix == ".csv":
        table = pd.read_csv(sheet, dtype=str)
        table.assign(label=table["Stars"]).to_csv(sheet, index=False)
        return
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.rows
    names = [cell.value for cell in header]
    for row in rows:
        row[names.index("label")].value = row[names.index("Stars")].value
    book.save(sheet)


def _record(folder):
    _train(folder)
    _write_inputs(folder)
    for name, line in DRAWS.items():
        _run(folder, f"{line} -o {name}")
        _fill(folder / name)
    _run(folder, "themes complaints.csv --label stars --by shop --encoder none --save themes.txt")

    answers = folder / "answers"
    answers.mkdir()
    for name, line in ANSWERS.items():
        (answers / name).write_text(_run(folder, line))
    (answers / "models.json").write_text(_run(folder / "shop", "models --json"))
    (answers / "history.json").write_text(_run(folder / "shop", "history shop --json"))


def _blank_paths(root, paths):
    """MLflow notes where things were. A blank of the same length leaves its database sound."""
    for file in [root / "mlflow.db", *root.glob("mlruns/**/MLmodel")]:
        content = file.read_bytes()
        for path in sorted(paths, key=len, reverse=True):
            content = content.replace(path.encode(), b"/".ljust(len(path), b"x"))
        file.write_bytes(content)


if __name__ == "__main__" and not RECORDED.exists():
    source = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "LOGNAME": "sentiquant"}
        os.environ |= {"PYTHONPATH": source, "TMPDIR": scratch, "SENTIQUANT_CACHE": "off"}
        folder = Path(scratch, "user")
        folder.mkdir()
        _record(folder)
        _blank_paths(folder / "shop", [scratch, source, sys.prefix])
        shutil.copytree(folder, RECORDED, ignore=shutil.ignore_patterns("shop"))
        pack(folder / "shop", RECORDED)
