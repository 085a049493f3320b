"""Small files that stand for gigabytes are refused or read by a process that stays small."""

import gzip
import sys

from openpyxl import Workbook

from tests.workspaces import shell

# A child's peak starts at its parent's, so the reader is the child of a small process.
PEAK = """import resource, subprocess, sys
subprocess.run([sys.executable, "-c", *sys.argv[1:]])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"""
READ = """import sys
from sentiquant import InputError
from sentiquant.files.source import Source
for name in sys.argv[1:]:
    try:
        print(sum(map(len, Source(name).chunks(["text"]))), "row(s)")
    except InputError as error:
        print(error)"""
# Each file's start, what is then repeated for 2 GB, and the error.
ENDLESS = {
    "line.csv.gz": (b"text\n", b"a", "line 2 is over the limit"),
    "later.csv.gz": (b"id,text\n" + b"1,a\n" * 300, b"a", "row 302 is over the limit"),
    "quote.csv.gz": (b'id,text\n1,"', b"a\n", "row 2 has a stray or unclosed"),
    "empty.csv.gz": (b"text\na\n", b"\n", "consecutive rows are empty"),
    "a.jsonl.gz": (b'{"text": "', b"a", "line 1 is not valid JSON, or is over the limit"),
}


def read_in_one_process(folder, names):
    """A line about each file, and the peak memory in megabytes."""
    done = shell(folder, sys.executable, "-c", PEAK, READ, *names, timeout=240)
    assert done.stderr == ""
    *lines, megabytes = done.stdout.splitlines()
    return lines, int(megabytes)


def test_endless_input_is_refused(tmp_path):
    for name, (start, filler, _) in ENDLESS.items():
        ten_megabytes = gzip.compress(filler * (10**7 // len(filler)))
        (tmp_path / name).write_bytes(gzip.compress(start) + ten_megabytes * 200)
    lines, megabytes = read_in_one_process(tmp_path, ENDLESS)
    for line, (*_, message) in zip(lines, ENDLESS.values(), strict=True):
        assert message in line
    assert megabytes < 500


def test_empty_rows_under_a_wide_header_cost_little(tmp_path):
    header = ["text", *map(str, range(2000))]
    (tmp_path / "wide.csv").write_text(",".join(header) + "\n" * 10**6 + "a" + "," * 2000)
    book = Workbook()
    book.active.append(header)
    book.active["A1000001"] = "a"
    book.save(tmp_path / "wide.xlsx")
    lines, megabytes = read_in_one_process(tmp_path, ["wide.csv", "wide.xlsx"])
    assert lines == ["1 row(s)"] * 2
    assert megabytes < 500
