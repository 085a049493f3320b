"""Small files that stand for gigabytes are refused or read by a process that stays small."""

import gzip
import sys

import pytest
from openpyxl import Workbook

from tests.workspaces import shell

# A child's peak starts at its parent's, so the reader is the child of a small process.
PEAK = """import resource, subprocess, sys
subprocess.run([sys.executable, "-c", *sys.argv[1:]])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"""
READ = """import sys
from sentiquant.files.source import Source
for chunk in Source(sys.argv[1]).chunks(["text"]): pass"""


@pytest.mark.parametrize(
    ("name", "start", "filler", "message"),
    [
        ("a.csv.gz", b"text\n", b"a", "line 2 is over the limit"),
        ("a.csv.gz", b"id,text\n" + b"1,a\n" * 300, b"a", "row 302 is over the limit"),
        ("a.csv.gz", b'id,text\n1,"', b"a\n", "row 2 has a stray or unclosed"),
        ("a.csv.gz", b"text\na\n", b"\n", "rows on end are empty"),
        ("a.jsonl.gz", b'{"text": "', b"a", "line 1 is not valid JSON, or is over the limit"),
    ],
    ids=["line", "later line", "quote", "empty rows", "json"],
)
def test_endless_input_is_refused(tmp_path, name, start, filler, message):
    ten_megabytes = gzip.compress(filler * (10**7 // len(filler)))
    (tmp_path / name).write_bytes(gzip.compress(start) + ten_megabytes * 200)
    done = shell(tmp_path, sys.executable, "-c", PEAK, READ, name, timeout=120)
    assert message in done.stderr
    assert int(done.stdout) < 500


@pytest.mark.parametrize("name", ["wide.csv", "wide.xlsx"])
def test_empty_rows_under_a_wide_header_cost_little(tmp_path, name):
    header = ["text", *map(str, range(2000))]
    (tmp_path / "wide.csv").write_text(",".join(header) + "\n" * 10**6 + "a" + "," * 2000)
    book = Workbook()
    book.active.append(header)
    book.active["A1000001"] = "a"
    book.save(tmp_path / "wide.xlsx")
    done = shell(tmp_path, sys.executable, "-c", PEAK, READ, name, timeout=120)
    assert done.stderr == ""
    assert int(done.stdout) < 500
