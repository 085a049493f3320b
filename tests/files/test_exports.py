"""Files as survey tools, labelling tools and data platforms write them."""

import datetime as dt
import io
import json
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from sentiquant import InputError
from sentiquant.files.source import Source
from sentiquant.files.writing import write_table

ANSWERS = [["1", "lovely"], ["2", "cold"]]
RECORDS = [{"text": "lovely", "by": {"town": "North"}}, {"text": "cold", "by": None}]


def read(path, *columns, **options):
    return pd.concat(Source(path).chunks(columns or ["text"], **options))


def saved(path, rows, merged=()):
    if path.suffix == ".csv":
        pd.DataFrame(rows).to_csv(path, header=False, index=False)
        return path
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("header", "said"),
    [
        (
            [["Q1", "text"], ["How?", "Why?"], ['{"ImportId":"QID1"}', '{"ImportId":"QID2"}']],
            "2 extra header rows of a Qualtrics",
        ),
        (
            [["Q1", "Q2"], ["How?", "text"], ["{'ImportId': 'QID1'}", "{'ImportId': 'QID2'}"]],
            "1 extra header row of a Qualtrics",
        ),
        ([["ResponseId", "text"], ["Response ID", "Why?"]], "1 extra header row of a Qualtrics"),
        ([["Id", "text"], [None, "Open-Ended Response"]], "1 extra header row of a SurveyMonkey"),
        ([["Respondent ID", "text"], [None, "Response"]], "1 extra header row of a SurveyMonkey"),
    ],
)
def test_a_surveys_extra_header_rows_are_skipped_aloud(tmp_path, capsys, suffix, header, said):
    table = read(saved(tmp_path / f"in{suffix}", header + ANSWERS))
    assert table.to_numpy().tolist() == ANSWERS
    assert table.index[0] == len(header) + 1
    assert said in capsys.readouterr().err


def test_a_first_answer_that_resembles_a_header_is_kept(tmp_path):
    rows = [["Respondent ID", "text"], ["7", "Response"], *ANSWERS]
    assert read(saved(tmp_path / "in.csv", rows)).to_numpy().tolist() == rows[1:]


@pytest.mark.parametrize(
    ("second_row", "is_skipped"),
    [
        (["Startdatum", "Enddatum", "Warum?"], True),
        (["開始日", "終了日", "なぜ?"], True),
        (["unknown", "unknown", "fine"], False),
        (["2024-03-01", "ongoing", "fine"], False),
    ],
)
def test_qualtrics_questions_are_skipped_in_any_language(tmp_path, second_row, is_skipped):
    rows = [["StartDate", "EndDate", "text"], second_row, ["2024-03-01", "2024-03-02", "cold"]]
    texts = read(saved(tmp_path / "in.xlsx", rows))["text"].tolist()
    assert texts == (["cold"] if is_skipped else ["fine", "cold"])


def test_merged_cells_fill_down_but_make_no_rows(tmp_path):
    rows = [
        ["Shops"],
        ["shop", "text"],
        ["x", "a"],
        [None, "b"],
        [None, "c"],
        ["y", "d"],
        [],
        [None, "e"],
    ]
    path = saved(tmp_path / "in.xlsx", rows, ["A1:B1", "A3:A4", "A6:A7", "B6:B7"])
    assert read(path).fillna("").sum(axis="columns").tolist() == ["xa", "xb", "c", "yd", "e"]


def test_a_strict_workbook_is_read(tmp_path):
    usual = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    usual_links = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with (
        zipfile.ZipFile(saved(tmp_path / "usual.xlsx", [["text"], ["a"]])) as source,
        zipfile.ZipFile(tmp_path / "in.xlsx", "w") as copy,
    ):
        for name in source.namelist():
            xml = source.read(name).replace(usual, b"http://purl.oclc.org/ooxml/spreadsheetml/main")
            xml = xml.replace(
                usual_links, b"http://purl.oclc.org/ooxml/officeDocument/relationships"
            )
            copy.writestr(name, xml)
    assert read(tmp_path / "in.xlsx")["text"].tolist() == ["a"]


def test_escaped_emoji_are_emoji(tmp_path):
    path = saved(tmp_path / "in.xlsx", [["text"], ["ok _xD83D__xDE00_"], ["cut _xd83d_"]])
    assert read(path)["text"].tolist() == ["ok 😀", "cut �"]
    write_table([pd.DataFrame({"text": ["_xD83D__xDE00_"]})], path)
    assert read(path)["text"].tolist() == ["_xD83D__xDE00_"]


@pytest.mark.parametrize("name", ["in.json", "in.jsonl", "in.txt", "in.js"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        "\ufeff" + json.dumps(RECORDS, indent=2),
        "\r\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"data": RECORDS, "errors": [{"code": 1}], "meta": {"count": 2}}),
        "\n".join(json.dumps({"data": [record]}) for record in RECORDS) + '\n{"meta": {}}',
        json.dumps({"feed": {"title": {"text": "Reviews"}, "entry": RECORDS}}),
        json.dumps([{"shop": {"pages": [{"reviews": [record]} for record in RECORDS]}}]),
        f"window.YTD.tweets.part0 = {json.dumps(RECORDS, indent=2)};\n",
    ],
)
def test_shapes_of_json_read_alike(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    table = read(tmp_path / name, "text", "By.Town")
    assert table.to_dict("list") == {
        "text": ["lovely", "cold"],
        "by": [{"town": "North"}, None],
        "by.town": ["North", None],
    }
    assert table.index.is_unique


@pytest.mark.parametrize("shape", ["lines", "array", "page"])
def test_json_objects_may_cross_the_blocks_that_are_read(tmp_path, shape):
    """The file is 2.5 MB, and a block is 1 MB."""
    records = [{"text": f"{n} " + '"é\n' * 500} for n in range(500)]
    content = {
        "lines": "\n".join(map(json.dumps, records)),
        "array": json.dumps(records, indent=1),
        "page": json.dumps({"data": records}),
    }
    (tmp_path / "in.txt").write_text(content[shape])
    table = read(tmp_path / "in.txt")
    assert table.to_dict("records") == records
    assert table.index[-1] == (1499 if shape == "array" else 500)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n{"text": "b"}', "line 2 .* cut short"),
        ('{"body": {"text": "a"}}', "Use one of: 'body', 'body.text'"),
        ('{"new": [{"text": "a"}], "old": [{"text": "b"}]}', "several lists"),
        ("[]", "is empty"),
        ('{"data": [\n{"text": "a"},\n{"text": "b",}\n]}', "in line 3"),
        ('{"notes": [{"result": [{"value": 1}]}]}', "'value'. Export each row as one flat object"),
    ],
)
def test_json_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / "in.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "in.json")


def test_rows_are_the_outermost_objects_with_the_columns(tmp_path, capsys):
    reply = {"kind": "t1", "data": {"body": "me too"}}
    post = {"kind": "t1", "data": {"body": "cold", "replies": {"data": {"children": [reply]}}}}
    (tmp_path / "in.json").write_text(json.dumps({"data": {"children": [post]}}))
    assert read(tmp_path / "in.json", "data.body")["data.body"].tolist() == ["cold"]
    assert "'data.children.data.replies.data.children' are left out" in capsys.readouterr().err


def test_columns_from_different_lists_are_refused(tmp_path):
    (tmp_path / "in.json").write_text('{"text": "a", "marks": [{"label": "good"}]}')
    with pytest.raises(InputError, match="different lists"):
        read(tmp_path / "in.json", "text", "label")


def test_half_an_emoji_is_a_replacement_character(tmp_path):
    (tmp_path / "in.jsonl").write_text(r'{"text": "\ud83d\ude00 cut \uD83D", "tags": ["\ude00"]}')
    assert read(tmp_path / "in.jsonl").iloc[0].tolist() == ["😀 cut �", ["�"]]


def test_a_json_array_is_written(tmp_path):
    write_table([pd.DataFrame(RECORDS[:1]), pd.DataFrame(RECORDS[1:])], tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == RECORDS


@pytest.mark.parametrize("others", [True, False])
def test_parquet_has_dotted_names_too(tmp_path, others):
    pq.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "in.parquet")
    table = read(tmp_path / "in.parquet", "text", "by.town", others=others)
    assert table["by.town"].fillna("").tolist() == ["North", ""]


def test_parquet_string_views_are_read_as_text(tmp_path):
    texts = pa.array(["lovely", None], pa.string_view())
    pq.write_table(pa.table({"text": texts}), tmp_path / "in.parquet")
    write_table([read(tmp_path / "in.parquet")], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == 'text\nlovely\n""\n'
    assert read(tmp_path / "in.parquet")["text"].dropna().tolist() == ["lovely"]


def test_parquet_views_may_be_nested(tmp_path):
    view = pa.string_view()
    columns = {
        "text": pa.array([b"lovely", b"cold"], pa.binary_view()),
        "tags": pa.array([["a"], ["b"]], pa.large_list(view)),
        "by": pa.array([{"town": "North"}, {"town": "South"}], pa.struct({"town": view})),
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    last = read(tmp_path / "in.parquet", "by.town").take([1]).iloc[0]
    assert last.tolist() == [b"cold", ["b"], {"town": "South"}, "South"]


def test_a_field_that_is_named_like_a_view_keeps_its_type(tmp_path):
    visit = pa.struct({"page_view": pa.int64()})
    columns = {
        "text": ["lovely"],
        "visits": pa.array([[{"page_view": 1}]], pa.list_(visit)),
        "by_day": pa.array([[("Monday", {"page_view": 1})]], pa.map_(pa.string(), visit)),
    }
    pq.write_table(table := pa.table(columns), tmp_path / "in.parquet")
    assert [
        each.pyarrow_dtype for each in read(tmp_path / "in.parquet").dtypes
    ] == table.schema.types


def test_a_sheet_is_drawn_from_parquet_with_lists(cli, tmp_path):
    columns = {"text": ["lovely", "cold"], "tags": [[], ["a", "b"]]}
    pq.write_table(pa.table(columns), source := tmp_path / "in.parquet")
    cli("audit", source, "--scale", "bad,good", "--total", 2, "-o", tmp_path / "sheet.csv")
    assert sorted(read(tmp_path / "sheet.csv")["tags"]) == ['["a", "b"]', "[]"]


def test_nan_is_an_empty_cell(cli, tmp_path):
    nan = float("nan")
    columns = {"stars": [1, 5, 5], "age": [nan, None, 30.0], "marks": [[nan, 1.0]] * 3}
    pq.write_table(pa.table(columns), source := tmp_path / "in.parquet")
    write_table([read(source, "age")], tmp_path / "out.jsonl")
    first = (tmp_path / "out.jsonl").read_text().splitlines()[0]
    assert first == '{"stars": 1, "age": null, "marks": [null, 1.0]}'
    _, table, _ = cli("quantify", source, "--label", "stars", "--by", "age", "--measure", "mean")
    assert [line.split(",")[:2] for line in table.splitlines()[1:]] == [["", "3.0"], ["30", "5.0"]]


def test_int96_times_do_not_wrap(tmp_path):
    times = [dt.datetime(9999, 12, 31), dt.datetime(1500, 1, 2, 3, 4, 5, 6)]
    pq.write_table(
        pa.table({"text": times}), tmp_path / "in.parquet", use_deprecated_int96_timestamps=True
    )
    assert read(tmp_path / "in.parquet")["text"].tolist() == times


def test_row_groups_are_pieces_that_keep_their_row_numbers(tmp_path):
    numbers = range(1, 55_001)
    pq.write_table(pa.table({"text": numbers}), tmp_path / "in.parquet", row_group_size=10_000)
    batches = Source(tmp_path / "in.parquet").batches(["text"], others=True, readers=lambda _: 2)
    pieces = [pd.concat(batch.rows.chunks(print))["text"] for batch in batches]
    assert list(map(len, pieces)) == [20_000, 20_000, 15_000]
    assert pd.concat(pieces).tolist() == pd.concat(pieces).index.tolist() == list(numbers)


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/a", "metadata/v1.metadata.json"])
def test_a_table_that_keeps_its_removed_files_is_refused(tmp_path, log):
    pd.DataFrame({"text": ["a"], "day": [1]}).to_parquet(tmp_path / "t", partition_cols=["day"])
    (tmp_path / "t" / log).parent.mkdir()
    (tmp_path / "t" / log).write_text("{}")
    folders = [tmp_path, tmp_path / "t"] + [tmp_path / "t" / "day=1"] * ("delta" in log)
    for folder in folders:
        with pytest.raises(InputError, match="removed rows"):
            read(folder)


def test_a_folders_description_is_no_data(tmp_path):
    (tmp_path / "a.csv").write_text("text\nlovely\n")
    (tmp_path / "info.json").write_text('{"text": "what the column holds"}')
    assert read(tmp_path)["text"].tolist() == ["lovely"]
    (tmp_path / "README.txt").write_text("Our reviews\n")
    with pytest.raises(InputError, match=r"README\.txt: no column"):
        read(tmp_path)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            '"Wow", I said\r\n\r\ngood, warm\tand dry\r\n',
            ['"Wow", I said', "", "good, warm\tand dry"],
        ),
        ("good, cheap\nbad, dear", ["good, cheap", "bad, dear"]),
        ("[deleted]\n", ["[deleted]"]),
        ("Text\nlovely\n", ["lovely"]),
        ("id\ttext\n1\tlovely\n", ["lovely"]),
        ('id,text\n1,"a, b"\n', ["a, b"]),
    ],
)
def test_plain_text_and_pipes_need_no_header(tmp_path, monkeypatch, piped, content, texts):
    (tmp_path / "in.txt").write_bytes(content.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    source = Source("-" if piped else tmp_path / "in.txt")
    for _ in range(2):  # as an audit reads it
        assert pd.concat(source.chunks(["text"])).iloc[:, -1].tolist() == texts


@pytest.mark.parametrize("content", ["id\tbody\n1\ta\n", 'id,body\n1,"a, b"\n'])
def test_a_table_without_the_column_is_not_taken_for_plain_text(tmp_path, content):
    (tmp_path / "in.txt").write_text(content)
    with pytest.raises(InputError, match="no column is named 'text'"):
        read(tmp_path / "in.txt")


@pytest.mark.parametrize(
    ("content", "options", "advice"),
    [
        ("Review\nlovely\nawful\n", ["--text", "Reviews"], "If each line is one text, drop --text"),
        ('window.posts = [\n{"body": "lovely"}\n]', [], "Use one of: 'body'"),
    ],
)
def test_a_pipe_without_the_named_column_is_refused(
    cli, exported, monkeypatch, content, options, advice
):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    code, output, said = cli("predict", "-", "--model", exported, *options)
    assert (code, output) == (1, "") and advice in said


@pytest.mark.parametrize("suffix", ["json", "txt"])
@pytest.mark.parametrize("orient", ["columns", "records", "table", "list"])
def test_json_from_pandas_is_read_as_its_rows(tmp_path, orient, suffix):
    frame = pd.DataFrame({"text": ["good", None, "bad"], "stars": [5, 3, 1]}, index=[7, 2, 9])
    lists = json.dumps({"text": ["good", None, "bad"], "stars": [5, 3, 1]})
    (path := tmp_path / f"in.{suffix}").write_text(
        lists if orient == "list" else frame.to_json(orient=orient)
    )
    assert read(path)[["text", "stars"]].to_numpy().tolist() == [["good", 5], [None, 3], ["bad", 1]]


def test_a_list_of_texts_in_one_cell_is_not_scored_as_a_text(cli, exported, tmp_path):
    (tmp_path / "in.json").write_text('{"shop": "north", "Review": ["good", "bad"]}')
    code, _, said = cli("quantify", tmp_path / "in.json", "--model", exported)
    assert code == 1 and "row 1: this cell holds a list or an object" in said


@pytest.mark.parametrize(
    ("end", "tag", "megabytes", "message"),
    [
        (b"</row>", b"<c/>", 60, "unpacks to 60 MB"),
        (b"</row>", b"<c/>", 20, "far too long"),
        (b"</cellXfs>", b"<xf/>", 5, "unpacks to 5 MB"),
    ],
)
def test_a_workbook_that_would_fill_the_memory_is_refused(tmp_path, end, tag, megabytes, message):
    small = saved(tmp_path / "small.xlsx", [["text"], ["a"]])
    with (
        zipfile.ZipFile(small) as source,
        zipfile.ZipFile(tmp_path / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in source.namelist():
            tags = tag * (megabytes * 10**6 // len(tag))
            copy.writestr(name, source.read(name).replace(end, tags + end, 1))
    with pytest.raises(InputError, match=message):
        read(tmp_path / "in.xlsx")
