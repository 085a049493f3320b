"""Arrow's rows against those of Python's `csv`, wherever the blocks happen to end."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiquant import InputError
from sentiquant.files.delimited import DelimitedFile
from sentiquant.files.layout import Layout
from sentiquant.files.places import Place
from sentiquant.files.reading import read_table

CELLS = st.text('aé😀 ,;"\r\n', max_size=6)


@given(
    rows=st.lists(st.tuples(CELLS, CELLS), max_size=12),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    trailing=st.sampled_from(["", ","]),
    block=st.integers(1, 40),
)
def test_cells_and_line_numbers_match_the_standard_library(
    tmp_path_factory, rows, line_end, trailing, block
):
    def written(cell):
        needs_quotes = cell.startswith('"') or set(cell) & set(",\r\n")
        return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

    lines = [f"{written(a)},x,{written(b)}{trailing}" for a, b in rows]
    content = line_end.join(["a,x,text", *lines])
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes(content.encode())

    reader, expected, line = csv.reader(io.StringIO(content, newline="")), {}, 1
    for cells in reader:
        expected[line], line = cells[:3], reader.line_num + 1
    del expected[1]
    layout = Layout(",", 1, ["a", "x", "text"], padded_quotes=False)
    file = DelimitedFile(
        Place.of(path), layout, layout.header, "utf-8", "strict", block_bytes=block
    )
    table = pd.concat(file.read(print))
    assert dict(zip(table.index, table.to_numpy().tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b'9,"Wow" she said', "row 4002 has a stray"),
        (b"9,a,b", "row 4002 has 3"),
        (b"9,caf\xe9", "line 4002 is not"),
    ],
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_an_error_in_a_later_block_names_its_line(tmp_path, row, message, line_end):
    """The rows before the bad one take 5 MB, and a block is 4 MB."""
    lines = [b"id,text", *[b'1,"two', b'long lines%b"' % (b"." * 2500)] * 2000, row, b"10,last"]
    (tmp_path / "a.csv").write_bytes(line_end.join(lines))
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv", ["text"])


@pytest.mark.parametrize(
    ("text", "doubted"), [("Paid\n1,200 first\n1,500 later", False), ("a\n2,b\n3,a 5", True)]
)
def test_valid_csv_is_read_and_lines_that_look_like_rows_are_pointed_out(
    tmp_path, capsys, text, doubted
):
    (tmp_path / "a.csv").write_text(f'id,text\n1,"{text}"\n4,last\n')
    assert read_table(tmp_path / "a.csv", ["text"])["text"].tolist() == [text, "last"]
    assert ("row 2 is read as one row" in capsys.readouterr().err) == doubted


def test_spaces_before_quotes_are_padding_if_the_header_has_them(tmp_path):
    (tmp_path / "a.csv").write_text('"id", "text"\n1, "warm, ""dry"""\n2, ""\n')
    assert read_table(tmp_path / "a.csv", ["text"])["text"].tolist() == ['warm, "dry"', ""]


def test_a_declared_separator_of_two_bytes_may_be_in_a_quoted_cell(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text('sep=§\nid§text\n1§"see § 4, ç"\n2§Â5" wide\n', encoding="utf-8")
    assert read_table(path, ["text"])["text"].tolist() == ["see § 4, ç", 'Â5" wide']
