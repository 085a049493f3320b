"""Sheets with a column for each theme, and the commands that are suggested for them."""

import json
import shlex
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import sentiquant
from sentiquant.cli.next_steps import to_correct
from sentiquant.files.source import InMemory
from sentiquant.scales import make_scale
from tests.audit.conftest import WORDS, filled, posts

THEMES = {"Food": ["meal"], "Staff": ["crew"]}


def test_a_workbook_gets_a_drop_down_for_each_theme_and_remembers_them(run):
    posts(50).to_csv("posts.csv", index=False)
    Path("frame.txt").write_text("Food: meal\nStaff\n")
    Path("audits").mkdir()
    said = run("audit posts.csv LLM --themes frame.txt --total 9 -o audits/s.xlsx")[1]
    assert "sentiquant themes posts.csv --predicted llm" in said
    assert "--themes frame.txt --audit audits/s.xlsx" in said
    options = json.loads(Path("audits/s.xlsx.options.json").read_text())["options"]
    assert options["themes"] == "../frame.txt"

    book = openpyxl.load_workbook("audits/s.xlsx")
    assert [cell.value for cell in book.active[1]][-3:] == ["label", "theme: Food", "theme: Staff"]
    for_labels, for_themes = book.active.data_validations.dataValidation
    assert "F2" in for_labels and "G2" in for_themes and "H2" in for_themes
    title, cells = for_themes.formula1.split("!")
    assert [cell.value for (cell,) in book[title][cells]] == WORDS
    assert "no such file" in run("audit posts.csv --themes absent.txt --total 9", fails=True)[1]


@pytest.mark.parametrize(
    ("themes", "columns"),
    [(THEMES, ["theme: Food", "theme: Staff"]), (None, ["theme: food", "theme: Wifi"])],
)
def test_the_files_own_themes_are_hidden(model, themes, columns):
    file = posts(50).assign(**{"theme": "Wifi", "Theme : food": "bad", "theme: Wifi": "ok"})
    sheet = model.audit(file, total=20, themes=themes)
    assert list(sheet) == ["audit_id", "id", "text", "shop", "truth", "label", *columns]
    assert sheet[columns].isna().all(axis=None)

    plain = filled(sheet).drop(columns=columns)
    with_cells = filled(sheet).assign(**{columns[0]: "good"})
    pd.testing.assert_frame_equal(*(model.quantify(file, audit=s) for s in (plain, with_cells)))


def test_a_column_that_only_looks_like_a_theme_stays():
    file = posts(9)[["text"]].assign(theme="dark")
    assert list(sentiquant.audit_sheet(file, total=3)) == ["audit_id", "text", "theme", "label"]
    asked = file.rename(columns={"text": "Theme: why?"})
    sheet = sentiquant.audit_sheet(asked, text="theme: why?", total=3)
    assert list(sheet)[1:] == ["(file) Theme: why?", "theme", "label"]


def steps(flags, file=None):
    table = InMemory(posts(9) if file is None else file)
    found = to_correct("themes", flags, "posts.csv", table, make_scale(WORDS))
    return [" ".join(shlex.split(step)[1:]) for step in found]


@pytest.mark.parametrize("flag", ["themes", "save"])
def test_the_steps_to_correct_themes_draw_with_them_and_hide_the_stars(flag):
    draw, _, use = steps({flag: Path("frame.txt"), "label": "llm"})
    common = "posts.csv --predicted llm --scale bad,ok,good --themes frame.txt"
    assert draw == f"audit {common} --total 200 --output to_label.xlsx"
    assert use == f"themes {common} --audit to_label.xlsx"


def test_found_themes_are_saved_first_unless_the_file_has_its_own():
    save, draw, _, use = steps({"label": "llm"})
    assert save == "themes posts.csv --label llm --save found_themes.txt"
    assert "--themes found_themes.txt" in draw and "--themes found_themes.txt" in use
    coded = steps({"predicted": "llm"}, posts(9).assign(**{"theme: Food": "ok"}))
    assert len(coded) == 3 and "--themes" not in " ".join(coded)
