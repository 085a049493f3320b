"""The further sheets of `quantify -o FILE.xlsx`."""

import re
from pathlib import Path

import pandas as pd
from openpyxl import load_workbook

from tests.complaints import with_more_late_parcels
from tests.reports import opening, table_in

BY_MONTH = ["--by=shop", "--date=on", "--every=month"]


def test_it_has_the_reports_opening_and_tables_after_the_usual_sheet(cli):
    with_more_late_parcels().replace("Borvik", "=1+1").to_csv("in.csv", index=False)
    command = ["quantify", "in.csv", "--label=stars", *BY_MONTH]
    assert cli(*command, "-o", "plain.csv")[0] == 0
    assert cli(*command, "-o", "answers.xlsx", "--report=r.html")[0] == 0
    page, sheets = Path("r.html").read_text("utf-8"), pd.read_excel("answers.xlsx", None)
    plain = pd.read_csv("plain.csv").replace("'=1+1", "=1+1")
    pd.testing.assert_frame_equal(sheets["Sheet1"], plain)
    assert list(sheets)[1:6] == ["Opening", "Groups", "Over time", "Stages", "Who changed"]
    assert "Themes by group (uncorrected)" in sheets and list(sheets)[-1] == "Method"
    assert dict(sheets["Opening"].to_numpy()) == opening(page)

    for own, shown in zip(sheets["Stages"].to_numpy(), table_in(page, "stages")[1:], strict=True):
        figures = [int(x.replace("−", "-")) for x in re.findall(r"[−+]?\d+", shown[1])]
        assert [own[0], *own[1:4], own[-1]] == [shown[0], *figures, 800]
    groups = load_workbook("answers.xlsx")["Groups"]
    assert {cell.data_type for cell in groups["A"]} == {"s"} and "=1+1" in next(
        zip(*groups.values, strict=True)
    )
    assert (groups["B2"].number_format, groups.print_title_rows) == ("+0;-0;0", "$1:$1")


def test_with_no_report_it_looks_for_themes_only_if_given_some(cli):
    with_more_late_parcels().to_csv("in.csv", index=False)
    Path("themes.txt").write_text("Post: parcel")
    command = ["quantify", "in.csv", "--label=stars", *BY_MONTH, "-o", "answers.XLSX"]
    assert cli(*command)[0] == 0
    sheets = pd.read_excel("answers.XLSX", None)
    assert "The net score is now" in sheets["Opening"].iloc[0, 1] and "Texts" not in sheets
    assert cli(*command, "--themes=themes.txt", "--title=Mine", "--examples=0")[0] == 0
    sheets = pd.read_excel("answers.XLSX", None)
    assert sheets["Themes (uncorrected)"]["Theme"].tolist() == ["Post"] and "Texts" not in sheets
    assert "Mine" in sheets["Opening"]


def test_nothing_is_ranked_on_a_scale_whose_better_end_is_unknown(cli):
    pd.DataFrame({"y": ["1 - sehr gut", "5 - mangelhaft"], "shop": ["A", "B"]}).to_csv("in.csv")
    code, _, said = cli("quantify", "in.csv", "--label=y", "--by=shop", "-o", "answers.xlsx")
    assert code == 0 and "no sheets that rank" in said and "--scale" in said
    assert load_workbook("answers.xlsx").sheetnames == ["Sheet1"]
