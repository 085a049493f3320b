import datetime as dt
import re
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from sentiquant import InputError
from sentiquant.files.header import find_column
from sentiquant.files.reading import read_chunks, read_lines, read_table

MAX_CELL_CHARS = 100_000  # as documented


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('id,text\n007,"warm, dry"\n008,NA\n009,\n', [2, 3, 4]),
        ("id;text\r\n007;warm, dry\r\n008;NA\r\n009;", [2, 3, 4]),
        ("\ufeffid\ttext\n007\twarm, dry\n008\tNA\n009\t\n", [2, 3, 4]),
        ("id|text\r007|warm, dry\r008|NA|\r009|\r", [2, 3, 4]),
        ("sep=§\nid§text\n007§warm, dry\n008§NA\n009§\n", [3, 4, 5]),
        ("sep=;\nid;text\n007;warm, dry\n008;NA\n009;\n", [3, 4, 5]),
        ("Boots, all shops\n\nid;text\n007;warm, dry\n;\n\n008;NA\n009;\n\n", [4, 7, 8]),
    ],
)
def test_spellings_of_one_table_read_alike(saved, content, rows):
    table = read_table(saved(content, "DATA.CSV"), [" Text"])
    assert table.to_dict("list") == {"id": ["007", "008", "009"], "text": ["warm, dry", "NA", ""]}
    assert table.index.tolist() == rows


def test_chunks_are_indexed_by_the_line_where_a_record_starts(saved):
    path = saved('text,n\n"well, yes\nand no",1\nb,2\nc,3\n')
    chunks = [chunk["text"].to_dict() for chunk in read_chunks(path, ["text"], chunk_rows=2)]
    assert chunks == [{2: "well, yes\nand no", 4: "b"}, {5: "c"}]


def test_one_column_keeps_commas_and_blank_answers(saved):
    table = read_table(saved('text\nwarm, dry\n\n"a; b"\n\n\n'), ["text"])
    assert table["text"].to_dict() == {2: "warm, dry", 3: "", 4: "a; b"}


def test_a_header_alone_is_one_empty_frame(saved):
    [chunk] = read_chunks(saved("id,text\n"), ["text"])
    assert chunk.to_dict("list") == {"id": [], "text": []}


def test_blank_and_repeated_headers_keep_their_data(saved):
    table = read_table(saved(",n,n,n (2), Text\n1,2,3,4,5\n"), ["text"])
    assert table.loc[2].to_dict() == {
        "column 1": "1",
        "n": "2",
        "n (3)": "3",
        "n (2)": "4",
        " Text": "5",
    }


@pytest.mark.parametrize("texts", [['"Wow" she said', "ok"], ['"Wow', "ok"], ['"Wow', 'a 5"']])
def test_a_tsv_without_quoting_keeps_its_rows_and_quote_marks(saved, texts):
    path = saved("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts), "data.tsv")
    assert read_table(path, ["text"])["text"].tolist() == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "\n \n", "is empty"),
        ("a.xlsx", "", "is empty"),
        ("a.xls", "x", "Save it as .csv"),
        ("a.xlsx", "text\n", "damaged"),
        ("a.parquet", "text\n", "damaged"),
        ("a.csv", "Boots\nid;body\n1;a\n", "named 'text'. Use one of those in row 2: 'id', 'body'"),
        ("a.csv", "text,TEXT \na,b\n", "matches several columns: 'text', 'TEXT '"),
        ("a.csv", "id,text\n1,a\n2,b,c\n", "row 3 has 3 cell(s) and the header has 2"),
        ("a.csv", "id,text\n1,a\n2\n", "row 3 has 1 cell(s)"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "row 2 has a stray or unclosed quote"),
        ("a.csv", 'id,text\n1,"a\n2,"b"\n', "row 2 has a stray"),
        ("a.csv", b"id,text\n1,a\n2,caf\xe9\n", "line 3 is not utf-8 text"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not a valid JSON object"),
        ("a.jsonl", '["a"]\n', "line 1 is not a valid JSON object"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "a key is repeated"),
        ("a.jsonl", '{"body": "a"}', "Use one of: 'body'"),
    ],
)
def test_errors_name_the_file_and_the_cause(saved, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{re.escape(message)}"):
        read_table(saved(content, name), ["text"])


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "a.csv", ["text"])
    with pytest.raises(InputError, match="is a folder"):
        read_lines(tmp_path)


def test_the_limit_on_a_cell(saved):
    longest = "a" * MAX_CELL_CHARS
    assert read_table(saved(f"text\n{longest}"), ["text"]).loc[2, "text"] == longest
    for content, row in [(f"text\n{longest}a", 2), (f"text\n{longest * 9}", 2), (longest * 9, 1)]:
        with pytest.raises(InputError, match=f"row {row} .*100,000"):
            read_table(saved(content), ["text"])


@pytest.mark.parametrize("kind", [pa.string(), pa.dictionary(pa.int8(), pa.string())])
def test_the_limit_on_a_cell_holds_in_parquet(tmp_path, kind):
    texts = pa.array([None, "é" * MAX_CELL_CHARS, "a" * (MAX_CELL_CHARS + 1)], kind)
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="row 3 has 100,001 characters"):
        read_table(tmp_path / "a.parquet", ["text"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_used(saved, encoding):
    path = saved("text\r\n\r\n café \r\n".encode(encoding))
    assert read_lines(path, encoding=encoding) == ["text", "café"]
    with pytest.raises(InputError, match="--encoding 'nope' is unknown"):
        read_lines(path, encoding="nope")


def test_excel_keeps_values_and_sheet_row_numbers(workbook):
    day = dt.datetime(2024, 1, 31)
    rows = [["Boots"], [], ["Text", "n"], ["007", 5, day], [], ["NA"]]
    table = read_table(workbook(notes=[["Read me"]], data=rows), ["text"])
    assert table.to_dict("index") == {
        4: {"Text": "007", "n": 5, "column 3": day},
        6: {"Text": "NA", "n": None, "column 3": None},
    }


def test_excel_rows_beyond_a_wrongly_stated_size_are_read(workbook, tmp_path):
    wrong = tmp_path / "wrong.xlsx"
    source = zipfile.ZipFile(workbook(data=[["text"], ["a"], ["b"]]))
    with source, zipfile.ZipFile(wrong, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"A1:A3", b"A1:A1"))
    assert read_table(wrong, ["text"])["text"].tolist() == ["a", "b"]


def test_excel_data_is_never_left_out_silently(workbook):
    with pytest.raises(InputError, match=r"several sheets .* 'May', 'June'"):
        read_table(workbook(May=[["text"], ["a"]], June=[["text"], ["b"]]), ["text"])
    with pytest.raises(InputError, match="row 302 has a cell beyond"):
        read_table(workbook(data=[["text"], *[["a"]] * 300, ["a", "b"]]), ["text"])


def test_json_lines_chunks_share_keys_that_come_late(saved):
    path = saved('{"text": "a"}\n\n{"n": 5, "text": "b"}\n', "a.ndjson")
    assert [chunk.to_dict("index") for chunk in read_chunks(path, ["text"], chunk_rows=1)] == [
        {1: {"text": "a", "n": None}},
        {3: {"text": "b", "n": 5}},
    ]


def test_parquet_integers_with_gaps_stay_exact(tmp_path):
    path = tmp_path / "a.parquet"
    source = pa.table({"id": [None, 2**60 + 1], "text": ["a", "b"]})
    pq.write_table(source, path)
    assert read_table(path, ["text"]).loc[2].tolist() == [2**60 + 1, "b"]
    pq.write_table(source[:0], path)
    assert read_table(path, ["text"]).to_dict("list") == {"id": [], "text": []}


def test_find_column_gives_the_frames_spelling():
    assert find_column([0, " Customer  Review"], "customer review") == " Customer  Review"
