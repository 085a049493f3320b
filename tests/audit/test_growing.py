"""Sheets on a file that has changed since they were drawn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sentiquant
from tests.audit.conftest import WORDS, filled, joined, notes, posts, widths

FIGURES = ["share", "low", "high"]
OLD, NEW = posts(600).assign(week="old"), posts(300, 600).assign(week="new")
CHANGES = {
    "appended": joined(OLD, NEW),
    "newest first": joined(NEW, OLD),
    "rolled": joined(OLD[400:], NEW),
    "rolled, newest first": joined(NEW, OLD[:200]),
    "another column": joined(OLD[100:], NEW).assign(likes=7),
}


@pytest.fixture
def sheet(model):
    return filled(model.audit(OLD, "shop", total=90))


def bases(shares):
    return shares.groupby("week")["basis"].agg(set).to_dict()


@pytest.mark.parametrize("file", CHANGES.values(), ids=CHANGES)
def test_a_sheet_speaks_for_its_own_rows_and_the_next_for_the_new_ones(model, sheet, file):
    shares = model.quantify(file, "week", audit=sheet)
    assert bases(shares) == {"old": {"audit"}, "new": {"not audited"}}
    kept = sheet["id"].isin(file["id"]).sum()
    assert f"an audit of {kept} rows" in notes(shares)
    assert (f"{90 - kept} labels are for rows that are no longer" in notes(shares)) == (kept < 90)

    later = filled(model.audit(file, total=1000, after=sheet))
    assert sorted(later["id"]) == NEW["id"].tolist()
    both = model.quantify(file, "week", audit=[sheet, later], census=True).set_index(
        ["week", "label"]
    )
    true = NEW["truth"].value_counts(normalize=True)[WORDS]
    np.testing.assert_allclose(both.loc["new"][FIGURES].T, [true] * 3)
    assert set(both["basis"]) == {"audit"}


def test_where_rows_were_deleted_the_new_ones_are_found_to_within_a_few(model, sheet):
    file = joined(OLD.sample(500, random_state=0).sort_index(), NEW)
    assert bases(model.quantify(file, "week", audit=sheet)) == {
        "old": {"audit"},
        "new": {"not audited"},
    }
    later = model.audit(file, total=1000, after=sheet)
    assert len(set(later["id"]) ^ set(NEW["id"])) <= 3


@settings(max_examples=15)
@given(st.integers(0, 450), st.integers(1, 300), st.booleans(), st.integers(0, 99))
def test_new_rows_are_found_also_among_copies(dropped, added, newest_first, seed):
    """Forty texts, and no other column to tell their copies apart."""
    texts = np.random.default_rng([seed, 1]).integers(40, size=600 + added).astype(str)
    step = -1 if newest_first else 1
    file = pd.DataFrame({"text": texts})
    sheet = sentiquant.audit_sheet(file[:600][::step], total=60, seed=seed)
    later = sentiquant.audit_sheet(file[dropped:][::step], total=1000, after=sheet)
    assert sorted(later["text"]) == sorted(texts[600:])


def test_five_more_rows_change_next_to_nothing(model, sheet):
    before, after = (model.quantify(f, "shop", audit=sheet) for f in (OLD, joined(OLD, NEW[:5])))
    np.testing.assert_allclose(after[FIGURES], before[FIGURES], atol=0.02)
    assert "5 of the 605 rows were not audited" in notes(after)


def test_unaudited_rows_are_corrected_with_wider_intervals(model):
    """The column is a step too kind on every row."""
    file = CHANGES["appended"].assign(truth="bad", llm="ok")
    sheet = filled(model.audit(file[:600], total=90))
    assert model.quantify(file, "week", audit=sheet)["share"][0] > 0.9

    file = CHANGES["appended"]
    of_all = filled(model.audit(file, total=300))
    of_old = filled(model.audit(OLD, total=300))
    audited, unaudited = (
        widths(model.quantify(file, "week", audit=each))[:3].mean()
        for each in (of_all[of_all["week"] == "old"], of_old)
    )
    assert unaudited > 1.1 * audited
    pooled = model.quantify(file, audit=of_old, width=0.05)
    assert set(pooled["basis"]) == {"partly audited"}
    assert pooled.attrs["labels_needed"] is None and "audit --after" in notes(pooled)


@pytest.mark.parametrize("order", ["shop", "llm"])
def test_new_rows_among_the_old_are_allowed_for_in_every_group(model, order):
    sheet = filled(model.audit(OLD.sort_values("shop", kind="stable"), total=90))
    mixed = CHANGES["appended"].sort_values(order, kind="stable")
    shares = model.quantify(mixed, "week", audit=sheet)
    assert bases(shares)["new"] == {"partly audited"} and "can't be told apart" in notes(shares)
    with pytest.raises(sentiquant.InputError, match="new rows lie among"):
        model.audit(mixed, total=9, after=sheet)
    whole = filled(model.audit(mixed, total=90))
    assert set(model.quantify(mixed, "week", audit=[sheet, whole])["basis"]) == {"audit"}


def test_two_weeks_sheets_survive_a_sort_and_one_alone_does_not_pass_for_both(model, sheet):
    file = CHANGES["appended"]
    sheets = [sheet, filled(model.audit(file, total=40, after=sheet))]
    shuffled = file.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(
        model.quantify(shuffled, "week", audit=sheets), model.quantify(file, "week", audit=sheets)
    )
    assert bases(model.quantify(shuffled, "week", audit=sheets[1]))["old"] == {"partly audited"}


def test_a_sheet_whose_rows_are_all_gone_is_known_by_the_one_drawn_after_it(model):
    file, sheets = posts(1000), []
    for start in range(0, 700, 200):
        window = file[start : start + 400]
        sheets.append(filled(model.audit(window, total=30, after=sheets)))
    shares = model.quantify(window, audit=sheets)
    pd.testing.assert_frame_equal(shares, model.quantify(window, audit=sheets[2:]))
    assert "60 labels are for rows that are no longer" in notes(shares)
    stranger = filled(model.audit(posts(400, seed=1), total=30))
    with pytest.raises(sentiquant.InputError, match="sheet 5: it was drawn from another file"):
        model.quantify(window, audit=[*sheets, stranger])


def test_overlapping_sheets_count_no_row_twice(model):
    """The column tells nothing. The old rows are all bad, and the new ones all good."""
    file = CHANGES["appended"].assign(llm="ok", truth=["bad"] * 600 + ["good"] * 300)
    first = filled(model.audit(file[:600], total=200))
    second = filled(model.audit(file, total=200, seed=1))
    assert model.quantify(file, audit=[first, second])["share"][0] == pytest.approx(2 / 3, abs=0.05)


def test_a_sheet_in_parts_or_twice_is_that_sheet(model, sheet):
    expected = model.quantify(OLD, "shop", audit=sheet)
    smaller = filled(model.audit(OLD, "shop", total=30))
    for sheets in ([sheet[:50], sheet[50:]], [sheet, sheet], [smaller, sheet]):
        pd.testing.assert_frame_equal(model.quantify(OLD, "shop", audit=sheets), expected)
    other = filled(model.audit(OLD, total=600, seed=1)).assign(label="ok")
    with pytest.raises(sentiquant.InputError, match=r"sheet 2, row \d+: .* has another label"):
        model.quantify(OLD, audit=[sheet, other])


@pytest.mark.parametrize("kept", [r"\1", r"\2"], ids=["format 2", "format 1"])
def test_an_older_sheet_lasts_too(model, sheet, kept):
    older = sheet["audit_id"].str.replace(r"-n\d+-d\w+(-g\d+)()-l\w+$", kept, regex=True)
    assert not older.str.contains("-n").any()
    later = model.audit(CHANGES["rolled"], total=1000, after=sheet.assign(audit_id=older))
    assert sorted(later["id"]) == NEW["id"].tolist()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("distinct", [10, 300, 3000])
def test_a_file_that_only_shares_some_texts_is_refused(seed, distinct):
    rng = np.random.default_rng([seed, 1])
    ours, theirs = (pd.DataFrame({"text": rng.integers(distinct, size=500)}) for _ in range(2))
    sheet = sentiquant.audit_sheet(ours, total=30)
    with pytest.raises(sentiquant.InputError, match="drawn from another file"):
        sentiquant.audit_sheet(theirs, total=5, after=sheet)


def test_a_week_later_on_the_command_line(run, model):
    OLD.to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --total 40 -o one.csv")
    assert "no row is newer" in run("audit posts.csv --total 9 --after one.csv", fails=True)[1]
    CHANGES["rolled"].to_excel("posts.xlsx", index=False)
    assert (
        "Drew 20 of 300 new rows"
        in run("audit posts.xlsx LLM --total 20 --after one.csv -o two.csv")[1]
    )
    sheets = [filled(pd.read_csv(name)) for name in ("one.csv", "two.csv")]
    sheets[0].to_csv("one.csv", index=False)
    both = "quantify posts.xlsx LLM --by week --audit one.csv --audit two.csv --report r.html"
    assert "two.csv has no label yet" in run(both)[1]
    assert "new</a> <small>not audited</small>" in Path("r.html").read_text("utf-8")
    sheets[1].to_csv("two.csv", index=False)
    expected = model.quantify(CHANGES["rolled"], "week", audit=sheets)
    np.testing.assert_allclose(run(both)[0][FIGURES], expected[FIGURES])
    assert "given twice" in run("audit posts.csv --total 9 --after one.csv -o one.csv", True)[1]
