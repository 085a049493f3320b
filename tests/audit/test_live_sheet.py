"""Saving labels into a sheet, as people keep it."""

import csv
import io

import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

import sentiquant
from sentiquant.analysis.audit.labelling.live_sheet import Edit, LiveSheet
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.files.cells import DROP_DOWNS
from sentiquant.files.writing import write_table
from sentiquant.scales import make_scale

TEXTS = ['two\r\nlines, "quoted"', 'a 5" screen; nice', "très\tbien", "<b>&amp;</b>", "last"]
LABELS = ["bad; very", 'so "so"', "<good>"]


@pytest.fixture
def table():
    return sentiquant.audit_sheet(pd.DataFrame({"Said": TEXTS, "N": "007"}), text="Said", total=5)


def opened(path, scale=LABELS):
    return LiveSheet(path, make_scale(scale), Sheet.read(path).text_column(), None)


def edit(id, label, seen=""):
    return Edit(id, {"label": label}, [{"label": seen} if seen else {}])


def give(live, row, label, seen=""):
    return live.save([edit(live.rows["id"].iloc[row], label, seen)])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "json", "parquet", "csv.gz"])
def test_labels_reach_the_sheet_and_no_other_cell_changes(table, tmp_path, suffix):
    write_table([table], path := tmp_path / f"sheet.{suffix}")
    before, live = Sheet.read(path).table, opened(path)
    given = [*LABELS, "can't tell", LABELS[0]]
    for row, label in enumerate(given):
        assert give(live, row, label) == []
    assert give(live, 1, LABELS[2], seen=LABELS[1]) == []
    given[1] = LABELS[2]
    after = Sheet.read(path).table
    assert after["label"].tolist() == given == opened(path).labels
    pd.testing.assert_frame_equal(after.drop(columns="label"), before.drop(columns="label"))
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


@pytest.mark.parametrize("ending", ["\r\n", "\n", "\r"])
@pytest.mark.parametrize("label_first", [False, True])
def test_a_re_saved_csv_keeps_its_bytes(table, tmp_path, ending, label_first):
    def saved(labels):
        rows = table.assign(label=labels).iloc[:, :: -1 if label_first else 1]
        lines = [["My audit"], [], [*map(str.upper, rows)], *rows[:2].values, [], *rows[2:].values]
        written = [io.StringIO() for _ in lines]
        for line, text in zip(lines, written, strict=True):
            csv.writer(text, delimiter=";").writerow(line)
        return ending.join(text.getvalue()[:-2] for text in written).encode("cp1252")

    (path := tmp_path / "sheet.csv").write_bytes(saved(""))
    live, given = opened(path), [*LABELS, *LABELS[:2]]
    live.save([edit(id, label) for id, label in zip(live.rows["id"], given, strict=True)])
    assert path.read_bytes() == saved(given)


def test_a_workbook_keeps_its_formats_and_gets_numbers(table, tmp_path):
    table.attrs[DROP_DOWNS] = {"label": [-1, 0]}
    write_table([table], path := tmp_path / "s.xlsx")
    book = openpyxl.load_workbook(path)
    page = book.active
    page["D2"].font, page["B2"].comment = Font(bold=True), Comment("odd one", "me")
    page["E1"], page["E3"], page["D4"] = "note", "after the label", "=1-1"
    book.create_sheet("Read me", 0)["D2"] = "stays"
    book.save(path)
    live = opened(path, "-1..1")
    give(live, 0, "-0.5"), give(live, 1, "1")
    with pytest.raises(sentiquant.InputError, match="Row 4 of the workbook holds a formula"):
        give(live, 2, "1")

    book = openpyxl.load_workbook(path)
    page = book["Sheet1"]
    assert [cell.value for cell in page["D"][1:4]] == [-0.5, 1, "=1-1"] and page["D2"].font.bold
    assert page["B2"].comment.text == "odd one" and page["E3"].value == "after the label"
    assert book["Read me"]["D2"].value == "stays" and page.data_validations.dataValidation


def test_another_programs_changes_are_kept_and_what_it_erases_is_told(table, tmp_path):
    write_table([table], path := tmp_path / "sheet.csv")
    live = opened(path)
    first, second, third = live.rows["id"][:3]
    give(live, 0, LABELS[0])
    write_table([table.assign(label=[None, LABELS[1].upper(), None, None, None])[::-1]], path)

    assert live.save([edit(second, LABELS[2]), edit(third, LABELS[2])]) == [second]
    assert Sheet.read(path).labels.tolist()[::-1][:3] == ["", LABELS[1].upper(), LABELS[2]]
    assert live.lost == {first: {"label": LABELS[0]}} and not live.is_open_elsewhere
    (tmp_path / "~$sheet.csv").touch()
    assert live.is_open_elsewhere

    write_table([table.assign(label="great")], path)
    with pytest.raises(sentiquant.InputError, match="row 2: the label 'great'"):
        give(live, 0, LABELS[0])
    assert set(Sheet.read(path).labels) == {"great"}


def test_a_correction_is_lost_if_its_earlier_label_returns_and_not_if_it_is_edited(table, tmp_path):
    write_table([table], path := tmp_path / "sheet.csv")
    live = opened(path)
    for row in (0, 1):
        give(live, row, LABELS[0])
        give(live, row, LABELS[1], seen=LABELS[0])
    write_table([table.assign(label=[LABELS[0], LABELS[2], None, None, None])], path)
    live.refresh()
    assert live.lost == {live.rows["id"].iloc[0]: {"label": LABELS[1]}}


@pytest.fixture
def themed():
    texts, themes = (
        pd.DataFrame({"Said": TEXTS, "llm": "ok"}),
        {"Food, drink": ["tea"], "=Staff": ["crew"]},
    )
    return sentiquant.load(predicted="llm", scale=LABELS).audit(
        texts, text="Said", total=5, themes=themes
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_themes_are_saved_with_their_label_and_can_be_taken_away(themed, tmp_path, suffix):
    write_table([themed], path := tmp_path / f"sheet.{suffix}")
    live = opened(path)
    first = {"label": LABELS[0], "theme: Food, drink": LABELS[1], "theme: =Staff": LABELS[0]}
    second = {"label": LABELS[0], "theme: =Staff": LABELS[2]}
    for answer, seen in [(first, {}), (second, first)]:
        assert live.save([Edit(live.rows["id"].iloc[1], answer, [seen])]) == []
        assert opened(path).answers == live.answers == [{}, answer, {}, {}, {}]


def test_a_row_is_refused_or_lost_as_a_whole(themed, tmp_path):
    write_table([themed], path := tmp_path / "sheet.csv")
    live = opened(path)
    first, second, third = live.rows["id"][:3]
    answer = {"label": LABELS[0], "theme: =Staff": LABELS[1]}
    live.save([Edit(first, answer, [{}])])
    write_table([themed.assign(**{"theme: Food, drink": [None, LABELS[2], *[None] * 3]})], path)
    changes = [
        Edit(second, answer, [{}]),
        Edit(third, {"theme: =Staff": LABELS[1]}, [{}]),
        Edit(third, answer | {"Said": LABELS[1]}, [{}]),
    ]
    assert live.save(changes) == [second, third, third]
    assert live.answers[:3] == [{}, {"theme: Food, drink": LABELS[2]}, {}]
    assert live.lost == {first: answer}

    write_table([themed.assign(**{"theme: =Staff": "yes"})], path)
    with pytest.raises(sentiquant.InputError, match="'theme: =Staff', row 2: the label 'yes'"):
        live.refresh()
