"""How many more labels are advised, and the larger sheet that takes over those already given."""

from pathlib import Path

import pandas as pd
import pytest

from sentiquant import InputError
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.cli.next_steps import to_extend
from sentiquant.files.writing import write_table
from tests.audit.conftest import filled, notes, posts

POSTS = posts(2000)


def test_one_early_cant_tell_gives_no_forecast(model):
    sheet = filled(model.audit(POSTS, total=60))
    sheet.loc[2, "label"] = "can't tell"
    for labels in (4, 10, 30):
        said = notes(model.quantify(POSTS, audit=sheet[:labels]))
        assert "too early to say" in said and "decide some" not in said
    shares = model.quantify(POSTS, audit=sheet)
    margin = 50 * (shares["high"] - shares["low"]).mean()
    said = notes(shares)
    assert float(said.split("shares are known to about ±")[1].split()[0]) == pytest.approx(
        margin, abs=1
    )
    assert f"About {shares.attrs['labels_needed']} more labels would make that ±5 points" in said


def test_a_larger_sheet_takes_over_labels_and_themes_wherever_they_were_sorted(model):
    small = filled(model.audit(POSTS, "shop", total=12, themes={"Food": ["meal"]}))
    small.loc[3, "label"], small.loc[11, "label"] = "Can't tell", None
    small.loc[[1, 11], "theme: Food"] = "GOOD"
    large = model.audit(POSTS, "shop", total=30, extend=small[::-1])
    assert large["label"].dropna().tolist() == small["label"][:11].str.lower().tolist()
    assert large["theme: Food"].dropna().to_dict() == {1: "good"}
    assert "Labels taken over from the audit: 11." in notes(large)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"total": 30, "seed": 1}, "with another --by, --seed"),
        ({"total": 5}, "7 of its labelled rows are not among the 5"),
        ({"total": 30, "themes": {"Food": ["meal"]}}, "no column for the themes 'Food'"),
    ],
)
def test_labels_that_would_not_hold_are_not_taken_over(model, options, message):
    with pytest.raises(InputError, match=message):
        model.audit(POSTS, extend=filled(model.audit(POSTS, total=12)), **options)


def test_a_label_that_is_changed_on_the_larger_sheet_counts(model):
    small = filled(model.audit(POSTS, "shop", total=40))
    large = model.audit(POSTS, "shop", total=41, extend=small)
    large["label"] = large["label"].mask(large.index < 3, large["label"].map({"ok": "bad"}))
    large["label"] = large["label"].fillna("ok")
    shares = model.quantify(POSTS, "shop", audit=[small, large])
    pd.testing.assert_frame_equal(shares, model.quantify(POSTS, "shop", audit=large))
    assert "differ (3), the larger one counts" in notes(shares)


def fill(name, label):
    sheet = Sheet.read(Path(name)).table
    write_table([sheet.assign(label=label)], Path(name))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_the_suggested_command_repeats_the_draw(run, cli, suffix):
    POSTS.to_csv("posts.csv", index=False)
    Path("a").mkdir()
    small = Path(f"a/s.{suffix}")
    run(f"audit posts.csv --scale 1,2,3 --by shop --focus overall --seed 7 --total 4 -o {small}")
    fill(small, ["1", "can't tell", "3", None])
    command = to_extend(small, {"file": "posts.csv"}, rows=4, more=5)
    assert cli(*command.split()[1:])[0] == 0
    larger = Sheet.read(Path(f"a/s-10-rows.{suffix}"))
    assert larger.labels.tolist() == ["1", "can't tell", "3", *[""] * 7]
    assert "--per-group 30 " in to_extend(small, {"per_group": 10}, rows=30, more=60)


def test_smaller_sheets_in_the_folder_are_found_and_the_largest_counts(run):
    POSTS.to_csv("posts.csv", index=False)
    Path("frame.txt").write_text("Food\n")
    run("audit posts.csv LLM --total 2 -o a.csv")
    fill("a.csv", "bad")
    assert "taken over from a.csv: 2." in run("audit posts.csv LLM --total 3 -o b.csv")[1]
    fill("b.csv", ["ok", None, "ok"])
    run("audit posts.csv LLM --total 4 -o c.csv")
    assert Sheet.read(Path("c.csv")).labels.tolist() == ["ok", "bad", "ok", ""]

    assert "taken over" not in run("audit posts.csv LLM --total 2 -o second-opinion.csv")[1]
    said = run("audit posts.csv LLM --themes frame.txt --total 9 -o d.csv")[1]
    assert "No label was taken over from c.csv: it has no column for the themes" in said
    assert not any(Sheet.read(Path("d.csv")).labels)
