import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sentiquant.files.cells import as_text
from sentiquant.files.reading import read_chunks
from sentiquant.files.writing import write_table

AWKWARD = [*"ab7 ,;|\t\"'\\\r\n\x00\x0b\x85\u2028é好😀<&", "NA", "007", "_x000D_", "_x005F_"]
TEXTS = st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(TEXTS, min_size=1, max_size=6), chunk_rows=st.integers(1, 4))
@example(texts=AWKWARD, chunk_rows=7)
def test_what_is_written_is_read_back(tmp_path_factory, suffix, texts, chunk_rows):
    path = tmp_path_factory.mktemp("round_trip") / f"table{suffix}"
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})

    write_table([frame[:2], frame[2:]], path)
    table = pd.concat(read_chunks(path, ["text"], chunk_rows=chunk_rows))

    assert as_text(table["text"]).tolist() == texts
    assert as_text(table["id"]).tolist() == [str(n) for n in range(len(texts))]
