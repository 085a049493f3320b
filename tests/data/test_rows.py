import numpy as np
import pandas as pd

from sentiquant.data.rows import (
    CONTENT,
    assign_folds,
    make_rows,
    merge_duplicates,
    row_ids,
    split_keys,
)
from sentiquant.pipeline.semeval.sample import write_sample
from tests.workspaces import ROOT, reviews


def test_duplicates_are_merged_and_conflicts_dropped():
    rows = make_rows(
        np.array([0, 0, 0, 1, 0, 1]),
        source_id=["1", "1", "2", "2", "3", "3"],
        text=list("aabbcc"),
        aspect=["x", "x", "x", "x", "x", "y"],
    )
    kept, counts = merge_duplicates(rows)
    assert kept.index.tolist() == [0, 4, 5]
    assert counts == {"duplicates_merged": 1, "conflicting_dropped": 2}


def test_rows_keep_their_ids_and_folds_when_data_is_added_and_shuffled():
    def placed(table, by):
        rows = make_rows(table["Stars"].to_numpy(), text=table["Review"], group=table["Product"])
        return dict(zip(row_ids(rows[CONTENT]), assign_folds(split_keys(rows, by), 5), strict=True))

    old = pd.concat([reviews(100), reviews(3)])
    grown = pd.concat([reviews(50, seed=1), old.assign(Stars=1)]).sample(frac=1, random_state=0)
    for by in ("group", "text"):
        assert len(placed(old, by)) == len(old)
        assert placed(old, by).items() <= placed(grown, by).items()


def test_a_group_or_a_text_stays_together_however_it_is_typed():
    rows = make_rows(
        np.zeros(4), text=["a", "b", "Nice  one", "nice one"], group=["TV", "tv ", "", ""]
    )
    assert split_keys(rows, "group").tolist() == ["tv", "tv", "nice one", "nice one"]


def test_the_committed_sample_is_what_the_script_writes(tmp_path):
    write_sample(tmp_path)
    written, committed = (
        {p.name: p.read_text() for p in d.iterdir()} for d in (tmp_path, ROOT / "data")
    )
    assert written == committed
